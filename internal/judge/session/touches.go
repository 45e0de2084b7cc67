package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// addTouch records what one access of a finished call did to a skill.
func (r *Recorder) addTouch(result agent.Result, c call, outcome shell.Outcome, hit skills.Hit) {
	r.findNamed()
	if isChange(outcome.Op) && outcome.Failed {
		return
	}

	// Say which part of the skill was reached, and whether that failed.
	t := touch{moment: c.moment, Via: viaOf(c.Op)}
	switch {
	case isChange(outcome.Op):
		t.Change = r.changeOf(c, outcome.Op, hit)
	case outcome.Op == shell.Run:
		t.Part = schema.PartScript
	case hit.IsInstructions():
		t.Part = schema.PartInstructions
	default:
		t.Part = schema.PartResource
	}
	if result.Status == agent.Denied {
		t.Why = schema.WhyDenied
	} else if outcome.Failed {
		t.Why = schema.WhyError
	}
	t.Incidental = outcome.Found && !slices.Contains(c.Aimed, idOf(&hit.Copy))

	// A call counts once for each part of a copy, however many files it reached.
	id := strings.Join([]string{result.ID, cmp.Or(hit.Copy.Dir, hit.Copy.Name), string(t.Part), string(t.Why)}, "\x00")
	if earlier := r.thread.Touches[id]; earlier != nil {
		if earlier.Change == schema.ChangeEdited {
			earlier.Change = t.Change // one call may write a resource, then create the skill
		}
		earlier.Incidental = t.Incidental
		earlier.noteFile(hit, c.At)
		return
	}
	t.Copy = r.asOf(hit.Copy, c.At)
	t.noteFile(hit, c.At)
	put(&r.thread.Touches, id, &t)
	r.standouts().addTouch(&t)
}

// changeOf may call a write a creation more than once. Judge keeps the first.
func (r *Recorder) changeOf(c call, op shell.Op, hit skills.Hit) schema.Change {
	switch {
	case !hit.IsInstructions() || c.Op == agent.Edit:
		return schema.ChangeEdited
	case op == shell.Delete:
		return schema.ChangeDeleted
	case r.isNew(&hit.Copy):
		return schema.ChangeCreated
	}
	return schema.ChangeEdited
}

// isNew reports whether neither the disk nor the inventory shows a copy from
// before the thread's start.
func (r *Recorder) isNew(c *skills.Copy) bool {
	started := r.thread.Started
	if seen := r.state.Inventory.At(c.Dir); seen != nil {
		return c.AbsentUntil(started) && seen.AbsentUntil(started)
	}
	return c.Real == "" || c.AbsentUntil(started)
}

// noteFile adds one of the files that a call read or ran. Only files that are
// on the disk count, since any other path is free text from a command.
func (t *touch) noteFile(hit skills.Hit, at time.Time) {
	file := hit.File
	if file.Rel == "" {
		return
	}
	switch {
	case t.Part == schema.PartScript && t.File == "":
		t.File = file.Rel
		if !file.Modified.After(at) && !hit.Copy.Linked.After(at) {
			t.FileVersion = file.Version
		}
	case t.Part == schema.PartResource && t.Why == "" && t.Read[file.Rel] == 0:
		put(&t.Read, file.Rel, file.Size)
	}
}

// callOf returns the call's id from the key of a touch or a load.
func callOf(key string) string {
	id, _, _ := strings.Cut(key, "\x00")
	return id
}

// asOf gives a copy the version that it had at t: today's if the folder hasn't
// changed since, else the one in the session's inventory if that was already in
// place and the session hadn't written to it, else none.
func (r *Recorder) asOf(c skills.Copy, t time.Time) skills.Copy {
	c = c.AsOf(t)
	if c.Version != "" || c.Unversioned != "" {
		return r.state.Inventory.Comparable(c)
	}
	if r.standouts().wasWritten(&c) {
		return c
	}
	if seen := r.state.Inventory.At(c.Dir); seen != nil && seen.VersionAt(t) != "" {
		c.Version = seen.Version
		c.InstructionsVersion = seen.InstructionsVersion
		c.Real, c.Linked, c.Cost = seen.Real, seen.Linked, seen.Cost
	}
	return c
}

// Rewound implements agent.Sink.
func (r *Recorder) Rewound(callID string) {
	t := r.thread
	if t == nil || slices.Contains(t.Rewound, callID) {
		return
	}
	isUse := t.Loads[callID] != nil
	for id := range t.Touches {
		isUse = isUse || callOf(id) == callID
	}
	if isUse {
		t.Rewound = append(t.Rewound, callID)
	}
}
