// Package similar suggests which skills do the same job, from what they say
// and where they came from. It needs no model and no network.
package similar

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	// minScore is the least score that is suggested; see docs/doctor.md.
	minScore = 0.4
	// perSkill bounds the suggestions: at most this many times the skills.
	perSkill = 2
	// counterpartOdds multiplies the odds of a skill and its counterpart, whose jobs must be leastCommonJob alike.
	counterpartOdds = 3
	leastCommonJob  = 0.2
	// wordsShown is how many shared words explain a suggestion.
	wordsShown = 5
)

// Skill is what is known of one skill. All but its name and description may be empty.
type Skill struct {
	Name, Description string
	// Body is the instructions without their frontmatter.
	Body string
	// Origins stand for the collection that the skill came from. Two skills with
	// one in common are siblings, which their author meant to stand side by side.
	Origins []string
	// Requests stand for the past prompts that it fitted.
	Requests []string
}

// Pair is two skills that may do the same job.
type Pair struct {
	// A and B are positions in the library, and A is the smaller.
	A, B int
	// Score lies between 0 and 1. It ranks, and is not a probability.
	Score float64
	// Words are those that the two share, the most telling first.
	Words []string
	// Requests counts the past prompts that fitted both.
	Requests int
}

// Suggest returns likely rivals, the likeliest first. Pairs for which skip
// returns true are passed over.
func Suggest(library []Skill, skip func(a, b int) bool) []Pair {
	vocab := newVocabulary()
	jobs := newJobList(vocab)
	profiles := profilesOf(library, vocab, jobs)

	// Only neighbours are scored, since a library may hold thousands of skills.
	byText := nearestOf(profiles, func(p *profile) vector { return p.text }, vocab, skip)
	byBody := nearestOf(profiles, func(p *profile) vector { return p.body }, vocab, skip)
	byJob := nearestOf(profiles, func(p *profile) vector { return p.jobs }, vocab, skip)
	widen(profiles, byText, vocab)

	var pairs []Pair
	seen := map[[2]int]bool{}
	for own := range profiles {
		for _, n := range slices.Concat(byText[own], byBody[own], byJob[own]) {
			a, b := min(own, n.skill), max(own, n.skill)
			if seen[[2]int{a, b}] {
				continue
			}
			seen[[2]int{a, b}] = true
			found := compare(profiles[a], profiles[b], jobs)
			pairs = append(pairs, Pair{A: a, B: b, Score: found.score(), Requests: found.requests})
		}
	}

	raiseCounterparts(pairs, profiles)
	pairs = slices.DeleteFunc(pairs, func(p Pair) bool { return p.Score < minScore })
	slices.SortFunc(pairs, likeliestFirst)
	pairs = withoutBystanders(pairs, profiles)
	pairs = pairs[:min(len(pairs), perSkill*len(library))]
	for i, p := range pairs {
		pairs[i].Words = sharedWords(profiles[p.A], profiles[p.B], jobs)
	}
	return pairs
}

func likeliestFirst(x, y Pair) int { return cmp.Or(cmp.Compare(y.Score, x.Score), x.A-y.A, x.B-y.B) }

// raiseCounterparts raises each skill's best match in each other collection, if they
// have a common job. Collections tend to have one skill for each job.
func raiseCounterparts(pairs []Pair, profiles []*profile) {
	type match struct {
		skill      int
		collection string
	}
	collections := make([]string, len(profiles))
	for i, p := range profiles {
		collections[i] = strings.Join(slices.Sorted(maps.Keys(p.origins)), "\n")
	}

	slices.SortFunc(pairs, likeliestFirst)
	matched := map[match]bool{}
	for i, p := range pairs {
		a, b := profiles[p.A], profiles[p.B]
		if relationOf(a, b) != strangers {
			continue
		}
		ofA, ofB := match{p.A, collections[p.B]}, match{p.B, collections[p.A]}
		if (!matched[ofA] || !matched[ofB]) && a.jobs.cosine(b.jobs) >= leastCommonJob {
			pairs[i].Score = counterpartOdds * p.Score / (counterpartOdds*p.Score + 1 - p.Score)
		}
		matched[ofA], matched[ofB] = true, true
	}
}

// withoutBystanders drops the pairs that are alike only by way of a third skill.
// One that serves another, as "settings for /deploy" does, speaks of that one's job without doing it.
func withoutBystanders(pairs []Pair, profiles []*profile) []Pair {
	rivals := make([][]*profile, len(profiles))
	for _, p := range pairs {
		rivals[p.A] = append(rivals[p.A], profiles[p.B])
		rivals[p.B] = append(rivals[p.B], profiles[p.A])
	}
	standsBy := func(skill, of int) bool {
		own := profiles[skill]
		return slices.ContainsFunc(rivals[of], func(other *profile) bool {
			return relationOf(own, other) == partners && own.serves[other.handle] && !other.serves[own.handle]
		})
	}
	return slices.DeleteFunc(pairs, func(p Pair) bool { return standsBy(p.A, p.B) || standsBy(p.B, p.A) })
}

// sharedWords returns the words that make two skills most alike, as a spells them.
// Where their texts share none, the name of their common job comes first.
func sharedWords(a, b *profile, jobs *jobList) (found []string) {
	inTexts, common := a.text.sharedWith(b.text), a.jobs.sharedWith(b.jobs)
	if len(inTexts) == 0 && len(common) > 0 {
		found = append(found, jobs.names[common[0]])
	}
	for _, term := range slices.Concat(inTexts, a.body.sharedWith(b.body)) {
		word := a.spellings[term]
		if len(found) < wordsShown && !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	return found
}
