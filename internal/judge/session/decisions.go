package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// hooked is what the hook's own log says of a session. It lies outside the
// threads, so it stays whichever of them are judged.
type hooked struct {
	// SnapshotAt is the time of the earliest snapshot. A resumed session has more.
	SnapshotAt time.Time `json:"snapshot_at,omitzero"`
	// Enforced holds the strictest guard of each contest, by lower-case name.
	Enforced map[string]schema.Guard `json:"enforced,omitempty"`
	// Decisions are keyed by the id of the row that they become.
	Decisions map[string]schema.Decision `json:"decisions,omitempty"`

	// late is set where a snapshot replaced the inventory that actions were folded under.
	late bool
}

func (h *hooked) enforce(contest string, guard schema.Guard) {
	contest = strings.ToLower(contest)
	if guard == schema.GuardDeny || guard == schema.GuardWarn && h.Enforced[contest] == "" {
		put(&h.Enforced, contest, guard)
	}
}

// Hooked folds a record of the hook's own log, which must be of r.Agent.
func (r *Recorder) Hooked(record Record) {
	r.Close()
	r.state = r.Open(r.Agent.Name, record.Session)
	r.state.mu.Lock()
	defer r.Close()
	s, at := r.state, record.Time.UTC().Truncate(time.Millisecond)
	for contest, guard := range record.Enforced {
		s.Hooked.enforce(contest, schema.Guard(guard))
	}
	if record.Snapshot != nil {
		s.takeSnapshot(record.Snapshot, at)
		return
	}
	if s.Inventory == nil {
		r.takeInventory(record.Cwd, nil)
	}
	d := record.Decision
	if d.Contest != "" && d.Via != "" {
		s.Hooked.enforce(d.Contest, schema.Guard(d.Action))
	}
	// Some agents give a call no id, so the time is part of the key.
	row := schema.Decision{
		Row: rowOf(strings.Join([]string{record.Time.UTC().Format(time.RFC3339Nano), d.CallID, d.Contest, d.Rule, d.Rival.Dir}, "\x00")),
		At:  at, Action: schema.Guard(d.Action), Via: d.Via, Rule: d.Rule, Contest: d.Contest,
	}
	if c := d.Rival; c.Name != "" {
		row.Rival, row.RivalDir, row.RivalScope, row.RivalVersion = c.Name, c.Dir, cmp.Or(c.Scope, schema.ScopeUnknown), c.Version
	}
	put(&s.Hooked.Decisions, row.ID, row)
}

// takeSnapshot makes the first snapshot the session's inventory, unless the one
// that it has is much older, or covers folders that the hook didn't know of.
func (s *State) takeSnapshot(snapshot *skills.Inventory, at time.Time) {
	if !s.Hooked.SnapshotAt.IsZero() && !at.Before(s.Hooked.SnapshotAt) {
		return
	}
	s.Hooked.SnapshotAt = at
	threads, _ := s.threads()
	if top := threads[""]; top != nil && top.StartDir != "" && top.StartDir != snapshot.Cwd {
		return
	}
	if inv := s.Inventory; inv != nil && (at.Sub(s.InventoriedAt) > observedWithin || len(inv.Added) > len(snapshot.Added)) {
		return
	}
	s.Inventory, s.InventoriedAt, s.Hooked.late = snapshot, at, s.HasActions()
	for _, threads := range []map[string]*thread{s.Transcript, s.HookLog} {
		for _, t := range threads {
			t.recallFrom(snapshot)
		}
	}
}

// recallFrom gives the copies that were folded before the snapshot was read
// what they would have had from it.
func (t *thread) recallFrom(snapshot *skills.Inventory) {
	recall := func(c *skills.Copy, at moment) {
		seen := snapshot.At(c.Dir)
		if seen == nil || c.Version != "" {
			return
		}
		costNow := c.Cost
		*c = *seen
		c.Version = seen.VersionAt(at.At)
		for _, earlier := range t.Touches {
			if earlier.Change != "" && earlier.Copy.Is(c) && earlier.Sequence < at.Sequence {
				c.Version = ""
			}
		}
		if c.Version == "" {
			c.Cost = costNow
		}
	}
	for _, touched := range t.Touches {
		recall(&touched.Copy, touched.moment)
	}
	for _, l := range t.Loads {
		if l.Copy != nil {
			recall(l.Copy, l.moment)
		}
	}
}

// TakeLateSnapshot reports, once, that a snapshot came after the session's
// actions. Its files should then be read again: which contests a prompt asks
// for depends on the inventory, and prompts are not kept.
func (s *State) TakeLateSnapshot() bool {
	late := s.Hooked.late
	s.Hooked.late = false
	return late
}

// HasActions reports whether anything but the hook's own log tells of the session.
func (s *State) HasActions() bool { return len(s.Transcript)+len(s.HookLog) > 0 }

// threadsOfDecisions stands in for a transcript that was never written, so that
// its denials still count. A snapshot alone is no session: nobody may have typed.
func (h *hooked) threadsOfDecisions() map[string]*thread {
	if len(h.Decisions) == 0 {
		return nil
	}
	t := new(thread)
	for _, d := range h.sortedDecisions() {
		t.advance(d.At)
	}
	return map[string]*thread{"": t}
}

func (h *hooked) sortedDecisions() []schema.Decision {
	return slices.SortedFunc(maps.Values(h.Decisions), func(a, b schema.Decision) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
}

// snapshotPrecedes reports whether the inventory is the hook's, from before the
// first record. An agent may wait for its first prompt for hours.
func (s *State) snapshotPrecedes(started time.Time) bool {
	return !s.Hooked.SnapshotAt.IsZero() && s.InventoriedAt.Equal(s.Hooked.SnapshotAt) && s.InventoriedAt.Before(started)
}

// addDecisions adds the decisions, and gives each verdict its guard.
func (j *judgement) addDecisions(h *hooked) {
	for i := range j.report.Verdicts {
		v := &j.report.Verdicts[i]
		v.Guard = cmp.Or(h.Enforced[strings.ToLower(v.Contest)], schema.GuardOff)
	}
	for _, d := range h.sortedDecisions() {
		if i := slices.IndexFunc(j.contests, func(c *contest) bool { return strings.EqualFold(c.name, d.Contest) }); i >= 0 {
			d.Contest = j.contests[i].name
			d.ThenIntended = slices.ContainsFunc(j.events, func(e *event) bool {
				return e.isUse() && !e.At.Before(d.At) && j.contests[i].roleOf(&e.Copy) == intended
			})
		}
		j.report.Decisions = append(j.report.Decisions, d)
	}
}
