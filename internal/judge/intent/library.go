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
	terms       map[words.Term]termInLibrary
	alike       map[int][]float64
	lengths     []float64
	nameWeights []float64
	// scratch and fits are room for one match to work in.
	scratch []overlap
	fits    []Fit
}

// maxKnownTerms bounds the memory of a library that lives for months.
const maxKnownTerms = 1 << 13

// NewLibrary returns a library whose skills are known by their positions.
func NewLibrary(profiles []*Profile) *Library {
	return &Library{
		profiles:    profiles,
		sieve:       newSieve(profiles),
		terms:       map[words.Term]termInLibrary{},
		alike:       map[int][]float64{},
		nameWeights: make([]float64, len(profiles)),
	}
}

// termInLibrary is who holds a term, and how much it tells.
type termInLibrary struct {
	holders []holder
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
	known, ok := l.terms[term]
	if ok {
		return known
	}
	claimed, inBodies := 0, 0
	likely := *l.sieve.terms.at(term)
	known.holders = make([]holder, 0, bits.OnesCount64(uint64(likely)))
	for skill, profile := range l.profiles {
		if !likely.mayHold(skill) {
			continue
		}
		u, ok := profile.find(term)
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

	if len(l.terms) >= maxKnownTerms {
		clear(l.terms)
	}
	l.terms[term] = known
	return known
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
