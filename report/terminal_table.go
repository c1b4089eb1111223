package report

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const columnGap = "  "

func (t terminal) table(table Table) error {
	rows := table.printable()
	widths, fits := t.fit(table.Columns, rows)
	if !fits {
		t.list(table.asList(), "")
		return nil
	}
	var text strings.Builder
	writer := newTableWriter(&text, table.Columns)
	for i, row := range rows {
		for j, cell := range row {
			colour := toneColours[table.Columns[j].Tone]
			if i == 0 {
				colour = bold
			} else if cell == "0" {
				colour = ""
			}
			if len(cell) > widths[j] {
				cell = wrap(cell, widths[j])
			}
			row[j] = t.paint(colour, cell)
		}
		if err := writer.Append(row); err != nil {
			return err
		}
	}
	if err := writer.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(text.String()) {
		put(t.w, strings.TrimRight(line, " \n"), "\n")
	}
	return nil
}

func newTableWriter(text *strings.Builder, columns []Column) *tablewriter.Table {
	alignment := make(tw.Alignment, len(columns))
	for i, column := range columns {
		alignment[i] = tw.AlignLeft
		if column.Numeric {
			alignment[i] = tw.AlignRight
		}
	}
	return tablewriter.NewTable(text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: columnGap, Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(alignment),
	)
}

// fit returns each column's width, taking from the widest text until the table
// fits the screen, if it can.
func (t terminal) fit(columns []Column, rows [][]string) (widths []int, fits bool) {
	widths = make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	total := len(columnGap) * (len(columns) - 1)
	for _, width := range widths {
		total += width
	}
	for ; t.Width > 0 && total > t.Width; total-- {
		widest := -1
		for i, column := range columns {
			if !column.Numeric && widths[i] > narrowest && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return nil, false
		}
		widths[widest]--
	}
	return widths, true
}

// printable returns a safe copy of the table's cells, with the titles first.
func (t Table) printable() [][]string {
	rows := append([][]string{t.titles()}, t.Rows...)
	for i, row := range rows {
		rows[i] = slices.Clone(row)
		for j, cell := range row {
			rows[i][j] = Printable(cell)
		}
	}
	return rows
}

func (t Table) titles() []string {
	titles := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		titles[i] = column.Title
	}
	return titles
}

// asList says the same as the table, for a screen too narrow to hold its columns.
func (t Table) asList() List {
	list := make(List, len(t.Rows))
	for i, row := range t.Rows {
		facts := make([]string, 0, len(row))
		for j := 1; j < len(row); j++ {
			facts = append(facts, t.Columns[j].Title+" "+row[j])
		}
		list[i] = Item{Label: row[0], Text: strings.Join(facts, ", ")}
	}
	return list
}
