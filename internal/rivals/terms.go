package rivals

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"

	"github.com/skilltail/skilltail/internal/safetext"
)

const (
	// maxTextBytes is four times the longest description that the specification allows.
	maxTextBytes = 4096
	// unseenSkills stands for the skills that exist elsewhere. Without it, among
	// two skills every word that they share would count as commonplace.
	unseenSkills = 20
)

// vocabulary numbers the stems of a library's words.
type vocabulary struct {
	byWord, byStem map[string]int
	// words holds the first spelling seen of each stem.
	words []string
	// holders counts the skills that use each stem.
	holders []int
}

// terms returns the stems in text, in order, without English's stop words.
func (v *vocabulary) terms(text string) (terms []int) {
	for _, word := range words(safetext.Cut(text, maxTextBytes)) {
		if english.IsStopWord(word) || isBoilerplate(word) {
			continue
		}
		term, known := v.byWord[word]
		if !known {
			stem := english.Stem(word, false)
			if term, known = v.byStem[stem]; !known {
				term = len(v.words)
				v.byStem[stem], v.words, v.holders = term, append(v.words, word), append(v.holders, 0)
			}
			v.byWord[word] = term
		}
		terms = append(terms, term)
	}
	return terms
}

// disclaimer matches the rest of a sentence that says what a skill is not for.
var disclaimer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)\b(not for|(do not|don't|never) (use|trigger))\b.*?(\.\s|$)`)
})

// claims returns a description without its disclaimers, which tend to name the
// very skills that it doesn't compete with.
func claims(description string) string {
	return disclaimer().ReplaceAllString(safetext.Cut(description, maxTextBytes), " ")
}

// isBoilerplate knows the words of "use this skill when the user asks", which
// any description may hold. A small library is too small to show that.
func isBoilerplate(word string) bool {
	switch word {
	case "use", "used", "skill", "skills", "user", "users", "asks":
		return true
	}
	return false
}

// words splits text at anything but letters and digits, and drops single
// characters. Scripts that are written without spaces give overlapping pairs.
func words(text string) (found []string) {
	unspaced := func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	var word []rune
	flush := func() {
		if len(word) > 1 {
			found = append(found, string(word))
		}
		word = word[:0]
	}
	for _, r := range strings.ToLower(text) {
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			flush()
			continue
		}
		if len(word) > 0 && unspaced(word[0]) != unspaced(r) {
			flush()
		}
		if word = append(word, r); unspaced(r) && len(word) == 2 {
			flush()
			word = append(word, r)
		}
	}
	flush()
	return found
}

// weight is one stem's share of a vector.
type weight struct {
	term  int
	value float64
}

// vector is of length one, or empty, and is sorted by term.
type vector []weight

// weigh returns the TF-IDF vector of terms, in a library of that many skills.
func (v *vocabulary) weigh(terms []int, skills int) (vec vector) {
	for _, term := range slices.Sorted(slices.Values(terms)) {
		if len(vec) == 0 || vec[len(vec)-1].term != term {
			vec = append(vec, weight{term: term})
		}
		vec[len(vec)-1].value++
	}
	var squares float64
	for i, w := range vec {
		vec[i].value = (1 + math.Log(w.value)) * math.Log(float64(skills+unseenSkills)/float64(v.holders[w.term]))
		squares += vec[i].value * vec[i].value
	}
	for i := range vec {
		vec[i].value /= math.Sqrt(squares)
	}
	return vec
}

// shared returns the words that add most to the cosine of a and b.
func (v *vocabulary) shared(a, b vector, limit int) (words []string) {
	var both []weight
	for _, w := range a {
		if i, ok := slices.BinarySearchFunc(b, w.term, func(x weight, term int) int { return x.term - term }); ok {
			both = append(both, weight{w.term, w.value * b[i].value})
		}
	}
	slices.SortStableFunc(both, func(x, y weight) int { return cmp.Compare(y.value, x.value) })
	for _, w := range both[:min(limit, len(both))] {
		words = append(words, v.words[w.term])
	}
	return words
}
