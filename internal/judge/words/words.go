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
func Split(text string) []Word { return Append(make([]Word, 0, len(text)/6+1), text) }

// Append is Split for a caller that has room for the words.
func Append(found []Word, text string) []Word {
	text = fold(text)
	s := splitter{found: found}
	forms.Lock()
	defer forms.Unlock()
	for text != "" {
		kind, size := leadingRun(text)
		if kind != separator {
			s.add(text[:size], kind)
		}
		text = text[size:]
	}
	return s.found
}

// leadingRun returns the script of a text's first character, and how far that goes on.
func leadingRun(text string) (kind script, size int) {
	if text[0] < utf8.RuneSelf {
		kind = asciiScripts[text[0]]
		for size = 1; size < len(text) && asciiScripts[text[size]] == kind; {
			size++
		}
		if size == len(text) || text[size] < utf8.RuneSelf {
			return kind, size
		}
	}
	for at, r := range text {
		if at == 0 {
			kind = scriptOf(r)
		} else if scriptOf(r) != kind {
			return kind, at
		}
	}
	return kind, len(text)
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
	// beyondASCII is no script. It stands for a byte that doesn't tell one.
	beyondASCII
)

var asciiScripts = func() (scripts [256]script) {
	for c := range scripts {
		scripts[c] = beyondASCII
		if c < utf8.RuneSelf {
			scripts[c] = scriptOf(rune(c))
		}
	}
	return scripts
}()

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

const maxForms = 3 << 13

// forms spares stemming a spelling again, which is most of the cost of splitting.
var forms struct {
	sync.Mutex
	known Memo[form]
}

// formOf needs forms to be locked.
func formOf(text string) form {
	key := hash(text)
	if f := forms.known.Get(key); f != nil {
		return *f
	}
	f := form{stem: stemOf(text)}
	f.term = f.stem
	if term, ok := synonyms().words[f.stem]; ok {
		f.term = term
	}
	f.startsPhrase = synonyms().phraseStarts[f.stem]
	f.empty = len(text) < 2 || isFiller(text) || strings.Trim(text, "0123456789") == ""
	forms.known.Put(key, f, maxForms)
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
