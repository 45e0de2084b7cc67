package intent

import "github.com/skilltail/skilltail/internal/judge/words"

// sieve rules out most of the skills that lack a term or a pair, without a look
// at their profiles. A scan leaves little of those in the processor's cache, so
// each look is slow. The sieve has one size for any library.
type sieve [sieveSize]skillSet

const sieveSize = 1 << 13

// skillSet may seem to hold a skill that it doesn't, since every 64th shares a bit.
type skillSet uint64

func (s skillSet) mayHold(skill int) bool { return s&(1<<(skill&63)) != 0 }

func newSieve(profiles []*Profile) *sieve {
	s := new(sieve)
	for skill, p := range profiles {
		bit := skillSet(1) << (skill & 63)
		for _, u := range p.terms {
			*s.holders(u.term) |= bit
			if u.claimed() || u.places&inSummary != 0 {
				*s.claimants(u.term) |= bit
			}
		}
		for _, pair := range p.pairs {
			*s.pairHolders(pair) |= bit
		}
	}
	return s
}

func (s *sieve) holders(term words.Term) *skillSet { return &s[term%sieveSize] }

// claimants have the term in their names or descriptions.
func (s *sieve) claimants(term words.Term) *skillSet { return &s[(term>>32)%sieveSize] }

func (s *sieve) pairHolders(pair uint32) *skillSet { return &s[pair%sieveSize] }
