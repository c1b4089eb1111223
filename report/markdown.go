package report

import (
	"bufio"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

func writeMarkdown(w *bufio.Writer, d *Document) {
	if d.Title != "" {
		put(w, "## ", MarkdownText(d.Title), "\n")
	}
	markdownBlocks(w, d.Blocks)
}

func markdownBlocks(w *bufio.Writer, blocks []Block) {
	for block := range expanded(blocks) {
		if !onlyDrawn(block) {
			put(w, "\n")
			markdownBlock(w, block)
		}
	}
}

func markdownBlock(w *bufio.Writer, block Block) {
	switch block := block.(type) {
	case Heading:
		put(w, "### ", MarkdownText(string(block)), "\n")
	case Subheading:
		put(w, "#### ", MarkdownText(string(block)), "\n")
	case Paragraph:
		put(w, notAList(MarkdownText(string(block))), "\n")
	case Note:
		put(w, "> **Note:** ", MarkdownText(string(block)), "\n")
	case Code:
		fence := "```"
		for strings.Contains(block.Text, fence) {
			fence += fence
		}
		put(w, fence, block.Language, "\n", PrintableLines(strings.TrimRight(block.Text, "\n")), "\n", fence, "\n")
	case List:
		markdownList(w, block, "")
	case Table:
		markdownTable(w, block)
	case Details:
		put(w, "<details><summary>", noMentions.Replace(html.EscapeString(Printable(block.Summary))), "</summary>\n")
		markdownBlocks(w, block.Blocks)
		put(w, "\n</details>\n")
	}
}

func markdownList(w *bufio.Writer, list List, indent string) {
	for _, item := range list {
		label := MarkdownText(strings.TrimSpace(item.Label))
		if label != "" {
			label = "**" + label + "**"
		}
		put(w, indent, "- ", notAList(item.line(label, MarkdownText)), "\n")
		markdownList(w, item.Items, indent+"  ")
	}
}

func markdownTable(w *bufio.Writer, table Table) {
	markdownRow(w, table.titles())
	for _, column := range table.Columns {
		if column.Numeric {
			put(w, "| ---: ")
		} else {
			put(w, "| --- ")
		}
	}
	put(w, "|\n")
	for _, row := range table.Rows {
		markdownRow(w, row)
	}
}

func markdownRow(w *bufio.Writer, cells []string) {
	for _, cell := range cells {
		put(w, "| ", MarkdownText(cell), " ")
	}
	put(w, "|\n")
}

// wordJoiner is invisible, and keeps a code host from reading @name as a mention.
const wordJoiner = "&#8288;"

var noMentions = strings.NewReplacer("@", "@"+wordJoiner)

// MarkdownText returns text that Markdown shows as it is, on one line: no markup,
// link, image or mention.
func MarkdownText(text string) string {
	text = Printable(text)
	var escaped strings.Builder
	written := 0
	for i := range len(text) {
		if spelling := markdownEscape(text, i); spelling != "" {
			escaped.WriteString(text[written:i])
			escaped.WriteString(spelling)
			written = i + 1
		}
	}
	if written == 0 {
		return text
	}
	return escaped.String() + text[written:]
}

// markdownEscape returns how the byte at i must be spelt, or "" if it means nothing there.
func markdownEscape(text string, i int) string {
	var markup bool
	switch text[i] {
	case '@':
		return "@" + wordJoiner
	case '\\', '`', '*', '[', ']', '<', '>', '|', '~', '#', '&', '$':
		markup = true
	case '_':
		markup = !insideWord(text, i)
	case ':':
		markup = strings.HasPrefix(text[i:], "://")
	case '.':
		markup = strings.HasSuffix(text[:i], "www")
	}
	if !markup {
		return ""
	}
	return `\` + text[i:i+1]
}

// insideWord reports whether the byte at i is between letters or digits, where
// an underscore means nothing.
func insideWord(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i+1:])
	return unicode.In(before, unicode.L, unicode.N) && unicode.In(after, unicode.L, unicode.N)
}

// notAList escapes what only has a meaning at the start of a line.
func notAList(line string) string {
	line = strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(line, "0123456789")
	numbered := len(rest) < len(line) && (strings.HasPrefix(rest+" ", ". ") || strings.HasPrefix(rest+" ", ") "))
	if numbered || strings.IndexAny(line, "+-=") == 0 {
		return line[:len(line)-len(rest)] + `\` + rest
	}
	return line
}
