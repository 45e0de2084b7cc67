package policy

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// FoldName returns a map's key that two names share exactly if strings.EqualFold holds of them.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		least := r
		if r >= utf8.RuneSelf {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				least = min(least, other)
			}
		}
		if 'A' <= least && least <= 'Z' {
			return least + 'a' - 'A' // most names are in lower case, and so need no copy
		}
		return least
	}, name)
}

// RivalPrefix returns the text that a name in lower case must start with, to match one of a contest's Rivals.
func RivalPrefix(glob string) string {
	// A slash ends it too, since a/** matches a.
	if i := strings.IndexAny(glob, `*?[{\/`); i >= 0 {
		return glob[:i]
	}
	return glob
}
