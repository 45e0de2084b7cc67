package paths

import (
	"net/url"
	"strings"
)

// FromFileURL turns a file URL into a path as its system writes it, and leaves
// any other text as it is. A URL with a broken escape is taken to have none.
func FromFileURL(location string) string {
	rest, isURL := strings.CutPrefix(location, "file://")
	if !isURL {
		return location
	}
	if strings.HasPrefix(rest, "localhost/") {
		rest = strings.TrimPrefix(rest, "localhost")
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	local, rooted := strings.CutPrefix(rest, "/")
	switch {
	case !rooted:
		return `\\` + rest
	case IsWindows(local):
		return local
	}
	return rest
}
