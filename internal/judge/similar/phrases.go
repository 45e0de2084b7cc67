package similar

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/judge/words"
)

//go:embed jobs.txt
var jobLines string

// phraseSlack is how many other words may stand among those of a phrase.
const phraseSlack = 1

// jobList is the jobs that skills commonly do. A job is a position in it.
type jobList struct {
	names []string
	// terms holds the words of all of each job's phrases.
	terms [][]int
	// phrases are filed under their first term.
	phrases map[words.Term][]phrase
}

// phrase is one way to name a job.
type phrase struct {
	job   int
	words []words.Word
	// isLiteral is set where another form or order means something else, as "system design" beside "design system".
	isLiteral bool
	// isForNames is set for a thing that many skills speak of and few make, such as a spec. It counts only in a name.
	isForNames bool
}

func newJobList(vocab *vocabulary) *jobList {
	list := &jobList{phrases: map[words.Term][]phrase{}}
	for line := range strings.Lines(jobLines) {
		name, phrases, found := strings.Cut(strings.TrimSpace(line), ": ")
		if !found || strings.HasPrefix(line, "#") {
			continue
		}
		var all []int
		for text := range strings.SplitSeq(phrases, ",") {
			split := splitAboutSkills(text)
			p := phrase{job: len(list.names), words: split, isLiteral: strings.ContainsAny(text, `"(`), isForNames: strings.Contains(text, "(")}
			list.phrases[split[0].Term] = append(list.phrases[split[0].Term], p)
			all = append(all, vocab.terms(split, map[int]string{})...)
		}
		list.names = append(list.names, name)
		list.terms = append(list.terms, all)
	}
	return list
}

// namedIn returns the jobs that one clause names. A phrase that lies within a
// longer one doesn't count: "code review feedback" is no code review.
func (l *jobList) namedIn(clause []words.Word, isName bool) (jobs []int) {
	type place struct {
		job int
		at  []int
	}
	var places []place
	for first, word := range clause {
		for _, p := range l.phrases[word.Term] {
			if at := p.around(clause, first); at != nil && (isName || !p.isForNames) {
				places = append(places, place{p.job, at})
			}
		}
	}
	for _, inner := range places {
		holdsIt := func(outer place) bool {
			isOutside := func(at int) bool { return !slices.Contains(outer.at, at) }
			return len(outer.at) > len(inner.at) && !slices.ContainsFunc(inner.at, isOutside)
		}
		if !slices.ContainsFunc(places, holdsIt) && !slices.Contains(jobs, inner.job) {
			jobs = append(jobs, inner.job)
		}
	}
	return jobs
}

// around returns where the phrase's words stand if its first is at first, or nil if it doesn't fit there.
func (p phrase) around(clause []words.Word, first int) (at []int) {
	if p.isLiteral {
		for i, word := range p.words {
			if first+i == len(clause) || clause[first+i].Text != word.Text {
				return nil
			}
			at = append(at, first+i)
		}
		return at
	}
	width := len(p.words) + phraseSlack
	for start := max(0, first-width+1); start <= first; start++ {
		near := clause[start:min(len(clause), start+width)]
		at = []int{first}
		for _, word := range p.words[1:] {
			if i := slices.IndexFunc(near, func(w words.Word) bool { return w.Term == word.Term }); i >= 0 {
				at = append(at, start+i)
			}
		}
		if len(at) == len(p.words) {
			return at
		}
	}
	return nil
}
