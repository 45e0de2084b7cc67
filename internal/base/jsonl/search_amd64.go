//go:build !purego

package jsonl

import (
	"bytes"

	"golang.org/x/sys/cpu"
)

// contains is bytes.Contains, which is slow for a word that starts with a common letter.
func contains(text []byte, word string) bool {
	// After a few near misses it gives up, so that no text takes quadratic time.
	for misses := 0; cpu.X86.HasAVX2 && word != "" && len(text) >= 32+len(word) && misses < 32; misses++ {
		text = text[skipToLikelyAVX2(text, word):]
		if len(text) < 32+len(word) {
			break
		}
		if string(text[:len(word)]) == word {
			return true
		}
		text = text[1:]
	}
	return bytes.Contains(text, []byte(word))
}

// skipToLikelyAVX2 advances to where text has the word's first, middle and last
// byte, or to where less than 32 bytes and the word remain.
//
//go:noescape
func skipToLikelyAVX2(text []byte, word string) int
