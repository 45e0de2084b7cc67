// Package similar suggests which skills do the same job, from their names and
// descriptions alone. It needs no model and no network.
package similar

import (
	"cmp"
	"slices"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

const (
	// nameShare is the names' part of a score. The rest is the whole text's.
	nameShare = 0.25
	// neighbours is how many of a skill's closest others are considered.
	neighbours = 10
	// borrowed is how much of an identical neighbour's text a skill takes on.
	borrowed = 0.5
	// minScore is the least score that is suggested; see docs/doctor.md.
	minScore = 0.6
	// perSkill bounds the suggestions: at most this many times the skills.
	perSkill = 2
	// wordsShown is how many shared words explain a suggestion.
	wordsShown = 5
)

// Skill is what a model sees when it chooses between skills.
type Skill struct{ Name, Description string }

// Pair is two skills that may do the same job.
type Pair struct {
	// A and B are positions in the library, and A is the smaller.
	A, B int
	// Score lies between 0 and 1. It ranks, and is not a probability.
	Score float64
	// Words are those that the two share, the most telling first.
	Words []string
}

// Suggest returns likely rivals, the likeliest first. Pairs for which skip
// returns true are passed over.
//
// Each skill's TF-IDF vector is widened with those of its nearest neighbours, so
// that two authors' different words for one job meet. A score is the cosine of
// the widened vectors, blended with how much of each name the other's own text
// holds, since a name sums up the job.
func Suggest(library []Skill, skip func(a, b int) bool) []Pair {
	vocab := &vocabulary{byWord: map[string]int{}, byStem: map[string]int{}}
	names, texts := vocab.vectors(library)
	nearest := nearestOf(names, texts, len(vocab.holders), skip)
	widened := widen(texts, nearest, len(vocab.holders))

	var pairs []Pair
	seen := map[[2]int]bool{}
	for a, list := range nearest {
		for _, n := range list {
			b := n.skill
			key := [2]int{min(a, b), max(a, b)}
			if seen[key] {
				continue
			}
			seen[key] = true
			named := (names[a].shareIn(texts[b]) + names[b].shareIn(texts[a])) / 2
			if score := (1-nameShare)*widened[a].cosine(widened[b]) + nameShare*named; score >= minScore {
				pairs = append(pairs, Pair{A: key[0], B: key[1], Score: min(score, 1)})
			}
		}
	}
	slices.SortFunc(pairs, func(x, y Pair) int { return cmp.Or(cmp.Compare(y.Score, x.Score), x.A-y.A, x.B-y.B) })
	pairs = pairs[:min(len(pairs), perSkill*len(library))]
	for i, p := range pairs {
		pairs[i].Words = vocab.shared(texts[p.A], texts[p.B], library[p.A].Name+" "+safetext.Cut(library[p.A].Description, maxTextBytes), wordsShown)
	}
	return pairs
}

// vectors returns each skill's name, and its name and description together.
func (v *vocabulary) vectors(library []Skill) (names, texts []vector) {
	var nameTerms, textTerms [][]int
	for _, skill := range library {
		name := v.terms(skill.Name)
		text := append(v.terms(claims(skill.Description)), name...)
		slices.Sort(text)
		for _, term := range slices.Compact(slices.Clone(text)) {
			v.holders[term]++
		}
		nameTerms, textTerms = append(nameTerms, name), append(textTerms, text)
	}
	for i := range library {
		names, texts = append(names, v.weigh(nameTerms[i], len(library))), append(texts, v.weigh(textTerms[i], len(library)))
	}
	return names, texts
}

type neighbour struct {
	skill      int
	similarity float64
}

// nearestOf returns each skill's closest others, the closest first.
func nearestOf(names, texts []vector, terms int, skip func(a, b int) bool) [][]neighbour {
	nameIndex, textIndex := invert(names, terms), invert(texts, terms)
	nearest, similarities := make([][]neighbour, len(texts)), make([]float64, len(texts))
	for a := range texts {
		clear(similarities)
		textIndex.add(similarities, texts[a], func(own, other float64) float64 { return (1 - nameShare) * own * other })
		// The squares of a name's weights add up to one.
		textIndex.add(similarities, names[a], func(own, _ float64) float64 { return nameShare / 2 * own * own })
		nameIndex.add(similarities, texts[a], func(_, other float64) float64 { return nameShare / 2 * other * other })
		var list []neighbour
		for b, similarity := range similarities {
			at := len(list)
			for at > 0 && list[at-1].similarity < similarity {
				at--
			}
			if similarity > 0 && at < neighbours && a != b && !skip(a, b) {
				list = slices.Insert(list, at, neighbour{b, similarity})
				list = list[:min(len(list), neighbours)]
			}
		}
		nearest[a] = list
	}
	return nearest
}

// widen adds to each text a part of its neighbours', the more the closer they are.
func widen(texts []vector, nearest [][]neighbour, terms int) []vector {
	widened, sums := make([]vector, len(texts)), make([]float64, terms)
	for a := range texts {
		var held []int
		add := func(vec vector, share float64) {
			for _, w := range vec {
				if sums[w.term] == 0 {
					held = append(held, w.term)
				}
				sums[w.term] += share * w.value
			}
		}
		add(texts[a], 1)
		for _, n := range nearest[a] {
			add(texts[n.skill], borrowed*n.similarity)
		}
		slices.Sort(held)
		for _, term := range held {
			widened[a], sums[term] = append(widened[a], weight{term, sums[term]}), 0
		}
		widened[a].normalise()
	}
	return widened
}

type posting struct {
	skill  int
	weight float64
}

// index lists, for each term, the skills that hold it.
type index [][]posting

func invert(vectors []vector, terms int) index {
	inverted := make(index, terms)
	for skill, vec := range vectors {
		for _, w := range vec {
			inverted[w.term] = append(inverted[w.term], posting{skill, w.value})
		}
	}
	return inverted
}

// add raises each skill's sum by the worth of every term that it shares with vec.
func (x index) add(sums []float64, vec vector, worth func(own, other float64) float64) {
	for _, w := range vec {
		for _, p := range x[w.term] {
			sums[p.skill] += worth(w.value, p.weight)
		}
	}
}
