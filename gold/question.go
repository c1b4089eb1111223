// Package gold reads a team's questions, binds their labels to a catalog, and
// scores each caller by the share of them that it cannot get answered.
//
// The three steps are Read, Bind and Score.
package gold

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/blindspot/catalog"
	"example.com/blindspot/internal/textfile"
)

// Question is one record of a question file. Its label, if it has one, is SQL or,
// failing that, Tables.
type Question struct {
	// ID is unique in its file. By default it is the question's position, from 1.
	ID     string
	Text   string
	Tables []string
	SQL    string
	// Database is Spider's and BIRD's db_id: the schema in which names are looked up.
	Database string
	// Calls is how often the question was asked: 1 unless the file says.
	Calls int64
	At    catalog.Location

	// counted is set when the file gave Calls.
	counted bool
	// problem is why the file gives no label that could be bound.
	problem string
}

// HasLabel reports whether the question says what it reads.
func (q *Question) HasLabel() bool { return q.SQL != "" || len(q.Tables) > 0 }

// Label returns the question's SQL or, failing that, its list of tables.
func (q *Question) Label() string { return cmp.Or(q.SQL, strings.Join(q.Tables, ", ")) }

// Wording returns the question's text or, if it has none, its label.
func (q *Question) Wording() string { return cmp.Or(q.Text, q.Label()) }

// isLogged reports whether the record is a row of pg_stat_statements, which
// holds whatever ran, and not only questions.
func (q *Question) isLogged() bool { return q.counted && q.Text == "" && q.SQL != "" }

// File is the questions of one file, in order.
type File struct {
	Name      string
	Questions []*Question
	// Weighted is set when the file gives calls.
	Weighted bool
}

// Read reads a question file. The name's extension gives the format.
func Read(path string) (*File, error) {
	if slices.Contains([]string{".xlsx", ".xls", ".ods"}, strings.ToLower(filepath.Ext(path))) {
		return nil, fmt.Errorf("%s is a spreadsheet; save its sheet of questions as CSV (UTF-8)", path)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Read for text at hand, as UTF-8 with LF line ends.
func Parse(name string, text []byte) (*File, error) {
	text = withoutFence(text)
	read, err := readerFor(name, text)
	if err != nil {
		return nil, err
	}
	questions, err := read(filepath.ToSlash(name), text)
	if err != nil {
		return nil, err
	}
	if len(questions) == 0 {
		return nil, fmt.Errorf("%s holds no question; add records that have question, and tables or sql", name)
	}
	file := &File{Name: name, Questions: questions}
	return file, file.applyDefaults()
}

// withoutFence empties the first and last lines if they are a Markdown fence, as
// around questions that a chat model wrote. Line numbers stay as they were.
func withoutFence(text []byte) []byte {
	fence := []byte("```")
	body, closed := bytes.CutSuffix(bytes.TrimRight(text, " \n"), fence)
	if end := bytes.IndexByte(body, '\n'); closed && end >= 0 && bytes.HasPrefix(body, fence) {
		return body[end:]
	}
	return text
}

type reader func(name string, text []byte) ([]*Question, error)

func readerFor(name string, text []byte) (reader, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yaml", ".yml":
		return readYAML, nil
	case ".json", ".jsonl", ".ndjson":
		return readJSON, nil
	case ".csv", ".tsv", ".tab":
		return readDelimited, nil
	case ".sql":
		return readSQL, nil
	case ".txt":
		return readLines, nil
	}
	// A pipe has no extension.
	if bytes.IndexAny(bytes.TrimSpace(text), "[{") == 0 {
		return readJSON, nil
	}
	if _, found := findHeader(text); found {
		return readDelimited, nil
	}
	return nil, fmt.Errorf("%s: cannot tell the format; end its name with .yaml, .json, .jsonl, .csv, .tsv, .sql or .txt", name)
}

func (f *File) applyDefaults() error {
	byID := make(map[string]*Question, len(f.Questions))
	for i, q := range f.Questions {
		q.ID = cmp.Or(q.ID, strconv.Itoa(i+1))
		if first := byID[q.ID]; first != nil {
			return fmt.Errorf("%s: duplicate id %q, first used at line %d; give each question an id of its own (one with none takes its position)",
				q.At, q.ID, first.At.Line)
		}
		byID[q.ID] = q
		if q.counted {
			f.Weighted = true
		} else {
			q.Calls = 1
		}
	}
	return nil
}
