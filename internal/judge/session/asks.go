package session

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// This file folds what prompts ask for, and what stays in the model's context.
// requests.go judges it.

// ask is a typed prompt that fits some skills. It holds none of the prompt's words.
//
// It is placed by time and not by moment, because a policy's change has it read
// again, long after the calls around it.
type ask struct {
	At time.Time `json:"at"`
	// Until is when the next prompt was typed.
	Until time.Time `json:"until,omitzero"`
	// Answered is set once the model has done anything about it.
	Answered bool `json:"answered,omitempty"`
	// Wants has the best fit first.
	Wants []want `json:"wants"`
	// Related holds, sorted, the skills that the model would not be wrong to choose.
	Related []string `json:"related,omitempty"`
}

// want is a skill that a prompt asks for, or may.
type want struct {
	Skill string `json:"skill"`
	// Sure is set where the prompt alone makes it a request. Otherwise it is one
	// only if the model then chose the skill, or one with its job.
	Sure bool `json:"sure,omitempty"`
	// SameJob holds the skills that would do what was asked of this one.
	SameJob []string `json:"same_job,omitempty"`

	// copy is set only while it is being worked on.
	copy *skills.Copy
}

// These bound the state that one prompt adds.
const (
	maxWants   = 8
	maxRelated = 24
)

// idOf names a copy within an ask.
func idOf(c *skills.Copy) string { return cmp.Or(c.Dir, c.Name) }

const highestStanding = 2

// standingOf ranks a scope by whose word it is: the organisation's, the repository's, or anyone else's.
func standingOf(c *skills.Copy) int {
	switch {
	case c.Scope == schema.ScopeManaged:
		return highestStanding
	case c.InRepository():
		return 1
	}
	return 0
}

// appendWants fills an empty list with the skills that the prompt asks for, or may.
func (r *Reading) appendWants(wants []want) []want {
	for _, fit := range r.Fits {
		if len(wants) == maxWants || fit.Grade < intent.Plausible || !r.menu.items[fit.Skill].isRequestable() {
			continue
		}
		if r.match.Named && fit.Grade < intent.Asked {
			continue // the person has chosen
		}
		w := want{Skill: idOf(fit.Copy), Sure: fit.Grade == intent.Asked, copy: fit.Copy}
		if !r.match.Named {
			w.SameJob = r.menu.idsOf(r.match.SameJob(fit.Skill))
		}
		wants = append(wants, w)
	}
	return wants
}

// notePrompt reports whether the current record is the thread's first prompt.
func (t *thread) notePrompt() (isFirst bool) {
	if t.FirstPrompt.IsZero() || t.Now.Before(t.FirstPrompt) {
		t.FirstPrompt = t.Now
	}
	return t.Now.Equal(t.FirstPrompt)
}

// noteAsk ends the turn before, and keeps what this prompt asks for.
func (r *Recorder) noteAsk(reading *Reading) {
	t := r.thread
	current := r.standouts().asksBeyond(t.Asks, t.Now)
	for i := range current {
		if a := &current[i]; a.At.Before(t.Now) && a.covers(t.Now) {
			a.Until = t.Now
		}
	}
	wants := reading.appendWants(make([]want, 0, maxWants))
	if len(wants) == 0 {
		return
	}
	a := ask{At: t.Now, Wants: make([]want, len(wants))}
	for i, w := range wants {
		a.Wants[i] = want{Skill: w.Skill, Sure: w.Sure, SameJob: w.SameJob}
	}
	related := make([]int, 0, maxRelated)
	for _, fit := range reading.Fits[:min(len(reading.Fits), maxRelated)] {
		related = append(related, fit.Skill)
	}
	a.Related = reading.menu.sortedIDsOf(related)

	// The same prompt reads otherwise once one of its skills has gone. The first reading holds.
	isRepeat := func(kept ask) bool {
		return kept.At.Equal(a.At) && (reflect.DeepEqual(kept.Wants, a.Wants) || slices.ContainsFunc(kept.Wants, reading.menu.lacks))
	}
	if !slices.ContainsFunc(current, isRepeat) {
		t.Asks = append(t.Asks, a)
	}
}

// claimLoads gives the current prompt the typed skills that were recorded ahead of it.
func (r *Recorder) claimLoads() {
	now := r.thread.Now
	for _, l := range r.standouts().ahead {
		if !now.Before(l.At) && (l.Prompted.IsZero() || now.Before(l.Prompted)) {
			l.Prompted = now
		}
	}
}

func (m *Menu) lacks(w want) bool {
	return !slices.ContainsFunc(m.items, func(item menuItem) bool { return item.copy != nil && idOf(item.copy) == w.Skill })
}

// covers reports whether something that happened at a time was part of the ask's turn.
func (a *ask) covers(at time.Time) bool {
	return !at.Before(a.At) && (a.Until.IsZero() || at.Before(a.Until))
}

// noteAnswer is called whenever the model replies or calls a tool.
func (t *thread) noteAnswer() {
	for i := len(t.Asks) - 1; i >= 0; i-- {
		a := &t.Asks[i]
		if a.covers(t.Now) {
			a.Answered = true
		} else if a.At.Before(t.Now) {
			return
		}
	}
}

// forgetAsks is for a thread that will be read again under another policy. It
// keeps the asks that can't be worked out again, since their skills have gone.
func (r *Recorder) forgetAsks() {
	r.thread.Asks = slices.DeleteFunc(r.thread.Asks, func(a ask) bool { return !a.wantsGoneSkill(r.state.Inventory, r.World) })
	delete(r.standoutsByThread, r.thread)
}

func (a *ask) wantsGoneSkill(inv *skills.Inventory, world *World) bool {
	return slices.ContainsFunc(a.Wants, func(w want) bool {
		c := inv.At(w.Skill)
		return c != nil && world.Skills.Profile(c) == nil
	})
}

// compaction is the history being replaced by a summary.
type compaction struct {
	At time.Time `json:"at"`
	// Restored holds the names of the installed skills that the agent put back.
	Restored []string `json:"restored,omitempty"`
}

// Compacted implements agent.Sink.
func (r *Recorder) Compacted() {
	t := r.thread
	if t == nil || r.threadID != "" {
		return
	}
	i, known := slices.BinarySearchFunc(t.Compactions, t.Now, func(c compaction, at time.Time) int { return c.At.Compare(at) })
	if !known {
		t.Compactions = slices.Insert(t.Compactions, i, compaction{At: t.Now})
	}
}

// Restored implements agent.Sink.
func (r *Recorder) Restored(name string) {
	if r.thread == nil {
		return
	}
	c := r.state.Inventory.Answering(name, anyCopy)
	latest := r.thread.compactionBefore(r.thread.Now)
	if c != nil && latest != nil && !slices.Contains(latest.Restored, c.Name) {
		latest.Restored = append(latest.Restored, c.Name)
	}
}

// compactionBefore returns the latest one that is not after a time, or nil.
func (t *thread) compactionBefore(at time.Time) *compaction {
	for i := len(t.Compactions) - 1; i >= 0; i-- {
		if !t.Compactions[i].At.After(at) {
			return &t.Compactions[i]
		}
	}
	return nil
}
