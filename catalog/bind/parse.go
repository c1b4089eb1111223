package bind

import (
	"errors"
	"strings"
	"unicode/utf8"

	pg "github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/parser"
)

// The limits on SQL text. The parser's time is quadratic in nesting, and its
// stack grows with every operator that waits for its right side.
const (
	// MaxLength is the longest statement, in bytes.
	MaxLength = 64 << 20
	// MaxQuestionLength is the longest question, in bytes.
	MaxQuestionLength = 1 << 20
	// MaxDepth is the deepest nesting of parentheses, brackets and CASE.
	MaxDepth = 1000
	// maxChain bounds the operators, joins and set operations that hang on one another.
	maxChain = 10_000
)

// Parse parses SQL that is within the limits, accepting as names the words that
// only newer servers reserve. Its errors are *Error.
func Parse(sql string) (*pg.ParseResult, error) {
	tree, err := parse(sql)
	if err == nil {
		return tree, nil
	}
	if err.Kind == Syntax {
		if older := quoteNewKeywords(sql); older != sql {
			if tree, retryErr := parse(older); retryErr == nil {
				return tree, nil
			}
		}
	}
	return nil, err
}

func parse(sql string) (*pg.ParseResult, *Error) {
	if err := checkLimits(sql); err != nil {
		return nil, err
	}
	tree, err := pg.Parse(sql)
	if err == nil {
		return tree, nil
	}
	failure := &Error{Kind: Syntax, Message: shorten(err.Error())}
	if placed, ok := errors.AsType[*parser.Error](err); ok {
		failure.Offset = byteOffset(sql, placed.Cursorpos-1)
	}
	return nil, failure
}

// shorten cuts a message that quotes an unterminated string to the end of the text.
func shorten(message string) string {
	const longest = 160
	if end := byteOffset(message, longest); end < len(message) {
		return message[:end] + `…"`
	}
	return message
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters <= 0 {
			return offset
		}
		characters--
	}
	return len(text)
}

func checkLimits(sql string) *Error {
	switch {
	case len(sql) > MaxLength:
		return errorf(TooLarge, "the statement is longer than %d MiB; split it", MaxLength>>20)
	case strings.IndexByte(sql, 0) >= 0:
		return &Error{Kind: Syntax, Message: "the SQL holds a NUL byte", Offset: strings.IndexByte(sql, 0)}
	case !utf8.ValidString(sql):
		return errorf(Syntax, "the SQL is not valid UTF-8; save it as UTF-8")
	case len(sql) <= MaxDepth:
		return nil
	}
	return checkNesting(lexer{sql: sql})
}

func checkNesting(text lexer) *Error {
	// open holds the length of the chain at each bracket that is still open.
	var open []int
	chain, base := 0, 0
	for t := range text.tokens() {
		switch {
		case t.is("(", "[", "case", "atomic"):
			open, base = append(open, chain), chain
		case t.is(")", "]", "end") && len(open) > 0:
			chain, open, base = base, open[:len(open)-1], 0
			if len(open) > 0 {
				base = open[len(open)-1]
			}
		case t.is(",", ";", "and", "or", "when"):
			chain = base
		case t.kind == symbolToken || t.is("not", "join", "union", "intersect", "except", "operator"):
			chain++
		}
		if len(open) > MaxDepth {
			return errorf(TooLarge, "the SQL is nested more than %d levels deep; simplify it", MaxDepth)
		}
		if chain > maxChain {
			return errorf(TooLarge, "the SQL chains more than %d operators; simplify it", maxChain)
		}
	}
	return nil
}

// quoteNewKeywords quotes the words that PostgreSQL 13 took as any name and 18 does not.
func quoteNewKeywords(sql string) string {
	var out strings.Builder
	copied := 0
	for t := range (lexer{sql: sql}).tokens() {
		if t.is("json", "json_array", "json_arrayagg", "json_exists", "json_object", "json_objectagg", "json_query",
			"json_scalar", "json_serialize", "json_table", "json_value", "merge_action", "system_user") {
			out.WriteString(sql[copied:t.start] + `"` + t.name() + `"`)
			copied = t.end()
		}
	}
	return out.String() + sql[copied:]
}

// parseStatement parses text that must be one statement.
func parseStatement(sql string) (*pg.Node, error) {
	tree, err := Parse(sql)
	if err != nil {
		return nil, err
	}
	return onlyStatement(tree)
}

func onlyStatement(tree *pg.ParseResult) (*pg.Node, error) {
	switch len(tree.Stmts) {
	case 0:
		return nil, errorf(Syntax, "the SQL is empty")
	case 1:
		return tree.Stmts[0].Stmt, nil
	default:
		return nil, errorf(NotReadOnly, "the SQL is %d statements, not one query", len(tree.Stmts))
	}
}

func parseExpression(sql string) (*pg.Node, error) {
	node, err := parseStatement("SELECT ROW(" + sql + "\n)")
	if err != nil {
		return nil, err
	}
	targets := node.GetSelectStmt().GetTargetList()
	if len(targets) != 1 || len(targets[0].GetResTarget().Val.GetRowExpr().GetArgs()) != 1 {
		return nil, errorf(Syntax, "the SQL is not one expression")
	}
	return targets[0].GetResTarget().Val.GetRowExpr().Args[0], nil
}

// words returns the values of a list of String nodes, with "" for a star.
func words(nodes []*pg.Node) []string {
	values := make([]string, len(nodes))
	for i, node := range nodes {
		values[i] = node.GetString_().GetSval()
	}
	return values
}

// splitName returns the last two parts of a dotted name. A database before them is passed over.
func splitName(parts []*pg.Node) (schema, name string) {
	if len(parts) > 1 {
		schema = parts[len(parts)-2].GetString_().GetSval()
	}
	if len(parts) > 0 {
		name = parts[len(parts)-1].GetString_().GetSval()
	}
	return schema, name
}
