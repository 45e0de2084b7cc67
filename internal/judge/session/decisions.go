package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/judge/policy"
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

// enforce notes a contest's guard, unless it has had a stricter one.
func (h *hooked) enforce(contest string, guard schema.Guard) {
	contest = strings.ToLower(contest)
	rising := []schema.Guard{schema.GuardWarn, schema.GuardAsk, schema.GuardDeny}
	if slices.Index(rising, guard) > slices.Index(rising, h.Enforced[contest]) {
		put(&h.Enforced, contest, guard)
	}
}

// Hooked folds a record of the hook's own log, which must be of r.Agent.
func (r *Recorder) Hooked(record Record) {
	r.Close()
	r.enterSession(record.Session)
	defer r.Close()
	s := r.state
	at := record.Time.UTC().Truncate(time.Millisecond)

	// A session's start tells what was installed, and what was guarded.
	for contest, guard := range record.Enforced {
		s.Hooked.enforce(contest, schema.Guard(guard))
	}
	if record.Snapshot != nil {
		s.takeSnapshot(record.Snapshot, at)
		return
	}

	// A decision becomes a row, and shows that its contest was guarded.
	if s.Inventory == nil {
		r.takeInventory(record.Cwd, nil)
	}
	if d := record.Decision; d.Contest != "" && d.Via != "" {
		s.Hooked.enforce(d.Contest, schema.Guard(d.Action))
	}
	row := decisionRow(record, at)
	put(&s.Hooked.Decisions, row.ID, row)
}

func decisionRow(record Record, at time.Time) schema.Decision {
	d := record.Decision
	// Some agents give a call no id, so the time is part of the key.
	key := []string{record.Time.UTC().Format(time.RFC3339Nano), d.CallID, d.Contest, d.Rule, d.Rival.Dir}
	row := schema.Decision{
		Row: rowOf(strings.Join(key, "\x00")), At: at,
		Action: schema.Guard(d.Action), Via: d.Via, Rule: d.Rule, Contest: d.Contest,
	}
	if d.Rival.Name != "" {
		row.Rival = d.Rival.Name
		row.RivalDir = d.Rival.Dir
		row.RivalScope = cmp.Or(d.Rival.Scope, schema.ScopeUnknown)
		row.RivalVersion = d.Rival.Version
	}
	return row
}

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
	return slices.SortedFunc(maps.Values(h.Decisions), func(a, b schema.Decision) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID))
	})
}

// addDecisions adds the decisions, and gives each verdict its guard.
func (j *judgement) addDecisions(h *hooked) {
	for i := range j.report.Verdicts {
		v := &j.report.Verdicts[i]
		v.Guard = cmp.Or(h.Enforced[strings.ToLower(v.Contest)], schema.GuardOff)
	}
	if len(h.Decisions) == 0 {
		return
	}
	byName := map[string]*contest{}
	lastIntended := map[*contest]*event{}
	for _, c := range slices.Backward(j.contests) {
		byName[policy.FoldName(c.name)] = c
		lastIntended[c] = c.latestIntendedChoice()
	}
	for _, d := range h.sortedDecisions() {
		if c := byName[policy.FoldName(d.Contest)]; c != nil {
			d.Contest = c.name
			d.ThenIntended = lastIntended[c] != nil && !lastIntended[c].At.Before(d.At)
		}
		j.report.Decisions = append(j.report.Decisions, d)
	}
}

// latestIntendedChoice returns nil where the intended skill was never chosen.
func (c *contest) latestIntendedChoice() (latest *event) {
	for _, e := range c.events {
		if e.isChoice() && e.role == intended && (latest == nil || e.At.After(latest.At)) {
			latest = e.event
		}
	}
	return latest
}
