package gold

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"example.com/blindspot/catalog"
)

// maxTables is the most tables that one question's label may list.
const maxTables = 1000

// field is a key or a column that means something. Any other is passed over.
type field uint8

const (
	noField field = iota
	idField
	// questionIDField is BIRD's id. It gives way to id.
	questionIDField
	textField
	tablesField
	sqlField
	// queryField is SQL for Spider and pg_stat_statements, and text in some logs.
	queryField
	databaseField
	callsField
	fieldCount
)

func fieldNamed(key string) field {
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) })
	switch strings.Join(words, "") {
	case "id":
		return idField
	case "questionid":
		return questionIDField
	case "question", "questiontext":
		return textField
	case "tables", "table", "goldtables", "expectedtables":
		return tablesField
	case "sql", "goldsql", "expectedsql", "sqlquery":
		return sqlField
	case "query":
		return queryField
	case "dbid":
		return databaseField
	case "calls":
		return callsField
	}
	return noField
}

// record is a question as any format gives it.
type record struct {
	at     catalog.Location
	values [fieldCount]string
	// tables is set where the format has lists of its own.
	tables []string
}

func (r *record) question() (*Question, error) {
	for i, value := range r.values {
		r.values[i] = strings.TrimSpace(value)
	}
	q := &Question{
		ID:       cmp.Or(r.values[idField], r.values[questionIDField]),
		Text:     r.values[textField],
		Tables:   append(r.tables, splitTables(r.values[tablesField])...),
		SQL:      r.values[sqlField],
		Database: r.values[databaseField],
		At:       r.at,
	}
	if len(q.Tables) > maxTables {
		return nil, fmt.Errorf("%s: a question lists more than the limit of %d tables; shorten its label", r.at, maxTables)
	}
	if calls := r.values[callsField]; calls != "" {
		if q.Calls, q.counted = parseCalls(calls); !q.counted {
			return nil, fmt.Errorf("%s: calls is %q; give a whole number that is not negative", r.at, calls)
		}
	}
	query := r.values[queryField]
	if q.Text == "" && (q.SQL != "" || !q.counted && !startsLikeQuery(query)) {
		q.Text = query
	} else {
		q.SQL = cmp.Or(q.SQL, query)
	}
	return q, nil
}
