package similar

import (
	_ "embed"
	"math"
	"slices"
	"strings"
)

//go:embed jobs.txt
var jobLines string

const (
	// phraseSlack is how many other words may stand among those of a phrase.
	phraseSlack = 1
	// A job weighs 1 where the description names it once, and this much more in the name and the first sentence.
	jobInName    = 2
	jobInSummary = 1
	// unlistedJobs stands for what else a skill may do, so that one word in passing doesn't settle its job.
	unlistedJobs = 3
)

// jobList is the jobs that skills commonly do. A job is a position in it.
type jobList struct {
	names []string
	// terms holds the words of all of each job's phrases.
	terms [][]int
	// phrases are filed under their first term.
	phrases map[int][]phrase
}

// phrase is one way to name a job.
type phrase struct {
	job   int
	terms []int
}

func newJobList(vocab *vocabulary) *jobList {
	list := &jobList{phrases: map[int][]phrase{}}
	for line := range strings.Lines(jobLines) {
		name, phrases, found := strings.Cut(line, ": ")
		if !found || strings.HasPrefix(line, "#") {
			continue
		}
		var all []int
		for text := range strings.SplitSeq(phrases, ",") {
			terms := vocab.terms(splitAboutSkills(text), map[int]string{})
			list.phrases[terms[0]] = append(list.phrases[terms[0]], phrase{len(list.names), terms})
			all = append(all, terms...)
		}
		list.names = append(list.names, name)
		list.terms = append(list.terms, all)
	}
	return list
}

// weigh returns how much a skill is for each job. The surer that is, the nearer its length is to one.
func (l *jobList) weigh(w wording) (jobs vector) {
	inName, inSummary, inClaims := l.count(w.name), l.count(w.summary), l.count(w.claims)
	for job := range l.names {
		value := jobInName*min(1, inName[job]) + jobInSummary*min(1, inSummary[job]) + math.Sqrt(inClaims[job])
		if value > 0 {
			jobs = append(jobs, weight{job, value})
		}
	}
	length := math.Sqrt(jobs.cosine(jobs) + unlistedJobs)
	for i := range jobs {
		jobs[i].value /= length
	}
	return jobs
}

// count returns how many of each job's phrases text holds.
func (l *jobList) count(text []int) []float64 {
	counts := make([]float64, len(l.names))
	for _, term := range slices.Compact(slices.Sorted(slices.Values(text))) {
		for _, p := range l.phrases[term] {
			if p.isIn(text) {
				counts[p.job]++
			}
		}
	}
	return counts
}

// isIn reports whether the phrase's terms stand close together in text, in any order.
func (p phrase) isIn(text []int) bool {
	for at := range text {
		near := text[at:min(len(text), at+len(p.terms)+phraseSlack)]
		if !slices.ContainsFunc(p.terms, func(term int) bool { return !slices.Contains(near, term) }) {
			return true
		}
	}
	return false
}

// covered returns how much of a's subject is in b's text, or only names a job
// of both. The rest narrows the job, as "django" does in django-security.
func (l *jobList) covered(a, b *profile) (share float64) {
	shared := a.jobs.sharedWith(b.jobs)
	for _, w := range a.name {
		if slices.ContainsFunc(shared, func(job int) bool { return slices.Contains(l.terms[job], w.term) }) {
			share += w.value * w.value
		} else {
			share += vector{w}.shareIn(b.text)
		}
	}
	return max(share, a.gloss.shareIn(b.text))
}
