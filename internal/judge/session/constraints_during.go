package session

import (
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/judge/policy"
)

// This file folds the constraints that hold only while a skill runs.
// A subagent's file may be read before its parent's, and which copy a load
// reached is known only at the end. So folding notes when things happened, and
// checks_during.go lays them over the skill's runs.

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
