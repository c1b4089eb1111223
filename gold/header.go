package gold

import (
	"bytes"
	"fmt"
	"slices"
)

// headerSearch is how many lines of titles and notes may stand above the header.
const headerSearch = 50

// header is the row that names the columns, and the delimiter that it uses.
type header struct {
	line      int
	delimiter rune
	names     []string
	fields    []field
}

// findHeader returns the first of the lines that name the most known columns.
func findHeader(text []byte) (best header, found bool) {
	most, number := 0, 0
	for line := range bytes.Lines(text) {
		if number++; number > headerSearch {
			break
		}
		for _, delimiter := range ",\t;|" {
			h := header{line: number, delimiter: delimiter}
			h.names, _ = h.lenient(line).Read()
			for _, name := range h.names {
				h.fields = append(h.fields, fieldNamed(name))
			}
			if known := h.known(); known > most && !slices.ContainsFunc(h.names, isProse) {
				best, most = h, known
			}
		}
	}
	return best, most > 0
}

// isProse tells a cell of text from the name of a column.
func isProse(cell string) bool { return len(cell) > 100 }

// known counts the kinds of column that are known, or is 0 if none holds a question or SQL.
func (h header) known() int {
	var has [fieldCount]int
	for _, field := range h.fields {
		has[field] = 1
	}
	if has[textField]+has[sqlField]+has[queryField]+has[tablesField] == 0 {
		return 0
	}
	count := 0
	for _, one := range has[noField+1:] {
		count += one
	}
	return count
}

// unlabelled says why no row can have a label, or is "" if some can.
func (h header) unlabelled() string {
	if slices.ContainsFunc(h.fields, func(f field) bool { return f == tablesField || f == sqlField || f == queryField }) {
		return ""
	}
	return fmt.Sprintf("no column is called tables or sql; line %d has %q", h.line, h.names)
}
