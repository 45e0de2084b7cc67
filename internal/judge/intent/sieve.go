package intent

import (
	"iter"
	"math/bits"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// sieve rules out most of the skills that lack a term or a pair, without a look
// at their profiles. A scan leaves little of those in the processor's cache, so
// each look is slow. It takes 48 KiB, and 32 KiB more for each 64 skills.
type sieve struct {
	terms slots
	// pairs has a part for each 64 skills. A body has hundreds, which would fill a shared one.
	pairs []slots
	// claims has the terms of names and descriptions, and triggers those of quoted phrases.
	claims, triggers slots
}

// slots holds a skill wherever one of its hashes falls. Its length is a power of two.
type slots []skillSet

func (s slots) at(hash words.Term) *skillSet { return &s[hash&words.Term(len(s)-1)] }

// skillSet may seem to hold a skill that it doesn't, since every 64th shares a bit.
type skillSet uint64

func (s skillSet) mayHold(skill int) bool { return s&(1<<(skill&63)) != 0 }

func (s *skillSet) add(skill int) { *s |= 1 << (skill & 63) }

// below yields, in order, the skills that the set may hold in a library of that size.
func (s skillSet) below(size int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for base := 0; base < size; base += 64 {
			for rest := uint64(s); rest != 0; rest &= rest - 1 {
				if skill := base + bits.TrailingZeros64(rest); skill >= size || !yield(skill) {
					return
				}
			}
		}
	}
}

func newSieve(profiles []*Profile) sieve {
	s := sieve{terms: make(slots, 4096), claims: make(slots, 1024), triggers: make(slots, 1024)}
	for skill, p := range profiles {
		if skill%64 == 0 {
			s.pairs = append(s.pairs, make(slots, 4096))
		}
		bit := skillSet(1) << (skill & 63)
		for _, u := range p.terms {
			*s.terms.at(u.term) |= bit
			if u.claimed() || u.places&inSummary != 0 {
				*s.claims.at(u.term) |= bit
			}
		}
		for _, pair := range p.pairs {
			*s.pairs[skill/64].at(words.Term(pair)) |= bit
		}
		for _, trigger := range p.triggers {
			for _, word := range trigger {
				*s.triggers.at(word.Term) |= bit
			}
		}
	}
	return s
}
