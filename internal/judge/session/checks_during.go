package session

import (
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/schema"
)

// This file judges the constraints that hold only while a skill runs.

// skillRun is the time from a load of a contest's member to the person's next prompt.
type skillRun struct {
	thread *thread
	from   time.Time
	// load is the load's number in its thread's course, and 0 for one that no call or prompt led to.
	load int
	// next is nil while the run lasts.
	next *promptMark
}

// runsOf returns the runs of a contest's members, in the order of their loads.
func (j *judgement) runsOf(c *contest) (runs []skillRun) {
	top := &j.top.Matches.Conduct.Course
	for _, e := range c.events {
		if !e.isOpening() || e.turnAt.IsZero() {
			continue
		}
		threadID, key, _ := strings.Cut(e.id, "\x00")
		t := j.threads[threadID]
		run := skillRun{thread: t, from: e.turnAt, load: t.Matches.Conduct.Course.Loads[callOf(key)]}

		// A load belongs to a prompt of its own time, and what a hook loads at the start to the first.
		next, isOwn := top.promptAt(e.turnAt)
		if isOwn || next == 0 && e.Via == schema.ViaPreload {
			next++
		}
		if next < len(top.Prompts) {
			run.next = &top.Prompts[next]
		}
		runs = append(runs, run)
	}
	return runs
}

// holds reports whether a thread's deed may lie in the run, and whether it surely does.
func (r *skillRun) holds(t *thread, d deed) (may, surely bool) {
	switch {
	case d.At.Before(r.from) || r.next != nil && !d.At.Before(r.next.At):
		return false, false
	case d.At.After(r.from):
		return true, true
	case t != r.thread:
		return true, false // only time orders two threads
	}
	return d.Loads >= r.load, d.Loads >= r.load
}

// outlasts reports whether the run ends after another.
func (r *skillRun) outlasts(other *skillRun) bool {
	return other.next != nil && (r.next == nil || r.next.At.After(other.next.At))
}

// runIndex finds the few runs that decide whether a deed lies in any.
type runIndex struct {
	// starts is sorted by time.
	starts []runStart
}

// runStart is the runs that start at one time.
type runStart struct {
	at time.Time
	// first holds the one with the earliest load of each thread.
	first map[*thread]*skillRun
	// longest is the one that ends last, of these and all earlier runs.
	longest *skillRun
}

func indexRuns(runs []skillRun) *runIndex {
	runs = slices.Clone(runs)
	slices.SortFunc(runs, func(a, b skillRun) int { return a.from.Compare(b.from) })
	index := new(runIndex)
	var longest *skillRun
	for i := range runs {
		run := &runs[i]
		if i == 0 || run.from.After(runs[i-1].from) {
			index.starts = append(index.starts, runStart{at: run.from, first: map[*thread]*skillRun{}})
		}
		start := &index.starts[len(index.starts)-1]
		if first := start.first[run.thread]; first == nil || run.load < first.load {
			start.first[run.thread] = run
		}
		if longest == nil || run.outlasts(longest) {
			longest = run
		}
		start.longest = longest
	}
	return index
}

// signsOf returns what a thread's deeds show within the runs.
func (index *runIndex) signsOf(t *thread, deeds []deed) (found signs) {
	for _, d := range deeds {
		try := func(run *skillRun) {
			may, surely := run.holds(t, d)
			found.add(signs{matched: surely && !d.Doubtful, doubted: may})
		}
		i, isAtStart := slices.BinarySearchFunc(index.starts, d.At, func(s runStart, at time.Time) int { return s.at.Compare(at) })
		if i > 0 {
			try(index.starts[i-1].longest)
		}
		if isAtStart {
			for _, run := range index.starts[i].first {
				try(run)
			}
		}
	}
	return found
}

// deedsOf returns a thread's deeds by their clause.
func (j *judgement) deedsOf(t *thread) map[clause][]deed {
	if j.deeds[t] != nil {
		return j.deeds[t]
	}
	byClause := map[clause][]deed{}
	for _, deeds := range t.Matches.Conduct.Course.Deeds {
		for _, d := range deeds {
			byClause[d.Clause] = append(byClause[d.Clause], d)
		}
	}
	j.deeds[t] = byClause
	return byClause
}
