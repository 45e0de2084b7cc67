package similar

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"

	"github.com/skilltail/skilltail/internal/base/safetext"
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
				term = len(v.holders)
				v.byStem[stem], v.holders = term, append(v.holders, 0)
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
	for i, w := range vec {
		vec[i].value = (1 + math.Log(w.value)) * math.Log(float64(skills+unseenSkills)/float64(v.holders[w.term]))
	}
	vec.normalise()
	return vec
}

func (vec vector) normalise() {
	length := math.Sqrt(vec.cosine(vec))
	for i := range vec {
		vec[i].value /= length
	}
}

// eachShared visits the terms that both vectors hold.
func (vec vector) eachShared(other vector, visit func(own, other weight)) {
	for len(vec) > 0 && len(other) > 0 {
		switch {
		case vec[0].term < other[0].term:
			vec = vec[1:]
		case vec[0].term > other[0].term:
			other = other[1:]
		default:
			visit(vec[0], other[0])
			vec, other = vec[1:], other[1:]
		}
	}
}

func (vec vector) cosine(other vector) (sum float64) {
	vec.eachShared(other, func(a, b weight) { sum += a.value * b.value })
	return sum
}

// shareIn returns how much of the vector, from 0 to 1, lies in terms that other holds.
func (vec vector) shareIn(other vector) (sum float64) {
	vec.eachShared(other, func(own, _ weight) { sum += own.value * own.value })
	return sum
}

// shared returns the words that add most to the cosine of a and b, as text
// first spells them.
func (v *vocabulary) shared(a, b vector, text string, limit int) (found []string) {
	var both []weight
	a.eachShared(b, func(x, y weight) { both = append(both, weight{x.term, x.value * y.value}) })
	slices.SortStableFunc(both, func(x, y weight) int { return cmp.Compare(y.value, x.value) })
	spellings := words(text)
	for _, w := range both[:min(limit, len(both))] {
		if i := slices.IndexFunc(spellings, func(word string) bool { term, ok := v.byWord[word]; return ok && term == w.term }); i >= 0 {
			found = append(found, spellings[i])
		}
	}
	return found
}
