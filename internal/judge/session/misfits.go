package session

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/shell"
)

// misfit is a warning that waits for its call's result.
type misfit struct {
	Cause string  `json:"cause"`
	Kind  Trouble `json:"kind,omitempty"`
}

// Misfit implements agent.Sink.
func (r *Recorder) Misfit(action agent.Misfit) {
	m := misfit{Cause: action.Cause, Kind: UnreadableRecord}
	if action.OfSkill {
		m.Kind = UnattributedCall
	}
	if action.ID == "" {
		r.Warn(m.Cause, m.Kind)
	} else if r.thread != nil {
		put(&r.thread.Misfits, action.ID, m)
	}
}

// settleMisfit warns of a misfit that succeeded, since the format must then have
// changed. Nothing tells what it did about the constraints.
func (r *Recorder) settleMisfit(result agent.Result) {
	m, waited := r.thread.Misfits[result.ID]
	delete(r.thread.Misfits, result.ID)
	if !waited || !succeeded(result.Status) {
		return
	}
	r.Warn(m.Cause, m.Kind)
	if m.Kind == UnreadableRecord {
		r.watchCall(agent.Call{ID: result.ID}, shell.Analysis{Partial: true})
	}
}
