package session

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isNameRune keeps "checkpoint-2" from naming "checkpoint".
func isNameRune(r rune) bool { return isWordRune(r) || r == '-' || r == '_' }

// holdsWords reports whether every word of name stands in text as a whole word.
func holdsWords(text, name string) bool {
	hasWords := false
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isWordRune(r) }) {
		if !holdsWhole(text, word, isWordRune) {
			return false
		}
		hasWords = true
	}
	return hasWords
}

// holdsWhole reports whether word stands in text with no rune on either side that continues it.
func holdsWhole(text, word string, continues func(rune) bool) bool {
	return indexWhole(text, word, continues) >= 0
}

// indexWhole returns where holdsWhole finds word, or -1.
func indexWhole(text, word string, continues func(rune) bool) int {
	// Scripts that are written without spaces have no word boundaries to find.
	joins := func(r rune) bool {
		return continues(r) &&
			!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	for from := 0; word != ""; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+i])
		after, _ := utf8.DecodeRuneInString(text[from+i+len(word):])
		if !joins(before) && !joins(after) {
			return from + i
		}
		from += i + 1
	}
	return -1
}
