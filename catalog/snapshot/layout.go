package snapshot

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	streamjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// listEnd comes between the items of a top-level list and its closing bracket.
const listEnd = "\n\t"

// writeDocument writes doc with relations, which are from itemLines, in their place.
func writeDocument(w io.Writer, doc *document, relations [][]byte) error {
	// No string holds a line break, so this is found nowhere else.
	const opening = "\n\t\"relations\":["
	if len(relations) > 0 {
		doc.Relations = []json.RawMessage{}
	}
	text, err := layOut(doc, &lineBreaker{})
	if err != nil {
		return err
	}
	before, after, _ := bytes.Cut(text, []byte(opening))
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	_, _ = out.Write(before)
	separator := opening
	for _, piece := range relations {
		_, _ = out.WriteString(separator)
		_, _ = out.Write(piece)
		separator = ","
	}
	if len(relations) > 0 {
		_, _ = out.WriteString(listEnd)
	}
	_, _ = out.Write(after)
	_ = out.WriteByte('\n')
	return out.Flush()
}

// itemLines returns relations, at least one, as they stand inside their list.
func itemLines(relations []relation) ([]byte, error) {
	const usualLength = 2 << 10
	text, err := layOut(relations, &lineBreaker{text: make([]byte, 0, usualLength*len(relations)), broken: []bool{true}, indent: 1})
	return bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("[")), []byte(listEnd+"]")), err
}

func layOut[T any](value T, lines *lineBreaker) ([]byte, error) {
	// The format was fixed by encoding/json, which cannot write as it goes.
	err := streamjson.MarshalWrite(lines, value, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
	return lines.text, err
}

// lineBreaker breaks compact JSON into lines: one for each top-level key, and one
// for each object in a list. The text may come in pieces that end anywhere.
type lineBreaker struct {
	text []byte
	// broken says, for each open bracket, whether its items have lines of their own.
	broken []bool
	indent int

	inString, escaped, atListStart bool
}

func (b *lineBreaker) Write(piece []byte) (int, error) {
	copied := 0
	newLine := func(before int) {
		b.text = append(append(b.text, piece[copied:before]...), '\n')
		for range b.indent {
			b.text = append(b.text, '\t')
		}
		copied = before
	}
	for i, c := range piece {
		if b.inString {
			b.inString, b.escaped = c != '"' || b.escaped, c == '\\' && !b.escaped
			continue
		}
		last := len(b.broken) - 1
		if b.atListStart && c == '{' {
			b.broken[last] = true
			b.indent++
			newLine(i)
		}
		b.atListStart = c == '['
		switch c {
		case '"':
			b.inString = true
		case '{', '[':
			if b.broken = append(b.broken, last < 0); last < 0 {
				b.indent++
				newLine(i + 1)
			}
		case '}', ']':
			if b.broken[last] {
				b.indent--
				newLine(i)
			}
			b.broken = b.broken[:last]
		case ',':
			if b.broken[last] {
				newLine(i + 1)
			}
		}
	}
	b.text = append(b.text, piece[copied:]...)
	return len(piece), nil
}
