// Package library reports which skills are installed where agents work, and
// when they or their scripts change.
package library

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/outbox"
	"github.com/skilltail/skilltail/collector/internal/revise"
	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

const (
	// cloneIdle is how long a clone must have had no session for another clone of
	// the repository to stand for it. Following each session would report a change
	// whenever someone switches between two worktrees.
	cloneIdle     = 24 * time.Hour
	maxSubfolders = 32
	// surveysKept bounds the memory of a look at every library. The finder keeps each
	// inventory until it is refreshed, and then lists the personal skills again.
	surveysKept = 64
)

// library says where to look for the skills that one agent finds in one repository.
type library struct {
	Agent string `json:"agent"`
	Repo  string `json:"repo"`
	Root  string `json:"root"`
	// Subfolders holds the start folders below Root that have skills of their own.
	Subfolders []string `json:"subfolders,omitempty"`
	// UsedAt is the start of the latest session in Root.
	UsedAt time.Time `json:"used_at"`
}

const (
	// libraries and installs have a record for each agent and repository.
	libraries state.Table[library]      = state.LibrariesBucket
	installs  state.Table[sentInstalls] = state.InstallsBucket
	// scripts holds the rows that were sent of each copy.
	scripts state.Table[[]schema.Script] = state.ScriptsBucket
)

// Config is what a Tracker works with.
type Config struct {
	Machine *transcript.Machine
	Reducer *privacy.Reducer
	Store   *state.Store
	Outbox  *outbox.Outbox
	// Allows says whether a repository's library may be sent.
	Allows func(skills.Origin) bool
}

// Tracker follows the libraries that sessions have used, from one goroutine.
type Tracker struct {
	Config
	// stale holds the keys of the libraries that are to be looked at.
	stale    map[string]bool
	rechecks rechecks
	surveys  int
}

// NewTracker returns a tracker whose first Check looks at every library.
func NewTracker(config Config) *Tracker { return &Tracker{Config: config, stale: map[string]bool{}} }

// Note remembers a session's library. It is looked at again when a session
// starts in it, or writes to a skill.
func (t *Tracker) Note(tx *bolt.Tx, record *state.Session, report *session.Report) error {
	inv, onDisk := record.State.Inventory, t.Machine.Host.Disk.IsDir
	isNews := record.Sent.Revision == 0 || !report.Abridged && len(report.Writes) != len(record.Sent.Rows["writes"])
	key := report.Agent + "/" + t.Reducer.Hash(inv.Repo.Name)
	if !isNews && libraries.Has(tx, key) || report.RepoRoot == "" || !onDisk(report.RepoRoot) {
		return nil
	}
	var lib library
	if err := libraries.Get(tx, key, &lib); err != nil {
		return err
	}

	// This clone stands for the repository if no other does, or that one is idle or gone.
	if lib.Root != report.RepoRoot &&
		(lib.Root == "" || report.StartedAt.Sub(lib.UsedAt) > cloneIdle || !onDisk(lib.Root)) {
		lib = library{Agent: report.Agent, Repo: inv.Repo.Name, Root: report.RepoRoot}
	}

	// A session in that clone keeps it in use, and may show a folder with skills of its own.
	if lib.Root == report.RepoRoot {
		if report.StartedAt.After(lib.UsedAt) {
			lib.UsedAt = report.StartedAt
		}
		if len(lib.Subfolders) < maxSubfolders && !slices.Contains(lib.Subfolders, inv.Cwd) &&
			slices.ContainsFunc(inv.Copies, func(c skills.Copy) bool { return c.Scope == schema.ScopeNested }) {
			lib.Subfolders = append(lib.Subfolders, inv.Cwd)
		}
	}
	t.stale[key] = true // if the transaction fails, one look is wasted
	return libraries.Put(tx, key, &lib)
}

// RecheckSoon makes the next Check look at every library.
func (t *Tracker) RecheckSoon() { t.rechecks = rechecks{} }

// Check reports the changes in the libraries that sessions have touched, and
// now and then in the others.
func (t *Tracker) Check(ctx context.Context, now time.Time) error {
	if now.Before(t.rechecks.due) {
		_, err := t.checkStale(ctx)
		return err
	}

	// Look at those whose turn it is.
	started := time.Now()
	usedAt := map[string]time.Time{}
	err := t.Store.View(func(tx *bolt.Tx) error {
		return libraries.Each(tx, func(key string, lib *library) { usedAt[key] = lib.UsedAt })
	})
	if err != nil {
		return err
	}
	defer func() { t.rechecks.schedule(now, time.Since(started)) }()
	hot, cold := t.rechecks.choose(usedAt)
	for _, key := range slices.Concat(hot, cold) {
		t.stale[key] = true
	}
	changed, err := t.checkStale(ctx)

	// A change where nobody works is likely to be in all, as a personal skill is.
	if slices.ContainsFunc(cold, func(key string) bool { return slices.Contains(changed, key) }) {
		for key := range usedAt {
			t.stale[key] = true
		}
		if err == nil {
			_, err = t.checkStale(ctx)
		}
	}
	return err
}

// checkStale goes on while the outbox has room, and returns the keys of those that had changed.
func (t *Tracker) checkStale(ctx context.Context) (changed []string, err error) {
	if len(t.stale) == 0 {
		return nil, nil
	}
	defer t.Machine.Skills.Refresh()
	for _, key := range slices.Sorted(maps.Keys(t.stale)) {
		if err := cmp.Or(t.Outbox.Room(), ctx.Err()); err != nil {
			return changed, err
		}
		hasChanged, err := t.check(key)
		if err != nil {
			return changed, err
		}
		if hasChanged {
			changed = append(changed, key)
		}
		delete(t.stale, key)
	}
	return changed, nil
}

// check writes nothing unless the library has changed.
func (t *Tracker) check(key string) (changed bool, err error) {
	var lib library
	var sent sentInstalls
	err = t.Store.View(func(tx *bolt.Tx) error {
		return errors.Join(libraries.Get(tx, key, &lib), installs.Get(tx, key, &sent))
	})
	if err != nil || lib.Root == "" {
		return false, err
	}

	// Compare the disk with what was sent. A clone that is gone has no skills.
	gone := !t.Machine.Host.Disk.IsDir(lib.Root) || t.Machine.Skills.Repo(lib.Root).Name != lib.Repo
	origin := t.Machine.Skills.Origin(lib.Root)
	if gone {
		// Only the ends of rows that were sent can follow.
		origin = skills.Origin{Known: true, Name: lib.Repo, Folders: []string{lib.Root}}
	}
	if !t.Allows(origin) {
		return false, nil
	}
	var found map[string]installed
	if !gone {
		found = t.survey(&lib)
	}
	resend := sent.Resend
	before := sent.Rows
	rows := schema.MachineRows{Installs: sent.revise(found, revise.Storable(t.Machine.World.Now()), t.Reducer)}
	if len(rows.Installs) == 0 && !gone {
		return false, nil
	}

	// Queue the difference with the new copies' scripts, and record it as sent.
	return true, t.Outbox.Commit(func(tx *bolt.Tx) (outbox.Events, error) {
		for i := range rows.Installs {
			row := &rows.Installs[i]
			if !row.Current {
				continue
			}
			earlier, added, err := t.noteScripts(tx, row, found[row.Slot].copy, before)
			if err != nil {
				return outbox.Events{}, err
			}
			if resend {
				rows.Scripts = append(rows.Scripts, earlier...)
			}
			rows.Scripts = append(rows.Scripts, added...)
		}
		var err error
		if gone {
			err = errors.Join(libraries.Delete(tx, key), installs.Delete(tx, key))
		} else {
			err = installs.Put(tx, key, &sent)
		}
		if err != nil {
			return outbox.Events{}, err
		}
		now := t.Machine.World.Now()
		revision, err := t.Store.NextRevision(tx, now)
		return outbox.Events{QueuedAt: now, Machines: revise.MachineUpdates(t.Reducer, revision, rows)}, err
	})
}

// survey returns the copies that are in a library now, by slot.
func (t *Tracker) survey(lib *library) map[string]installed {
	t.surveys++
	if t.surveys%surveysKept == 0 {
		t.Machine.Skills.Refresh()
	}

	found := map[string]installed{}
	for _, a := range t.Machine.Agents {
		if a.Name != lib.Agent {
			continue
		}
		// Two links to one folder, under one name, are one copy.
		seen := map[[2]string]bool{}
		for _, dir := range append([]string{lib.Root}, lib.Subfolders...) {
			inv := t.Machine.Skills.Inventory(a, dir, nil)
			if inv.Origin.Known && !t.Allows(*inv.Origin) {
				continue // a rule names this subfolder
			}
			assessment := session.Assess(inv, t.Machine.Policies.For(lib.Root))
			for i := range inv.Copies {
				skill := &inv.Copies[i]
				if id := [2]string{skill.Key, skill.Real}; skill.Dir != "" && !seen[id] {
					seen[id] = true
					row := t.Reducer.Install(a.Name, inv, skill)
					describeInstall(&row, skill, assessment.StandingOf(skill))
					found[row.Slot] = installed{row, skill}
				}
			}
		}
	}
	return found
}
