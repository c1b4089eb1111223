package uses

import (
	"iter"
	"strings"
	"unicode"
)

// Word is the first run of letters, digits and underscores in a name, in lower
// case. Whatever the search path, SQL can name an object only by spelling its
// word, so words bound what a text uses without binding it.
type Word string

// Anything is among the words of a text that can name an object without spelling it.
const Anything Word = "*"

// LongestName is the most bytes that PostgreSQL keeps of a name.
const LongestName = 63

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// WordOf returns a name's word, which is empty if the name is all symbols.
func WordOf(name string) Word {
	for word := range strings.FieldsFuncSeq(name, endsWord) {
		return Word(strings.ToLower(word))
	}
	return ""
}

// Words returns, with repeats, the word of all that some SQL may name.
func Words(sql string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		sql := strings.ToLower(sql)
		if !yield("") || strings.Contains(sql, `u&"`) && !yield(Anything) {
			return
		}
		for word := range strings.FieldsFuncSeq(sql, endsWord) {
			// has_table_privilege and its kin take a name as a value.
			asksByName := strings.HasPrefix(word, "has_") && strings.HasSuffix(word, "_privilege")
			if !yield(Word(word)) || (asksByName || len(word) > LongestName) && !yield(Anything) {
				return
			}
		}
	}
}
