package gold

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
)

// splitTables reads a list of names from one cell: a, b or a; b or a|b, or the
// list as JSON, Python or PostgreSQL prints it.
func splitTables(cell string) []string {
	var names []string
	if strings.HasPrefix(cell, `["`) && json.Unmarshal([]byte(cell), &names) == nil {
		return names
	}
	if bracketed(cell, '[', ']') || bracketed(cell, '{', '}') {
		cell = cell[1 : len(cell)-1]
	}
	names = nil
	quoted := false
	start := 0
	for i, r := range cell + "\n" {
		if r == '"' {
			quoted = !quoted
		} else if i == len(cell) || !quoted && strings.ContainsRune(",;|\n", r) {
			if name := strings.Trim(strings.TrimSpace(cell[start:i]), "'"); name != "" {
				names = append(names, name)
			}
			start = i + 1
		}
	}
	return names
}

func bracketed(text string, opening, closing byte) bool {
	return len(text) >= 2 && text[0] == opening && strings.IndexByte(text, closing) == len(text)-1
}

// parseCalls reads a count as a spreadsheet may save it: 1200, 1,200, 1.200,
// 1 200, 1200.0 or 1.2E+03. A count has no fraction, so none of these is ambiguous.
func parseCalls(text string) (calls int64, ok bool) {
	if whole, found := strings.CutSuffix(strings.ReplaceAll(text, ",", "."), ".00"); found {
		text = whole
	}
	groups := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",.'’", r) })
	grouped := len(groups) > 1 && len(groups[0]) <= 3 && groups[0] != "0"
	for i := 1; grouped && i < len(groups); i++ {
		grouped = len(groups[i]) == 3 && strings.Trim(groups[i], "0123456789") == ""
	}
	if grouped {
		text = strings.Join(groups, "")
	}
	number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return int64(number), err == nil && number >= 0 && number <= 1<<53 && number == math.Trunc(number)
}
