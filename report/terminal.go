package report

import (
	"bufio"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const (
	indentStep = "  "
	columnGap  = "  "
	// narrowest is the width below which wrapping makes text harder to read, not easier.
	narrowest = 12
	bold      = "1"
)

var toneColours = [...]string{Good: "32", Partial: "36", Silent: "1;33", Loud: "31", Unsure: "35"}

type terminal struct {
	w *bufio.Writer
	Screen
}

func (t terminal) blocks(blocks []Block) error {
	separator := ""
	for block := range expanded(blocks) {
		if onlyDrawn(block) {
			continue
		}
		put(t.w, separator)
		if err := t.block(block); err != nil {
			return err
		}
		switch block.(type) {
		case Heading, Subheading:
			separator = ""
		default:
			separator = "\n"
		}
	}
	return nil
}

// onlyDrawn reports whether a block has no form as text.
func onlyDrawn(block Block) bool {
	_, isHeatMap := block.(HeatMap)
	return isHeatMap
}

func (t terminal) block(block Block) error {
	switch block := block.(type) {
	case Heading:
		t.line("", "", t.paint(bold, Printable(string(block))))
	case Subheading:
		t.line(indentStep, indentStep, Printable(string(block)))
	case Paragraph:
		t.line("", "", Printable(string(block)))
	case Note:
		t.line("", "", t.paint(bold, "Note:")+" "+Printable(string(block)))
	case Code:
		for line := range strings.Lines(PrintableLines(strings.TrimRight(block.Text, "\n"))) {
			put(t.w, indentStep, indentStep, line)
		}
		put(t.w, "\n")
	case List:
		t.list(block, indentStep)
	case Table:
		return t.table(block)
	case Details:
		return t.blocks(append([]Block{Heading(block.Summary)}, block.Blocks...))
	}
	return nil
}

func (t terminal) list(list List, indent string) {
	if len(list) == 0 {
		return
	}
	deeper := indent + indentStep
	hanging := deeper + indentStep
	for _, item := range list {
		label := t.paint(toneColours[item.Tone], Printable(item.Label))
		t.line(indent, hanging, item.line(label, Printable))
		t.list(item.Items, deeper)
	}
}

// line joins an item's parts, given its finished label and a way to make text safe.
func (item Item) line(label string, escape func(string) string) string {
	var colon, place string
	if label != "" && item.Text != "" {
		colon = ": "
	}
	if item.At.File != "" {
		place = " (" + escape(item.At.String()) + ")"
	}
	return label + colon + escape(item.Text) + place
}

// line writes text after indent, and what does not fit after hanging.
func (t terminal) line(indent, hanging, text string) {
	if t.Width > 0 && len(indent)+len(text) > t.Width {
		text = strings.ReplaceAll(wrap(text, t.Width-len(hanging)), "\n", "\n"+hanging)
	}
	put(t.w, indent, text, "\n")
}

func wrap(text string, width int) string { return ansi.Wrap(text, max(width, narrowest), "") }

func (t terminal) paint(colour, text string) string {
	if !t.Colour || colour == "" || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + strings.ReplaceAll(text, "\n", "\x1b[0m\n\x1b["+colour+"m") + "\x1b[0m"
}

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
