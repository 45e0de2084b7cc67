package collector

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

const (
	// recheckShare keeps looking at idle libraries to one part in so many of the time.
	recheckShare = 12_000
	minRecheck   = time.Minute
	maxRecheck   = time.Hour
	// cloneIdle is how long a clone must have had no session for another clone of
	// the repository to stand for it. Following each session would report a change
	// whenever someone switches between two worktrees.
	cloneIdle     = 24 * time.Hour
	maxSubfolders = 32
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

// noteLibrary remembers a session's library. It is looked at again when a
// session starts in it, or writes to a skill.
func (b *batch) noteLibrary(record *sessionRecord, report *session.Report) error {
	inv, onDisk := record.State.Inventory, b.machine.Host.Disk.IsDir
	isNews := record.Sent.Revision == 0 || len(report.Writes) != len(record.Sent.Rows["writes"])
	key := report.Agent + "/" + b.reducer.Hash(report.Repo)
	if !isNews && b.tx.Bucket(librariesBucket).Get([]byte(key)) != nil || report.RepoRoot == "" || !onDisk(report.RepoRoot) {
		return nil
	}
	var lib library
	if err := get(b.tx, librariesBucket, key, &lib); err != nil {
		return err
	}
	if lib.Root != report.RepoRoot && (lib.Root == "" || report.StartedAt.Sub(lib.UsedAt) > cloneIdle || !onDisk(lib.Root)) {
		lib = library{Agent: report.Agent, Repo: report.Repo, Root: report.RepoRoot}
	}
	if lib.Root == report.RepoRoot {
		if report.StartedAt.After(lib.UsedAt) {
			lib.UsedAt = report.StartedAt
		}
		if len(lib.Subfolders) < maxSubfolders && !slices.Contains(lib.Subfolders, inv.Cwd) &&
			slices.ContainsFunc(inv.Copies, func(c skills.Copy) bool { return c.Scope == schema.ScopeNested }) {
			lib.Subfolders = append(lib.Subfolders, inv.Cwd)
		}
	}
	b.staleLibraries[key] = true // if the batch fails, one look is wasted
	return put(b.tx, librariesBucket, key, &lib)
}

// checkLibraries reports the changes in the libraries that sessions have
// touched, and now and then in all.
func (c *Collector) checkLibraries(ctx context.Context) error {
	started := time.Now()
	if all := !started.Before(c.nextRecheck); all {
		err := c.view(func(tx *bolt.Tx) error {
			return each(tx, librariesBucket, func(key string, _ *struct{}) { c.staleLibraries[key] = true })
		})
		if err != nil {
			return err
		}
		defer func() {
			c.nextRecheck = time.Now().Add(min(max(time.Since(started)*recheckShare, minRecheck), maxRecheck))
		}()
	}
	if len(c.staleLibraries) == 0 {
		return nil
	}
	defer c.machine.Skills.Refresh()
	for _, key := range slices.Sorted(maps.Keys(c.staleLibraries)) {
		if c.outboxBytes.Load() >= c.options.OutboxBytes {
			return ErrOutboxFull
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.checkLibrary(key); err != nil {
			return err
		}
		delete(c.staleLibraries, key)
	}
	return nil
}

// checkLibrary writes nothing unless the library has changed.
func (c *Collector) checkLibrary(key string) error {
	var lib library
	var sent sentInstalls
	err := c.view(func(tx *bolt.Tx) error {
		return errors.Join(get(tx, librariesBucket, key, &lib), get(tx, installsBucket, key, &sent))
	})
	if err != nil || lib.Root == "" || !c.allows(lib.Repo, lib.Root) {
		return err
	}
	gone := !c.machine.Host.Disk.IsDir(lib.Root) || c.machine.Skills.Repo(lib.Root).Name != lib.Repo
	var found map[string]installed
	if !gone {
		found = c.survey(&lib)
	}
	resend := sent.Resend
	rows := sent.revise(found, storable(c.machine.World.Now()), &c.reducer)
	if len(rows) == 0 && !gone {
		return nil
	}
	var queued int64
	err = c.update(func(tx *bolt.Tx) (err error) {
		b := c.newBatch(tx)
		b.own.Installs = rows
		for i := range rows {
			if row := &rows[i]; row.Current {
				if err := b.addScripts(row, found[row.Slot].copy, resend); err != nil {
					return err
				}
			}
		}
		if gone {
			err = errors.Join(deleteKeys(tx, librariesBucket, []string{key}), deleteKeys(tx, installsBucket, []string{key}))
		} else {
			err = put(tx, installsBucket, key, &sent)
		}
		if err == nil {
			queued, err = b.save()
		}
		return err
	})
	if err == nil && queued > 0 {
		c.outboxBytes.Add(queued)
		signal(c.queued)
	}
	return err
}

// survey returns the copies that are in a library now, by slot.
func (c *Collector) survey(lib *library) map[string]installed {
	found := map[string]installed{}
	for _, a := range agents.All() {
		if a.Name != lib.Agent {
			continue
		}
		// Two links to one folder, under one name, are one copy.
		seen := map[[2]string]bool{}
		for _, dir := range append([]string{lib.Root}, lib.Subfolders...) {
			inv := c.machine.Skills.Inventory(a, dir, nil)
			assessment := session.Assess(inv, c.machine.Policies.For(lib.Root))
			for i := range inv.Copies {
				skill := &inv.Copies[i]
				if id := [2]string{skill.Key, skill.Real}; skill.Dir != "" && !seen[id] {
					seen[id] = true
					row := c.reducer.Install(a.Name, inv, skill)
					describeInstall(&row, skill, assessment.StandingOf(skill))
					found[row.Slot] = installed{row, skill}
				}
			}
		}
	}
	return found
}
