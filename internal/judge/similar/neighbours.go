package similar

import "slices"

const (
	// neighbours is how many of a skill's closest others are considered.
	neighbours = 10
	// borrowed is how much of an identical neighbour's text a skill takes on.
	borrowed = 0.5
)

type neighbour struct {
	skill      int
	similarity float64
}

// nearestOf returns each skill's closest others by one part of their profiles, the closest first.
func nearestOf(profiles []*profile, part func(*profile) vector, vocab *vocabulary, skip func(a, b int) bool) [][]neighbour {
	type posting struct {
		skill int
		value float64
	}
	holders := make([][]posting, vocab.size())
	for skill, p := range profiles {
		for _, w := range part(p) {
			holders[w.term] = append(holders[w.term], posting{skill, w.value})
		}
	}

	nearest := make([][]neighbour, len(profiles))
	similarities := make([]float64, len(profiles))
	for a, p := range profiles {
		clear(similarities)
		for _, w := range part(p) {
			for _, h := range holders[w.term] {
				similarities[h.skill] += w.value * h.value
			}
		}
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

// widen adds to each text a part of its neighbours', the more the closer they
// are, so that two authors' different words for one job meet. It also
// notes how crowded each skill is.
func widen(profiles []*profile, nearest [][]neighbour, vocab *vocabulary) {
	sums := make([]float64, vocab.size())
	for a, p := range profiles {
		var held []int
		add := func(vec vector, share float64) {
			for _, w := range vec {
				if sums[w.term] == 0 {
					held = append(held, w.term)
				}
				sums[w.term] += share * w.value
			}
		}
		add(p.text, 1)
		for _, n := range nearest[a] {
			add(profiles[n.skill].text, borrowed*n.similarity)
			p.crowd += n.similarity / neighbours
		}
		slices.Sort(held)
		for _, term := range held {
			p.widened = append(p.widened, weight{term, sums[term]})
			sums[term] = 0
		}
		p.widened.normalise()
	}
}
