package intent

import (
	"math"
	"slices"

	"github.com/skilltail/skilltail/internal/judge/words"
)

const (
	// maxTerms is how many distinct words of a prompt are matched: a bit each.
	maxTerms = 64
	// A fragment may span two words, so it says less than a word does, and very
	// little if no skill holds it.
	fragmentShare        = 0.7
	foreignFragmentShare = 0.25
)

// query is a prompt, weighed for one library.
type query struct {
	library *Library
	// terms are distinct.
	terms []queryTerm
	// slots finds a term by its low bits. Each has one more than a position among terms, or 0.
	slots [2 * maxTerms]uint8
	// quoted holds every skill that has one of the terms in a trigger, and named in its name.
	quoted, named  skillSet
	weight, rarity float64
	// dilution is how far a long prompt waters down what only bodies hold.
	dilution     float64
	hasFragments bool

	// The rest is valid only until the library's next query.
	*room
}

type queryTerm struct {
	words.Word
	weight float64
}

// room is what a match needs only while it runs. A library has one for all of them.
type room struct {
	// words has those of the prompt, and then those of its clauses.
	words    []words.Word
	distinct []queryTerm
	// known has what the library knows of each of the query's terms.
	known []termInLibrary
	// order has each word's position among the query's terms.
	order []int
	// heldBy has, for each 64 skills and each term, exactly those that hold it.
	heldBy [][maxTerms]skillSet
	// withPairs has, for each word and the next, the skills that have them side by side.
	withPairs []skillSet
	// clauses holds the first words of each clause that could be a command.
	clauses  []phrase
	openings []opening
	// common is the evidence that is the same for every skill.
	common, evidence evidence
	bySkill          []overlap
	fits             []Fit
}

// newQuery needs the library to be locked.
func (l *Library) newQuery(own string) *query {
	q := &query{library: l, room: &l.room}
	lower := words.Lower(own)
	q.words = words.Append(q.words[:0], own)
	everyday := q.findTerms(q.words)
	q.findClauses(lower)
	q.dilution = math.Sqrt(math.Sqrt(q.weight + 1))
	q.common[baseline] = 1
	q.common[promptLength] = math.Log1p(q.weight)
	q.common[everydayWords] = everyday / float64(max(len(q.terms), 1))
	first := firstWord(lower)
	q.common[followUp] = oneIf(slices.Contains(followUps, first))
	q.common[question] = oneIf(slices.Contains(questions, first))
	return q
}

// findTerms returns how everyday they are, in sum.
func (q *query) findTerms(found []words.Word) (everyday float64) {
	q.terms, q.known, q.order = q.distinct[:0], q.known[:0], q.order[:0]
	for _, word := range found {
		slot := q.slotOf(word.Term)
		if *slot != 0 {
			q.order = append(q.order, int(*slot)-1)
			continue
		}
		if len(q.terms) == maxTerms {
			break
		}
		q.order = append(q.order, len(q.terms))
		*slot = uint8(len(q.terms) + 1)
		known := q.library.lookUp(word.Term)
		share := known.share(word)
		q.quoted |= known.quotedBy
		q.weight += share * known.weight
		q.rarity += share * known.rarity
		everyday += known.everyday
		if word.Fragment {
			everyday += uncountedEveryday
			q.hasFragments = true
		}
		known.rarity *= share
		q.terms = append(q.terms, queryTerm{word, share * known.weight})
		q.known = append(q.known, known)
	}
	q.distinct, q.terms = q.terms, slices.Clone(q.terms)
	return everyday
}

func (q *query) findClauses(lower string) {
	q.clauses, q.openings = q.clauses[:0], q.openings[:0]
	for text := range imperatives(lower) {
		start := len(q.words)
		q.words = words.Append(q.words, text)
		if clause := q.words[start:]; len(clause) > 0 {
			q.clauses = append(q.clauses, clause)
			q.openings = append(q.openings, q.library.openingOf(clause))
		}
	}
}

// uncountedEveryday makes a fragment as everyday as a typical English word of a
// request. Frequencies were counted only for English, so all would seem rare.
const uncountedEveryday = 0.3

func (t *termInLibrary) share(word words.Word) float64 {
	switch {
	case !word.Fragment:
		return 1
	case len(t.holders) == 0:
		return foreignFragmentShare
	}
	return fragmentShare
}

// slotOf returns the slot that has a term, or else the free one that would.
func (q *query) slotOf(term words.Term) *uint8 {
	for i := term; ; i++ {
		if slot := &q.slots[i%(2*maxTerms)]; *slot == 0 || q.terms[*slot-1].Term == term {
			return slot
		}
	}
}

// index returns a term's position among the query's, or -1.
func (q *query) index(term words.Term) int { return int(*q.slotOf(term)) - 1 }
