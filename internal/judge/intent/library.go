// Package intent estimates which skills' jobs a typed prompt asks for, from the
// skills' own text. It needs no model and no network, does no I/O, and gives the
// same answer on every machine. docs/requests.md has the method and its figures.
package intent

import (
	"math"
	"math/bits"
	"sync"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// Library is the skills that a model can choose between. It is safe for
// concurrent use. Making one costs little: terms are looked up as prompts bring them.
type Library struct {
	profiles []*Profile
	sieve    sieve

	mu          sync.Mutex
	terms       words.Memo[termInLibrary]
	pairs       words.Memo[skillSet]
	alike       map[int][]kin
	lengths     []float64
	nameWeights []float64
	room        room
}

// maxKnown is how many terms a library remembers, and how many pairs.
const maxKnown = 3 << 12

// NewLibrary returns a library whose skills are known by their positions.
func NewLibrary(profiles []*Profile) *Library {
	return &Library{
		profiles:    profiles,
		sieve:       newSieve(profiles),
		alike:       map[int][]kin{},
		nameWeights: make([]float64, len(profiles)),
	}
}

// termInLibrary is who holds a term, and how much it tells.
type termInLibrary struct {
	holders []holder
	// quotedBy holds every skill that has the term in a trigger.
	quotedBy skillSet
	// weight is how well the term tells this library's skills apart, and rarity
	// how unusual it is anywhere. Each is about 1 for a rare word, and 0.2 for "file".
	weight, rarity float64
	// everyday is how often people type it: 0.2 for a rare word, and 1.5 for "file".
	everyday float64
}

type holder struct {
	skill             int32
	description, body uint16
	places            place
}

const (
	// publicSkills is how many skills the public frequencies count as.
	publicSkills = 30
	// bodyShare is what holding a term in a body counts for, against a description.
	bodyShare = 0.15
)

// lookUp needs the library to be locked.
func (l *Library) lookUp(term words.Term) termInLibrary {
	if known := l.terms.Get(term); known != nil {
		return *known
	}
	known := termInLibrary{quotedBy: *l.sieve.triggers.at(term)}
	claimed, inBodies := 0, 0
	likely := *l.sieve.terms.at(term)
	known.holders = make([]holder, 0, bits.OnesCount64(uint64(likely)))
	for skill := range likely.below(len(l.profiles)) {
		u, ok := l.profiles[skill].find(term)
		if !ok {
			continue
		}
		known.holders = append(known.holders, holder{int32(skill), u.description, u.body, u.places})
		if u.claimed() {
			claimed++
		}
		if u.body > 0 {
			inBodies++
		}
	}

	usual := term.Frequency()
	holding := float64(claimed) + bodyShare*float64(inBodies) + publicSkills*usual.Descriptions
	known.weight = surprise(0.5*holding/float64(len(l.profiles)+publicSkills) + usual.Prompts)
	known.rarity = surprise(0.3*usual.Descriptions + usual.Prompts)
	known.everyday = math.Log1p(1000*usual.Prompts) / 3

	l.terms.Put(term, known, maxKnown)
	return known
}

// withPair returns those of the likely skills that have two terms side by side. Likely is among
// the 64 from base on, and must be the same whenever these are. It needs the library to be locked.
func (l *Library) withPair(first, second words.Term, likely skillSet, base int) (skills skillSet) {
	// Two pairs are as unlikely to share a key as two words are to share a term.
	key := first*0x9e3779b97f4a7c15 + second + words.Term(base)
	if known := l.pairs.Get(key); known != nil {
		return *known
	}
	block := l.profiles[base:min(base+64, len(l.profiles))]
	for i := range likely.below(len(block)) {
		if block[i].hasPair(first, second) {
			skills.add(i)
		}
	}
	l.pairs.Put(key, skills, maxKnown)
	return skills
}

// weightOfName needs the library to be locked.
func (l *Library) weightOfName(skill int) float64 {
	if l.nameWeights[skill] == 0 {
		for _, term := range l.profiles[skill].name {
			l.nameWeights[skill] += l.lookUp(term).weight
		}
	}
	return l.nameWeights[skill]
}

// surprise falls from about 1, for a term that nothing holds, towards 0.
func surprise(share float64) float64 {
	scaled := math.Log(share+0.004) / 5
	return scaled * scaled
}
