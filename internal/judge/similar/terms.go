package similar

import (
	"math"
	"slices"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// unseenSkills stands for the public skills that exist elsewhere. Without them,
// among two skills every word that they share would count as commonplace.
const unseenSkills = 200

const (
	// skillsTerm stands for "skill", which is a filler everywhere but in a skill that is named for it.
	skillsTerm words.Term = 0
	// skillsShare is about the share of public skills that are named so.
	skillsShare = 0.02
)

// vocabulary numbers a library's terms.
type vocabulary struct {
	numbers map[words.Term]int
	// elsewhere is the share of public descriptions that hold each term.
	elsewhere []float64
}

func newVocabulary() *vocabulary {
	return &vocabulary{numbers: map[words.Term]int{skillsTerm: 0}, elsewhere: []float64{skillsShare}}
}

func (v *vocabulary) size() int { return len(v.elsewhere) }

// terms returns the words' numbers, and notes in spellings how each was first written.
func (v *vocabulary) terms(text []words.Word, spellings map[int]string) []int {
	terms := make([]int, len(text))
	for i, word := range text {
		term, known := v.numbers[word.Term]
		if !known {
			term = v.size()
			v.numbers[word.Term] = term
			v.elsewhere = append(v.elsewhere, word.Term.Frequency().Descriptions)
		}
		if spellings[term] == "" {
			spellings[term] = word.Text
		}
		terms[i] = term
	}
	return terms
}

// census counts the texts of one kind that hold each term.
type census struct {
	vocab   *vocabulary
	texts   int
	holders map[int]int
}

func newCensus(vocab *vocabulary) *census { return &census{vocab: vocab, holders: map[int]int{}} }

func (c *census) add(text []int) {
	c.texts++
	for _, term := range slices.Compact(slices.Sorted(slices.Values(text))) {
		c.holders[term]++
	}
}

// weigh returns the TF-IDF vector of terms.
func (c *census) weigh(terms []int) (vec vector) {
	for _, term := range slices.Sorted(slices.Values(terms)) {
		if len(vec) == 0 || vec[len(vec)-1].term != term {
			vec = append(vec, weight{term: term})
		}
		vec[len(vec)-1].value++
	}
	for i, w := range vec {
		holders := float64(c.holders[w.term]) + unseenSkills*c.vocab.elsewhere[w.term]
		vec[i].value = (1 + math.Log(w.value)) * math.Log(float64(c.texts+unseenSkills)/holders)
	}
	vec.normalise()
	return vec
}
