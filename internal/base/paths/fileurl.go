package paths

import (
	"strconv"
	"strings"
)

// FromFileURL turns a file URL into a path as its system writes it, and leaves
// any other text as it is. Package net/url would slow the hook's start.
func FromFileURL(location string) string {
	rest, isURL := strings.CutPrefix(location, "file://")
	if !isURL {
		return location
	}
	if strings.HasPrefix(rest, "localhost/") {
		rest = strings.TrimPrefix(rest, "localhost")
	}
	rest = percentDecoded(rest)
	switch local, rooted := strings.CutPrefix(rest, "/"); {
	case !rooted:
		return `\\` + rest
	case IsWindows(local):
		return local
	}
	return rest
}

// percentDecoded takes text with a broken escape to have none.
func percentDecoded(text string) string {
	parts := strings.Split(text, "%")
	decoded := []byte(parts[0])
	for _, part := range parts[1:] {
		c, err := strconv.ParseUint(part[:min(2, len(part))], 16, 8)
		if err != nil || len(part) < 2 {
			return text
		}
		decoded = append(append(decoded, byte(c)), part[2:]...)
	}
	return string(decoded)
}
