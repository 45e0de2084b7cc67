package intent

import (
	"cmp"
	"math"
	"slices"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// maxSameJob bounds what is stored for a prompt, in a library of hundreds of near copies.
const maxSameJob = 32

// SameJob returns the other skills that would do what the prompt asks of one.
// They are alike in what they say of themselves, and the prompt doesn't set them apart.
// Of too many, it keeps the most alike.
func (m *Match) SameJob(skill int) []int {
	// This is inlined, so the list needn't be on the heap.
	return m.appendSameJob(make([]int, 0, maxSameJob), skill)
}

func (m *Match) appendSameJob(skills []int, skill int) []int {
	l := m.query.library
	l.mu.Lock()
	defer l.mu.Unlock()
	own, q := m.Of(skill), m.query
	others := make([]kin, 0, maxSameJob)
	for _, other := range l.kinOf(skill) {
		// Skills in different words need the prompt to join them.
		if other.likeness < alike {
			if fit := m.Of(other.skill); fit.Grade < Plausible || fit.Score > own.Score+outclassedBy {
				continue
			}
		}
		mayBeSetApart := q.named.mayHold(skill) || q.named.mayHold(other.skill)
		if !mayBeSetApart || !q.setsApart(l.profiles[skill], l.profiles[other.skill]) {
			others = append(others, other)
		}
	}
	if len(others) > maxSameJob {
		slices.SortStableFunc(others, func(a, b kin) int { return cmp.Compare(b.likeness, a.likeness) })
		others = others[:maxSameJob]
		slices.SortFunc(others, func(a, b kin) int { return a.skill - b.skill })
	}
	if len(others) == 0 {
		return nil
	}
	for _, other := range others {
		skills = append(skills, other.skill)
	}
	return skills
}

// kin is a skill that may do another's job.
type kin struct {
	skill    int
	likeness float64
}

// kinOf returns the skills that some prompt could give one's job to. It needs the library to be locked.
func (l *Library) kinOf(skill int) []kin {
	all, known := l.alike[skill]
	if known {
		return all
	}
	for other, likeness := range l.likenessTo(skill) {
		isOtherSubject := likeness >= nearCopy && haveOwnSubjects(l.profiles[skill], l.profiles[other])
		if other != skill && likeness >= faintlyAlike && !isOtherSubject {
			all = append(all, kin{other, likeness})
		}
	}
	l.alike[skill] = all
	return all
}

// haveOwnSubjects reports whether each name has a word that the other's summary
// lacks. Near copies that do are one template filled in twice, as for Word and for Excel.
func haveOwnSubjects(a, b *Profile) bool {
	hasOwn := func(named, other *Profile) bool {
		return slices.ContainsFunc(named.name, func(term words.Term) bool { return !other.summarises(term) })
	}
	return hasOwn(a, b) && hasOwn(b, a)
}

// setsApart reports whether the prompt tells two siblings apart, as "PDF" does
// pdf-to-text from word-to-text. It has a word of one's name that the other
// doesn't claim, and the other's name has a word that neither the prompt nor the first has.
func (q *query) setsApart(a, b *Profile) bool {
	singlesOut := func(chosen, other *Profile) bool {
		asked := func(term words.Term) bool { return q.index(term) >= 0 && !other.claims(term) }
		unasked := func(term words.Term) bool { return q.index(term) < 0 && !chosen.claims(term) }
		return slices.ContainsFunc(chosen.name, asked) && slices.ContainsFunc(other.name, unasked)
	}
	return singlesOut(a, b) != singlesOut(b, a)
}

func (p *Profile) claims(term words.Term) bool {
	u, _ := p.find(term)
	return u.claimed()
}

// summarises reports whether a term is in the skill's name or its description's first sentence.
func (p *Profile) summarises(term words.Term) bool {
	u, _ := p.find(term)
	return u.places&(inName|inSummary) != 0
}

// likenessTo returns how alike a skill and each skill are, from 0 to 1: half
// by their descriptions, and half by how much of each name the other claims.
// It needs the library to be locked.
func (l *Library) likenessTo(skill int) []float64 {
	own := l.profiles[skill]
	products := make([]float64, len(l.profiles))
	for _, u := range own.terms {
		if !u.claimed() {
			continue
		}
		known := l.lookUp(u.term)
		for _, h := range known.holders {
			products[h.skill] += known.weight * emphasis(u.description, u.places) * emphasis(h.description, h.places)
		}
	}
	for other, product := range products {
		if product == 0 {
			continue
		}
		names := (l.nameShareIn(skill, other) + l.nameShareIn(other, skill)) / 2
		products[other] = rounded((product/(l.length(skill)*l.length(other)) + names) / 2)
	}
	return products
}

// emphasis is how much a skill stresses a term, and 0 if it doesn't claim it.
func emphasis(inDescription uint16, places place) float64 {
	times := int(inDescription)
	if places&inName != 0 {
		times += 2
	}
	return logOfOnePlus[min(times, maxMentions)]
}

// length is that of a skill's claims, as a vector.
func (l *Library) length(skill int) float64 {
	if l.lengths == nil {
		l.lengths = make([]float64, len(l.profiles))
	}
	if l.lengths[skill] == 0 {
		var sum float64
		for _, u := range l.profiles[skill].terms {
			if stress := emphasis(u.description, u.places); stress > 0 {
				sum += l.lookUp(u.term).weight * stress * stress
			}
		}
		l.lengths[skill] = math.Sqrt(sum)
	}
	return l.lengths[skill]
}

// nameShareIn returns how much of one skill's name the other claims.
func (l *Library) nameShareIn(named, other int) float64 {
	var held float64
	for _, term := range l.profiles[named].name {
		if l.profiles[other].claims(term) {
			held += l.lookUp(term).weight
		}
	}
	if held == 0 {
		return 0
	}
	return held / l.weightOfName(named)
}
