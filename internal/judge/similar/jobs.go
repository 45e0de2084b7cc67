package similar

import (
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// What it weighs that a skill names a job, in each of its parts.
const (
	jobInName    = 2
	jobInSummary = 1
	jobInOpening = 0.8
	// jobInClaims is for one clause, and grows with the root of their number.
	jobInClaims = 0.7
	// unlistedJobs stands for what else a skill may do, so that one word in passing doesn't settle its job.
	unlistedJobs = 6
)

// weigh returns how much a skill is for each job. The surer that is, the nearer its length is to one.
func (l *jobList) weigh(s statement) (jobs vector) {
	inName := l.namedIn(s.split(s.name), true)
	inSummary := l.count(s.summary, s.split)
	inOpening := l.count(openingOf(s.prose), s.split)
	inClaims := l.count(s.claims, s.split)
	for job := range l.names {
		value := jobInSummary*min(1, inSummary[job]) + jobInOpening*min(1, inOpening[job]) + jobInClaims*math.Sqrt(inClaims[job])
		if slices.Contains(inName, job) {
			value += jobInName
		}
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

// clauseEnd matches punctuation. It also takes out what names no job of this skill's: another
// skill, as in "/deploy", and a file's type, as in ".pdf".
var clauseEnd = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[.!?](\s|$)|[,;:()"“”—|\n]| - |(^|\s)[/.][\w-]+`)
})

// setting matches the rest of a clause that tells of the work around a skill's own, as "before committing" does.
var setting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(before|after|once|until|without|instead of|rather than|never|not|no|you have)\s.*`)
})

// count returns how many of text's clauses name each job.
func (l *jobList) count(text string, split func(string) []words.Word) []float64 {
	counts := make([]float64, len(l.names))
	for _, clause := range clauseEnd().Split(text, -1) {
		for _, job := range l.namedIn(split(setting().ReplaceAllString(clause, "")), false) {
			counts[job]++
		}
	}
	return counts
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
