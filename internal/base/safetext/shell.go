package safetext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Argument returns s as one word of a command that a person may paste into a
// shell. Where shells disagree on how to quote s, or a terminal would not show
// it as it is, it returns the placeholder.
func Argument(s, placeholder string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:/", r)
	}
	// fish reads \ inside single quotes, and PowerShell ends them at a typographic one.
	defeatsQuotes := func(r rune) bool {
		return !unicode.IsPrint(r) || r == utf8.RuneError || strings.ContainsRune(`'\‘’‚‛`, r)
	}
	switch {
	case s == "" || s[0] == '-' || strings.ContainsFunc(s, defeatsQuotes):
		return placeholder
	case strings.ContainsFunc(s, needsQuotes):
		return "'" + s + "'"
	}
	return s
}
