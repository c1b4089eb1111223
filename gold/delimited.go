package gold

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/blindspot/catalog"
)

func (h header) strict(text []byte) *csv.Reader {
	rows := csv.NewReader(bytes.NewReader(text))
	rows.Comma = h.delimiter
	rows.FieldsPerRecord = -1
	rows.TrimLeadingSpace = h.delimiter != '\t'
	return rows
}

// lenient is for one line only: over more, a stray quote would swallow rows unseen.
func (h header) lenient(line []byte) *csv.Reader {
	rows := h.strict(line)
	rows.LazyQuotes = true
	return rows
}

func readDelimited(name string, text []byte) ([]*Question, error) {
	h, found := findHeader(text)
	if !found {
		return nil, fmt.Errorf("%s: found no header row with a column called question, tables or sql; rename the columns, or add such a row", name)
	}
	for i, field := range h.fields {
		if first := slices.Index(h.fields, field); field != noField && first < i {
			return nil, fmt.Errorf("%s:%d: the columns %q and %q mean the same; keep one of them", name, h.line, h.names[first], h.names[i])
		}
	}
	body := slices.Collect(bytes.Lines(text))[h.line:]
	rows := h.strict(bytes.Join(body, nil))
	unlabelled := h.unlabelled()
	var questions []*Question
	for {
		cells, line, err := h.nextRow(rows, body)
		at := catalog.Location{File: name, Line: h.line + line}
		switch {
		case errors.Is(err, io.EOF):
			return questions, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w; put the whole cell in quotes, and double the quotes inside it", at, err)
		case isBlank(cells) || slices.Equal(cells, h.names):
			continue
		}
		q, err := h.question(at, cells)
		if err != nil {
			return nil, err
		}
		q.problem = unlabelled
		questions = append(questions, q)
	}
}

// nextRow returns a row and the line of body, from 1, on which it starts. Quotes
// inside an unquoted cell are text, as SQL typed into a file has them.
func (h header) nextRow(rows *csv.Reader, body [][]byte) (cells []string, line int, err error) {
	cells, err = rows.Read()
	if err == nil {
		line, _ = rows.FieldPos(0)
		return cells, line, nil
	}
	fault, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return nil, 0, err
	}
	text := body[fault.StartLine-1]
	switch oneLine := fault.StartLine == fault.Line; {
	case oneLine && errors.Is(err, csv.ErrBareQuote):
		cells, err = h.lenient(text).Read()
		return cells, fault.Line, err
	case oneLine && h.delimiter == '\t':
		return strings.Split(string(text), "\t"), fault.Line, nil
	}
	return nil, fault.StartLine, fault.Err
}

func (h header) question(at catalog.Location, cells []string) (*Question, error) {
	if len(h.fields) == 1 {
		cells = []string{strings.Join(cells, string(h.delimiter)+" ")}
	}
	if len(cells) > len(h.fields) && !isBlank(cells[len(h.fields):]) {
		return nil, fmt.Errorf("%s: the row has %d cells, and the header %d; put quotes around a cell that holds %q",
			at, len(cells), len(h.fields), h.delimiter)
	}
	r := record{at: at}
	for i := range min(len(cells), len(h.fields)) {
		r.values[h.fields[i]] = cells[i]
	}
	return r.question()
}

func isBlank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

// readLines reads a question from each line, unless the file has a header: a
// spreadsheet saves tab-separated rows as .txt.
func readLines(name string, text []byte) ([]*Question, error) {
	if h, found := findHeader(text); found && (h.line == 1 || h.known() > 1) {
		return readDelimited(name, text)
	}
	var questions []*Question
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line != "" {
			questions = append(questions, &Question{Text: line, At: catalog.Location{File: name, Line: i + 1}})
		}
	}
	return questions, nil
}
