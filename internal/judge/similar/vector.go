package similar

import (
	"cmp"
	"math"
	"slices"
)

// weight is one term's share of a vector.
type weight struct {
	term  int
	value float64
}

// vector is sorted by term. That of a text is of length one, or empty.
type vector []weight

func (vec vector) length() float64 { return math.Sqrt(vec.cosine(vec)) }

func (vec vector) normalise() {
	length := vec.length()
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

// overlap returns the greatest weight that both give to one term.
func (vec vector) overlap(other vector) (most float64) {
	vec.eachShared(other, func(a, b weight) { most = max(most, min(a.value, b.value)) })
	return most
}

func (vec vector) holds(term int) bool {
	return slices.ContainsFunc(vec, func(w weight) bool { return w.term == term })
}

// shareIn returns how much of the vector, from 0 to 1, lies in terms that other holds.
func (vec vector) shareIn(other vector) (sum float64) {
	vec.eachShared(other, func(own, _ weight) { sum += own.value * own.value })
	return sum
}

func heaviestFirst(a, b weight) int { return cmp.Or(cmp.Compare(b.value, a.value), a.term-b.term) }

// strongest returns the vector of the heaviest terms alone.
func (vec vector) strongest(limit int) vector {
	kept := vector(slices.SortedFunc(slices.Values(vec), heaviestFirst))
	kept = kept[:min(limit, len(kept))]
	slices.SortFunc(kept, func(a, b weight) int { return a.term - b.term })
	kept.normalise()
	return kept
}

// sharedWith returns the terms that both hold, first those that add most to their cosine.
func (vec vector) sharedWith(other vector) (terms []int) {
	var both []weight
	vec.eachShared(other, func(a, b weight) { both = append(both, weight{a.term, a.value * b.value}) })
	slices.SortFunc(both, heaviestFirst)
	for _, w := range both {
		terms = append(terms, w.term)
	}
	return terms
}
