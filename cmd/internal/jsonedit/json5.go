package jsonedit

import (
	"regexp"
	"strings"
	"sync"
)

// json5Token matches a string, a comment or a bare key.
var json5Token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//[^\n]*|/\*.*?\*/|[\pL_$][\pL\d_$]+\s*:`)
})

// maskJSON5 puts a JSON string of the same length in place of each bare key and
// each string in single quotes, so that every offset stays. A bare key of one
// letter has no room for that, and remains an error.
func maskJSON5(text string) string {
	return json5Token().ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' || token[0] == '/' {
			return token
		}
		word := strings.TrimRight(token, whitespace+":")
		return `"` + strings.Repeat("_", len(word)-2) + `"` + token[len(word):]
	})
}
