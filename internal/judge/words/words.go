// Package words turns the text of skills and prompts into terms, so that two
// ways of writing one word meet. It needs no model and no network.
package words

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// Term stands for a word in all of its forms. It is the same on every machine.
type Term uint64

// Word is one term where a text holds it.
type Word struct {
	Term Term
	// Text is the word as it was written, in lower case.
	Text string
	// Fragment is set for two neighbouring characters of Chinese, Japanese or
	// Korean. They need not be a word, since nothing marks where words end.
	Fragment bool
}

// maxWordBytes passes over digests and encoded data.
const maxWordBytes = 40

// Split returns the words of text in order, without those that say nothing
// about a job, such as "the" and "please".
func Split(text string) []Word {
	text = strings.ToLower(norm.NFKC.String(text))
	s := splitter{found: make([]Word, 0, len(text)/6+1)}
	forms.Lock()
	defer forms.Unlock()

	start, current := 0, separator
	for at, r := range text {
		kind := scriptOf(r)
		if kind == current {
			continue
		}
		s.add(text[start:at], current)
		start, current = at, kind
	}
	s.add(text[start:], current)
	return s.found
}

// script says how a run of characters is cut into words.
type script uint8

const (
	separator script = iota
	spaced
	// Each of the others is cut into overlapping pairs of characters.
	han
	katakana
	hangul
	thai
)

func scriptOf(r rune) script {
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		return spaced
	case r < utf8.RuneSelf:
		return separator
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Katakana, r), r == 'ー':
		return katakana
	case unicode.Is(unicode.Hiragana, r):
		return separator // it spells particles and endings
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.Is(unicode.Thai, r):
		return thai
	case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
		return spaced
	}
	return separator
}

type splitter struct {
	found []Word
	// last is the word before, which may start a phrase such as "pull request".
	last     form
	lastText string
}

func (s *splitter) add(run string, kind script) {
	switch kind {
	case separator:
		return
	case spaced:
		s.addWord(run)
		return
	case han:
		for piece := range strings.FieldsSeq(withoutChineseFillers.Replace(run)) {
			s.addFragments(piece)
		}
	case hangul:
		s.addFragments(withoutKoreanEnding(run))
	default:
		s.addFragments(run)
	}
	s.last = form{}
}

func (s *splitter) addWord(text string) {
	if len(text) > maxWordBytes {
		return
	}
	f := formOf(text)
	if s.last.startsPhrase {
		if term, ok := synonyms().phrases[[2]Term{s.last.stem, f.stem}]; ok {
			if !s.last.empty {
				s.found = s.found[:len(s.found)-1]
			}
			s.found = append(s.found, Word{Term: term, Text: s.lastText + " " + text})
			s.last = form{}
			return
		}
	}
	if !f.empty {
		s.found = append(s.found, Word{Term: f.term, Text: text})
	}
	s.last, s.lastText = f, text
}

func (s *splitter) addFragments(run string) {
	start := 0
	_, second := utf8.DecodeRuneInString(run)
	for second < len(run) {
		_, size := utf8.DecodeRuneInString(run[second:])
		text := run[start : second+size]
		s.found = append(s.found, Word{Term: hash(text), Text: text, Fragment: true})
		start, second = second, second+size
	}
}

// form is what is known of one spelling.
type form struct {
	// Term differs from stem where the word is a synonym.
	stem, term Term
	// empty is set for a word that says nothing.
	empty        bool
	startsPhrase bool
}

// maxForms bounds the memory of a collector that runs for months.
const maxForms = 1 << 15

// forms spares stemming a spelling again, which is most of the cost of splitting.
var forms struct {
	sync.Mutex
	known map[Term]form
}

// formOf needs forms to be locked.
func formOf(text string) form {
	key := hash(text)
	if f, ok := forms.known[key]; ok {
		return f
	}
	f := form{stem: stemOf(text)}
	f.term = f.stem
	if term, ok := synonyms().words[f.stem]; ok {
		f.term = term
	}
	f.startsPhrase = synonyms().phraseStarts[f.stem]
	f.empty = len(text) < 2 || isFiller(text) || strings.Trim(text, "0123456789") == ""
	if forms.known == nil || len(forms.known) >= maxForms {
		forms.known = map[Term]form{}
	}
	forms.known[key] = f
	return f
}

func stemOf(text string) Term {
	if isOwnStem(text) {
		return hash(text)
	}
	return hash(english.Stem(text, false))
}

// endings holds the end of every suffix that the stemmer changes.
var endings = strings.Fields("s e y l i ed ing er ator ion ism ic ant ent")

// isOwnStem spares the stemmer, which is slow, the words that it would leave as they are.
func isOwnStem(text string) bool {
	isPlain := !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || scriptOf(r) != spaced })
	return isPlain && !slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}

func hash(text string) Term { return Term(xxhash.Sum64String(text)) }
