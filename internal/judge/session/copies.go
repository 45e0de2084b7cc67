package session

import (
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/lineage"
)

// This file keeps out of a session the records that count elsewhere. Only
// whoever has read all the files can tell which those are, by package lineage.
// What was folded can't be taken out again, so the thread is then read anew.

// admits adds a record to its thread's trail, and reports whether it counts here.
func (r *Recorder) admits(record *agent.Record) bool {
	// What a parent relays of a subagent stands in until the subagent's own file is read.
	known := r.state.Transcript[record.Thread]
	if known != nil && known.Relayed && !record.Relayed && !r.FromHookLog {
		r.leaveThread()
		delete(r.state.Transcript, record.Thread)
	}
	superseded := record.Relayed && known != nil && !known.Relayed

	mark, marked := lineage.MarkOf(record.ID.Raw(), record.Time)
	if !marked || !record.ID.IsString() || record.ID.Is("") {
		r.trail = nil
		return !superseded
	}
	r.trail = r.trailOf(record)
	r.trail.Marks = append(r.trail.Marks, mark)
	r.trail.Add(lineage.Origin{Forked: record.Forked, FirstHand: !record.Relayed})
	r.markedAt = record.Time
	return !superseded && !r.state.Copied[record.Thread].Holds(mark)
}

func (r *Recorder) trailOf(record *agent.Record) *lineage.Trail {
	if r.trail != nil && r.trail.Thread == record.Thread && r.trail.Session == record.Session {
		return r.trail
	}
	key := [2]string{record.Session, record.Thread}
	if r.trailsByThread[key] == nil {
		if r.trailsByThread == nil {
			r.trailsByThread = map[[2]string]*lineage.Trail{}
		}
		r.trailsByThread[key] = &lineage.Trail{Agent: r.Agent.Name, Session: record.Session, Thread: record.Thread}
		r.Trails = append(r.Trails, r.trailsByThread[key])
	}
	return r.trailsByThread[key]
}

// disown gives up the current thread's claim to its records so far.
func (r *Recorder) disown() {
	if r.trail != nil {
		r.trail.Add(lineage.Origin{Disowned: r.markedAt})
	}
}

// leaveThread drops all actions until the next record.
func (r *Recorder) leaveThread() {
	r.findNamed()
	r.thread = nil
}

// SetCopied says which part of a thread counts elsewhere. If that is news, it
// empties the thread and returns true. The thread's files must then be read from
// their start, and KeepObserved be called.
func (s *State) SetCopied(threadID string, copied lineage.Spans) bool {
	if slices.Equal(s.Copied[threadID], copied) {
		return false
	}
	put(&s.Copied, threadID, copied)
	if len(copied) == 0 {
		delete(s.Copied, threadID)
	}
	if t := s.Transcript[threadID]; t != nil {
		put(&s.emptied, threadID, t)
		delete(s.Transcript, threadID)
	}
	return true
}

// KeepObserved gives the threads that were read anew what their first reading
// saw of the skills, which may have changed or gone since.
func (s *State) KeepObserved(world *World) {
	for id, before := range s.emptied {
		t := s.Transcript[id]
		if t == nil {
			continue
		}
		for key, l := range t.Loads {
			if first := before.Loads[key]; first != nil && first.Copy != nil && l.Copy != nil {
				l.Copy = first.Copy
			}
		}
		for key, first := range before.Touches {
			if again := t.Touches[key]; again != nil {
				first.moment = again.moment
				first.Change = again.Change
			} else if s.Copied[id].MayHold(first.At) {
				continue
			}
			put(&t.Touches, key, first)
		}
		s.keepAsks(t, before.Asks, s.Copied[id], world)
	}
	s.emptied = nil
}

// keepAsks puts back the asks that can't be worked out again, since their skills have gone.
func (s *State) keepAsks(t *thread, before []ask, copied lineage.Spans, world *World) {
	for _, first := range before {
		if first.wantsGoneSkill(s.Inventory, world) && !copied.MayHold(first.At) {
			t.Asks = slices.DeleteFunc(t.Asks, func(a ask) bool { return a.At.Equal(first.At) })
			t.Asks = append(t.Asks, first)
			slices.SortStableFunc(t.Asks, func(a, b ask) int { return a.At.Compare(b.At) })
		}
	}
}
