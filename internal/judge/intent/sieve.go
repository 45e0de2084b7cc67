package intent

// sieve rules out most of the skills that lack a term or a pair, without a look
// at their profiles. A scan leaves little of those in the processor's cache, so
// each look is slow. The sieve has one size for any library.
type sieve [1 << 13]skillSet

// skillSet may seem to hold a skill that it doesn't, since every 64th shares a bit.
type skillSet uint64

func (s skillSet) mayHold(skill int) bool { return s&(1<<(skill&63)) != 0 }

func newSieve(profiles []*Profile) *sieve {
	s := new(sieve)
	for skill, p := range profiles {
		bit := skillSet(1) << (skill & 63)
		for _, u := range p.terms {
			*s.holders(uint32(u.term)) |= bit
		}
		for _, pair := range p.pairs {
			*s.holders(pair) |= bit
		}
	}
	return s
}

// holders takes a term's low half, or a pair.
func (s *sieve) holders(hash uint32) *skillSet { return &s[hash%uint32(len(s))] }
