package session

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// This file spares a long session its judgement after records that only move
// its end and its tokens, as most do.

// outline is the little of a judgement that is needed to carry it forward.
type outline struct {
	// report has no row but the session's own.
	report Report
	policy policy.Versions
	// turn is nil where there are no checks, since only they depend on it.
	turn map[string]bool
}

// Judge is State.Judge, but its Report is Abridged where no other row can have
// changed since the last call.
func (m *Memo) Judge(s *State, world *World) (Report, bool) {
	if m.stillHolds(s, world) {
		report := m.outline.report.abridged()
		threads, _ := s.threads()
		total(&report.Sessions[0], threads)
		return report, true
	}
	report, judged := s.Judge(world)
	m.outline = nil
	if judged && s.HasActions() {
		m.outline = &outline{report: report.abridged(), policy: s.policyIn(world).Layers.Versions()}
		if len(report.Checks) > 0 {
			m.outline.turn = s.turnState()
		}
	}
	return report, judged
}

// abridged shares nothing with r, since a report is reduced in place.
func (r *Report) abridged() Report {
	row := r.Sessions[0]
	row.Bare = slices.Clone(row.Bare)
	row.Unlisted = slices.Clone(row.Unlisted)
	short := *r
	short.Rows = schema.Rows{Sessions: []schema.Session{row}}
	short.Abridged = true
	return short
}

// stillHolds reports whether all that a judgement rests on is as it was.
func (m *Memo) stillHolds(s *State, world *World) bool {
	last := m.outline
	if last == nil || s.policyIn(world).Layers.Versions() != last.policy || !bytes.Equal(s.frame(), m.frame) {
		return false
	}

	// The end decides which copies were installed, and the turn's state whether a must is broken.
	threads, _ := s.threads()
	ended, endedBefore := endOf(threads), last.report.Sessions[0].EndedAt
	cameSince := func(c skills.Copy) bool { return c.AbsentUntil(ended) != c.AbsentUntil(endedBefore) }
	if slices.ContainsFunc(s.Inventory.Copies, cameSince) || last.turn != nil && !maps.Equal(last.turn, s.turnState()) {
		return false
	}
	return maps.EqualFunc(m.transcript, s.Transcript, (*threadMemo).judgesAs) &&
		maps.EqualFunc(m.hookLog, s.HookLog, (*threadMemo).judgesAs)
}

// judgesAs reports whether t differs from m in nothing but its pace.
func (m *threadMemo) judgesAs(t *thread) bool {
	return len(m.asks) == len(t.Asks) && m.keptAsks(t) == len(t.Asks) && bytes.Equal(m.bearing, t.bearing()) &&
		maps.EqualFunc(m.loads, t.Loads, (*load).equals) && maps.EqualFunc(m.touches, t.Touches, (*touch).equals)
}

// bearing returns the thread's head without its pace: the fields that only
// folding reads, and those that total and stillHolds look at themselves. So a
// new field has the session judged whenever it changes.
func (t *thread) bearing() []byte {
	head := t.head()
	head.Ended, head.Now, head.Matches.ReplyAt = time.Time{}, time.Time{}, time.Time{}
	head.Sequence = 0
	head.Cwd = ""
	head.Tokens = tokens{}
	head.Waiting, head.Misfits = nil, nil
	conduct := &head.Matches.Conduct
	conduct.Attempts = nil
	conduct.Replied, conduct.SteppedAt = false, time.Time{}
	return encode(head)
}

// turnState says, by thread, whether it keeps the session's turn from having finished.
func (s *State) turnState() map[string]bool {
	threads, _ := s.threads()
	lead := leadOf(threads)
	top := &lead.Matches.Conduct
	working := make(map[string]bool, len(threads))
	for id, t := range threads {
		working[id] = !top.Replied || t.Matches.Conduct.SteppedAt.After(top.SteppedAt)
	}
	return working
}

// total gives a session's row its end and its tokens.
func total(row *schema.Session, threads map[string]*thread) {
	row.EndedAt = endOf(threads)
	row.InputTokens, row.CachedTokens, row.OutputTokens = 0, 0, 0
	for _, t := range threads {
		row.InputTokens += t.Tokens.Total.Input
		row.CachedTokens += t.Tokens.Total.Cached
		row.OutputTokens += t.Tokens.Total.Output
	}
}
