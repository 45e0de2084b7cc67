package words

import (
	"cmp"
	"slices"
)

// Frequency is the share of texts that hold a term.
type Frequency struct{ Prompts, Descriptions float64 }

// rare stands for the terms that were too seldom seen to be counted.
var rare = Frequency{Prompts: 0.001, Descriptions: 0.002}

// count is how many of 10,000 typed prompts hold a term, and how many of 10,000
// public skills' descriptions. docs/requests.md says how they were counted.
type count struct {
	term                  Term
	prompts, descriptions uint16
}

// Frequency tells everyday words from telling ones, which a small library of
// skills is too small to do.
func (t Term) Frequency() Frequency {
	i, ok := slices.BinarySearchFunc(counts, t, func(c count, t Term) int { return cmp.Compare(c.term, t) })
	if !ok {
		return rare
	}
	return Frequency{
		Prompts:      max(float64(counts[i].prompts)/10_000, rare.Prompts),
		Descriptions: max(float64(counts[i].descriptions)/10_000, rare.Descriptions),
	}
}
