package intent

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// sign is one kind of evidence that a prompt asks for a skill, or doesn't.
type sign int

const (
	baseline sign = iota

	// For the skill.
	claimedWords  // how many of the prompt's words its name or description holds
	earlyWeight   // their weight, with the prompt's first words counting most
	leadingWord   // the prompt's first word is in its name or summary
	nameShare     // how much of its name the prompt holds
	wholeName     // all of it
	commandedName // all of it, at the start of a clause
	command       // how much it claims of a clause that starts with a word of its name
	plainCommand  // all of that clause, so that everyday words are no longer against it
	order         // a clause tells the agent to do its job
	bodyWeight    // the weight of words that only its body holds
	dwelling      // how much its text dwells on the prompt's words
	wordPairs     // neighbouring words that it has side by side too
	trigger       // the best match among its quoted phrases
	exampleWeight // the weight of words that its examples hold
	example       // the likeness of its closest example

	// Against the skill.
	notExample        // how much closer its closest counter-example is
	disclaimedWeight  // the weight of words that it only says it is not for
	loneWord          // it claims one word at most, and none of its name
	nameless          // the prompt has no word of its name
	missingName       // the weight of its name's words that the prompt lacks
	foreignWeight     // the weight of words that it doesn't hold at all
	descriptionLength // long texts hold words by chance
	bodyLength

	// Against any skill.
	promptLength
	everydayWords // how common its words are in prompts of every kind
	followUp      // it carries on from the last reply
	question      // it asks about the work in hand

	signs
)

// evidence is the strength of each sign.
type evidence [signs]float64

// score is the log of the odds that the prompt asks for the skill.
func (e *evidence) score(worth *evidence) float64 {
	var sum float64
	for i := range e {
		sum += e[i] * worth[i]
	}
	return rounded(sum)
}

// rounded is for whatever is compared, because processors differ in the last
// bits of a sum of products.
func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }

// overlap is what a prompt and one skill have in common.
type overlap struct {
	// held and claimed have a bit for each of the query's terms.
	held, claimed uint64
	// places is where the skill has any of them, and leading where it has the first.
	places, leading place
	// These add up over terms, and are scaled into the signs of like names.
	early, body, example, disclaimed, foreign, dwelling, pairs float64
}

// overlaps returns one for each skill of the library.
func (q *query) overlaps() []overlap {
	q.bySkill = append(q.bySkill[:0], make([]overlap, len(q.library.profiles))...)
	q.heldBy = append(q.heldBy[:0], make([][maxTerms]skillSet, (len(q.bySkill)+63)/64)...)
	for i := range q.terms {
		q.addTerm(i)
	}
	for base := 0; base < len(q.bySkill); base += 64 {
		q.addPairs(base)
	}
	return q.bySkill
}

// addTerm counts the query's i-th term for the skills that hold it.
func (q *query) addTerm(i int) {
	weight, rarity := q.terms[i].weight, q.known[i].rarity
	early, bit := weight/(1+float64(i)/6), uint64(1)<<i
	for _, h := range q.known[i].holders {
		o := &q.bySkill[h.skill]
		o.places |= h.places
		switch {
		case h.description > 0 || h.places&inName != 0:
			o.claimed |= bit
			o.early += early
		case h.places&inDisclaimer != 0:
			o.disclaimed += weight
			continue
		case h.body > 0:
			o.body += weight
		}
		if h.places&inExample != 0 {
			o.example += weight
		}
		if i == 0 {
			o.leading = h.places
		}
		o.held |= bit
		q.heldBy[h.skill/64][i].add(int(h.skill))
		o.foreign -= weight
		o.dwelling += rarity * logOfOnePlus[min(int(h.description)+int(h.body), maxMentions)]
	}
}

// addPairs counts the prompt's neighbouring terms, for those of the 64 skills from base on
// that have them side by side too. Each pair counts once, however often the prompt repeats it.
func (q *query) addPairs(base int) {
	heldBy, pairs := &q.heldBy[base/64], q.library.sieve.pairs[base/64]

	// All are looked up first, so that the processor waits for their memory at once.
	q.withPairs = q.withPairs[:0]
	for i := 1; i < len(q.order); i++ {
		first, second := q.order[i-1], q.order[i]
		likely := *pairs.at(words.Term(pairOf(q.terms[first].Term, q.terms[second].Term)))
		q.withPairs = append(q.withPairs, likely&heldBy[first]&heldBy[second])
	}
	for i, likely := range q.withPairs {
		if likely != 0 {
			q.withPairs[i] = q.library.withPair(q.terms[q.order[i]].Term, q.terms[q.order[i+1]].Term, likely, base)
		}
	}
	var counted [maxTerms]skillSet
	for i, skills := range q.withPairs {
		first, second := q.order[i], q.order[i+1]
		skills &^= counted[first] & counted[second]
		counted[first] |= skills
		counted[second] |= skills
		weight := q.terms[first].weight + q.terms[second].weight
		for rest := uint64(skills); rest != 0; rest &= rest - 1 {
			q.bySkill[base+bits.TrailingZeros64(rest)].pairs += weight
		}
	}
}

// maxMentions is how often a skill can mention a term before more says nothing.
const maxMentions = 31

var logOfOnePlus = func() (table [maxTerms + 1]float64) {
	for n := range table {
		table[n] = math.Log1p(float64(n))
	}
	return table
}()

// weigh fills in the evidence for one skill, but for a name that is wholly missing.
// It needs the library to be locked.
func (q *query) weigh(skill int, o *overlap, e *evidence) {
	p := q.library.profiles[skill]
	claims := bits.OnesCount64(o.claimed)
	*e = q.common

	// Sums grow with the prompt, so they count by their roots.
	e[claimedWords] = logOfOnePlus[claims]
	e[earlyWeight] = o.early
	e[leadingWord] = oneIf(o.leading&(inName|inSummary) != 0)
	e[bodyWeight] = math.Sqrt(o.body / q.dilution)
	e[dwelling] = o.dwelling / (q.rarity + 1)
	e[exampleWeight] = o.example / (q.weight + 0.5)
	e[disclaimedWeight] = math.Sqrt(o.disclaimed)
	e[foreignWeight] = math.Sqrt(max(q.weight+o.foreign, 0))
	e[descriptionLength] = p.descriptionLength
	e[bodyLength] = p.bodyLength

	if o.places&inName != 0 {
		q.weighName(p, e)
	}
	e[loneWord] = oneIf(claims < 2 && e[nameShare] == 0)
	e[nameless] = oneIf(e[nameShare] == 0)
	e[order] = oneIf(o.claimed != 0 && q.orders(skill))
	if bits.OnesCount64(o.held) > 1 {
		e[wordPairs] = math.Sqrt(o.pairs)
	}
	if o.claimed != 0 && q.quoted.mayHold(skill) {
		for _, phrase := range p.triggers {
			e[trigger] = max(e[trigger], q.quotes(phrase))
		}
	}
	if o.example > 0 {
		e[example] = q.closest(p.examples)
	}
	if len(p.notExamples) > 0 {
		e[notExample] = max(q.closest(p.notExamples)-e[example], 0)
	}
}

// orders reports whether any clause tells the agent to do a skill's job.
func (q *query) orders(skill int) bool {
	return slices.ContainsFunc(q.openings, func(clause opening) bool {
		return clause.likely.mayHold(skill) && q.library.profiles[skill].isOrderedBy(clause)
	})
}

func (q *query) weighName(p *Profile, e *evidence) {
	var held, missing float64
	for _, term := range p.name {
		if q.index(term) >= 0 {
			held += q.library.lookUp(term).weight
		} else {
			missing += q.library.lookUp(term).weight
		}
	}
	e[missingName] = math.Sqrt(missing)
	if held == 0 {
		return
	}
	e[nameShare] = held / (held + missing)
	e[wholeName] = oneIf(missing == 0 && len(p.name) > 1)
	e[commandedName] = oneIf(missing == 0 && slices.ContainsFunc(q.clauses, p.isCommandedBy))
	for _, clause := range q.clauses {
		e[command] = max(e[command], p.shareOfCommand(clause))
	}
	e[plainCommand] = oneIf(e[command] == 1) * e[everydayWords]
}

// shared returns the weight of a phrase's words that the prompt holds, and of all of them.
func (q *query) shared(p phrase) (held, whole float64) {
	for _, word := range p {
		if i := q.index(word.Term); i >= 0 {
			held += q.terms[i].weight
		}
	}
	if held == 0 {
		return 0, 1
	}
	for _, word := range p {
		known := q.library.lookUp(word.Term)
		whole += known.share(word) * known.weight
	}
	return held, whole
}

// quotes is high where the prompt holds all of a trigger, and the trigger is telling.
func (q *query) quotes(trigger phrase) float64 {
	held, whole := q.shared(trigger)
	return held * held / (whole * whole) * math.Sqrt(held)
}

// repeats reports whether the prompt has a trigger word for word. A trigger of
// one word must be the whole prompt, or any mention would do.
func (q *query) repeats(trigger phrase) bool {
	if len(trigger) == 1 && len(q.order) > 1 {
		return false
	}
	isSame := func(position int, word words.Word) bool { return q.terms[position].Term == word.Term }
	for start := 0; start+len(trigger) <= len(q.order); start++ {
		if slices.EqualFunc(q.order[start:start+len(trigger)], trigger, isSame) {
			return true
		}
	}
	return false
}

// closest returns the likeness, from 0 to 1, of the example most like the prompt.
func (q *query) closest(examples []phrase) (likeness float64) {
	for _, p := range examples {
		held, whole := q.shared(p)
		likeness = max(likeness, held/math.Sqrt(whole*q.weight))
	}
	return likeness
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
