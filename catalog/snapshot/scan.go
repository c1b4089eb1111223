package snapshot

import (
	"bytes"
	"fmt"
	"iter"

	fastjson "github.com/segmentio/encoding/json"
)

// takeRelations cuts the relations out of a document without parsing them, which
// leaves that to all the cores. It also guards the parser, which sets no limit on its own stack.
func takeRelations(text []byte) (rest []byte, relations []fastjson.RawMessage, err error) {
	const deepest, inList = 100, 2
	// copied is how much of the text is in rest or in relations.
	depth, copied, taking := 0, 0, false
	for i, c := range punctuation(text) {
		switch c {
		case '{', '[':
			if depth++; depth > deepest {
				return nil, nil, fmt.Errorf("it is nested more than %d levels deep", deepest)
			}
			if depth == inList && c == '[' && endsInKey(text[:i], "relations") {
				rest, copied, taking = append(rest, text[copied:i+1]...), i+1, true
			}
		case ',':
			if taking && depth == inList {
				relations, copied = append(relations, text[copied:i]), i+1
			}
		default:
			if taking && depth == inList {
				if last := text[copied:i]; len(relations) > 0 || len(bytes.TrimSpace(last)) > 0 {
					relations = append(relations, last)
				}
				copied, taking = i, false
			}
			depth--
		}
	}
	return append(rest, text[copied:]...), relations, nil
}

// endsInKey reports whether what follows text is the value of a key.
func endsInKey(text []byte, key string) bool {
	return bytes.HasSuffix(bytes.TrimRight(text, ": \t\r\n"), []byte(`"`+key+`"`))
}

// punctuation yields the brackets and commas of JSON text, with their offsets.
func punctuation(text []byte) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		for i := 0; i < len(text); i++ {
			switch c := text[i]; c {
			case '"':
				for i++; i < len(text) && text[i] != '"'; i++ {
					if text[i] == '\\' {
						i++
					}
				}
			case '{', '[', '}', ']', ',':
				if !yield(i, c) {
					return
				}
			}
		}
	}
}
