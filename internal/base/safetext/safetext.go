// Package safetext keeps other people's text inert where it is stored or shown.
package safetext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as valid UTF-8 on one line, with U+FFFD in place of anything
// that could move a terminal's cursor or reorder the text around it.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029' {
			return utf8.RuneError
		}
		return r
	}, s)
}

// Cut returns at most limit bytes of s, ending on a whole character.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Cell returns s as a CSV field that a spreadsheet won't run as a formula.
func Cell(s string) string {
	// Some spreadsheets trim a field before they look at it.
	if start := strings.TrimLeft(s, " "); start != "" && strings.ContainsRune("=+-@\t\r", rune(start[0])) {
		s = "'" + s
	}
	return Line(s)
}
