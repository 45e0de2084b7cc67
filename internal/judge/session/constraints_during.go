package session

import (
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/schema"
)

// This file folds and judges the constraints that hold only while a skill runs.
// A subagent's file may be read before its parent's, and which copy a load
// reached is known only at the end. So folding notes when things happened, and
// the judgement lays them over the skill's runs.

// course is the order of a thread's prompts, loads and matches. It is kept only
// under a policy that has such a constraint.
//
// It goes by time and not by moment, as an ask does. Whatever is read a second
// time keeps its first place.
type course struct {
	// Prompts is sorted by time.
	Prompts []promptMark `json:"prompts,omitempty"`
	// Loads numbers, from 1 and by id, the loads and the calls that reach a skill's files.
	Loads map[string]int `json:"loads,omitempty"`
	// Deeds are keyed by their call's id.
	Deeds map[string][]deed `json:"deeds,omitempty"`
}

// promptMark is a prompt that the person typed.
type promptMark struct {
	At time.Time `json:"at"`
	// AfterReply is set where the turn before had ended in a reply.
	AfterReply bool `json:"after_reply,omitempty"`
}

// place says when a call or a reply came.
type place struct {
	At time.Time `json:"at"`
	// Loads is how many of the course's loads came before, which orders records of one time.
	Loads int `json:"loads,omitempty"`
}

// deed is a call or a reply that matched a clause or, if Doubtful, may have.
type deed struct {
	place
	Clause   clause `json:"clause"`
	Doubtful bool   `json:"doubtful,omitempty"`
}

func (r *Recorder) keepsCourse() bool {
	return slices.ContainsFunc(r.policy.Contests, func(contest policy.Contest) bool {
		return slices.ContainsFunc(contest.Constraints, func(c policy.Constraint) bool { return c.DuringSkill })
	})
}

// promptEcho is how far apart two hooks may tell of one prompt, as they do of a typed skill.
const promptEcho = time.Second

// markPrompt must come before the prompt's own step.
func (r *Recorder) markPrompt() {
	if !r.keepsCourse() {
		return
	}
	c := &r.thread.Matches.Conduct
	i, known := c.Course.promptAt(r.thread.Now)
	isDatedHook := r.FromHookLog && len(r.thread.Turns) == 0
	isEcho := isDatedHook && i > 0 && r.thread.Now.Sub(c.Course.Prompts[i-1].At) <= promptEcho
	if !known && !isEcho {
		c.Course.Prompts = slices.Insert(c.Course.Prompts, i, promptMark{At: r.thread.Now, AfterReply: c.Replied})
	}
}

// promptAt returns the index of the first prompt that is not before a time, and whether it is at that time.
func (c *course) promptAt(at time.Time) (int, bool) {
	return slices.BinarySearchFunc(c.Prompts, at, func(p promptMark, at time.Time) int { return p.At.Compare(at) })
}

func (r *Recorder) markLoad(id string) {
	c := &r.thread.Matches.Conduct.Course
	if c.Loads[id] == 0 && r.keepsCourse() {
		put(&c.Loads, id, len(c.Loads)+1)
	}
}

// placeFor returns the current record's place, for a clause that needs one.
func (t *thread) placeFor(c clause) place {
	if !c.DuringSkill {
		return place{}
	}
	return place{At: t.Now, Loads: len(t.Matches.Conduct.Course.Loads)}
}

func (c *course) add(id string, done deed) {
	isRepeat := func(kept deed) bool { return kept.Clause == done.Clause && kept.Doubtful == done.Doubtful }
	if !slices.ContainsFunc(c.Deeds[id], isRepeat) {
		put(&c.Deeds, id, append(c.Deeds[id], done))
	}
}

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
	for _, e := range j.events {
		if !e.isChoice() || e.Part != schema.PartInstructions || e.turnAt.IsZero() || c.roleOf(&e.Copy) == outsider {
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

// signsDuring returns what a thread did about a clause within the runs.
func (t *thread) signsDuring(runs []skillRun, c clause) (found signs) {
	for _, deeds := range t.Matches.Conduct.Course.Deeds {
		for _, d := range deeds {
			if d.Clause != c {
				continue
			}
			for i := range runs {
				may, surely := runs[i].holds(t, d)
				found.add(signs{matched: surely && !d.Doubtful, doubted: may})
			}
		}
	}
	return found
}
