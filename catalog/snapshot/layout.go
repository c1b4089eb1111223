package snapshot

import "bufio"

// lineBreaker breaks compact JSON into lines: one for each top-level key, and one
// for each object in a list. The text may come in pieces that end anywhere.
type lineBreaker struct {
	out *bufio.Writer
	// broken says, for each open bracket, whether its items have lines of their own.
	broken []bool
	indent int

	inString, escaped, atListStart bool
}

func (b *lineBreaker) Write(piece []byte) (int, error) {
	copied := 0
	newLine := func(before int) {
		// The writer keeps its first error for the last write.
		_, _ = b.out.Write(piece[copied:before])
		_ = b.out.WriteByte('\n')
		for range b.indent {
			_ = b.out.WriteByte('\t')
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
	n, err := b.out.Write(piece[copied:])
	return copied + n, err
}
