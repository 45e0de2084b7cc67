package similar

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/judge/words"
)

//go:embed technologies.txt
var technologyLines string

// technologiesIn returns the terms of the listed languages, frameworks and services.
func technologiesIn(vocab *vocabulary) (terms []int) {
	for line := range strings.Lines(technologyLines) {
		if !strings.HasPrefix(line, "#") {
			terms = append(terms, vocab.terms(words.Split(line), map[int]string{})...)
		}
	}
	return terms
}

// isNarrowerThan reports whether the skill is named for a technology of which other says nothing.
func (p *profile) isNarrowerThan(other *profile) bool {
	return slices.ContainsFunc(p.technologies, func(term int) bool { return !other.text.holds(term) })
}
