package similar

import (
	"math"
	"slices"
)

// What each piece of evidence adds to the log-odds that two skills do one job.
// docs/doctor.md says how they were chosen.
const (
	baseOdds       = -7.2
	textWorth      = 6.1
	subjectWorth   = 2.0
	mutualWorth    = 1.0
	crowdWorth     = -4.2
	sameJobWorth   = 3.8
	otherJobsWorth = -2.3
	strangersWorth = 0.3
	siblingsWorth  = -0.7
	seriesWorth    = -1.8
	bodiesWorth    = 13.0
	requestsWorth  = 0.7

	// Bodies count from the likeness that any two have, up to where more says nothing new.
	chanceLikeness = 0.02
	fullLikeness   = 0.5
)

// evidence is what speaks for and against one pair.
type evidence struct {
	// text is the cosine of the widened texts, and bodies that of the bodies.
	text, bodies float64
	// subject is how much of one's subject the other covers, and mutual how much the reverse holds too.
	// They are low for one template filled in twice, as for Word and for Excel.
	subject, mutual float64
	// sameJob is how surely both name one common job, for the same technologies, and otherJobs how surely different ones.
	sameJob, otherJobs float64
	// crowd is how close other skills are to these two. Among many look-alikes, likeness says less.
	crowd    float64
	requests int
	relation relation
	// inSeries is set for siblings whose names share a word, as ios-test and ios-release do. They divide one field.
	inSeries bool
}

// relation is what the authors of two skills knew of each other's.
type relation uint8

const (
	unknown relation = iota
	// strangers came from different collections, and siblings from one.
	strangers
	siblings
	// partners are skills of which one calls the other, or sends the reader to it.
	partners
	// twins are one skill in two folders.
	twins
)

func compare(a, b *profile, jobs *jobList) evidence {
	ofA, ofB := jobs.covered(a, b), jobs.covered(b, a)
	found := evidence{
		text:      a.widened.cosine(b.widened),
		bodies:    a.body.cosine(b.body),
		subject:   max(ofA, ofB),
		mutual:    min(ofA, ofB),
		otherJobs: a.jobs.length()*b.jobs.length() - a.jobs.cosine(b.jobs),
		crowd:     (a.crowd + b.crowd) / 2,
		requests:  countCommon(a.requests, b.requests),
		relation:  relationOf(a, b),
	}
	if !a.isNarrowerThan(b) && !b.isNarrowerThan(a) {
		found.sameJob = a.jobs.overlap(b.jobs)
	}
	found.inSeries = found.relation == siblings && a.name.cosine(b.name) > 0
	return found
}

func relationOf(a, b *profile) relation {
	hasOrigin := len(a.origins)+len(b.origins) > 0
	areStrangers := hasOrigin && countCommon(a.origins, b.origins) == 0
	switch {
	case a.content != "" && a.content == b.content:
		return twins
	case areStrangers:
		// In another collection, "/review" means that collection's own skill.
		return strangers
	case a.onlyCalls(b) || b.onlyCalls(a):
		return partners
	case a.hasSubjectOf(b):
		// A second take on a name, such as checkpoint-2, is no division of labour.
		return unknown
	case a.mentions[b.handle] || b.mentions[a.handle]:
		return partners
	case hasOrigin:
		return siblings
	}
	return unknown
}

func (p *profile) onlyCalls(other *profile) bool { return len(p.body) == 0 && p.mentions[other.handle] }

func (p *profile) hasSubjectOf(other *profile) bool {
	return len(p.name) > 0 && slices.EqualFunc(p.name, other.name, func(a, b weight) bool { return a.term == b.term })
}

func (e evidence) score() float64 {
	odds := baseOdds + textWorth*e.text + subjectWorth*e.subject + mutualWorth*e.mutual + crowdWorth*e.crowd
	odds += sameJobWorth*e.sameJob + otherJobsWorth*e.otherJobs
	odds += requestsWorth * math.Log1p(float64(e.requests))
	if e.inSeries {
		odds += seriesWorth
	}
	bodies := bodiesWorth * max(0, min(e.bodies, fullLikeness)-chanceLikeness)
	switch e.relation {
	case twins:
		return 1
	case partners:
		return 0
	case siblings:
		// One author's bodies are alike whatever their jobs.
		odds += siblingsWorth
	case strangers:
		odds += strangersWorth + bodies
	case unknown:
		odds += bodies
	}
	return 1 / (1 + math.Exp(-odds))
}

func countCommon(a, b map[string]bool) (count int) {
	for key := range a {
		if b[key] {
			count++
		}
	}
	return count
}
