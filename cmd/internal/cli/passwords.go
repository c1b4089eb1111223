package cli

import (
	"regexp"
	"strings"
)

// withoutPasswords masks those of URLs and connection strings. Many errors repeat
// what was typed, and a server's URL is easily given to the wrong flag.
func withoutPasswords(message string) string {
	// A path that was cleaned has one slash left.
	message = regexp.MustCompile(`(?i)\b([a-z][\w+]*:/+[^\s:/]*):\S+@`).ReplaceAllStringFunc(message, func(url string) string {
		if strings.HasSuffix(url, "USER:PASSWORD@") {
			return url
		}
		scheme, rest, _ := strings.Cut(url, ":")
		user, _, _ := strings.Cut(rest, ":")
		return scheme + ":" + user + ":***@"
	})
	return regexp.MustCompile(`(?i)(password *= *)('[^']*'|[^\s&]+)`).ReplaceAllString(message, "$1***")
}
