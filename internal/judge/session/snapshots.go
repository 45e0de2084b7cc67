package session

import (
	"time"

	"github.com/skilltail/skilltail/internal/judge/skills"
)

// takeSnapshot makes the first snapshot the session's inventory, unless the one
// that it has is much older, or covers folders that the hook didn't know of.
func (s *State) takeSnapshot(snapshot *skills.Inventory, at time.Time) {
	// Only the earliest snapshot counts.
	if !s.Hooked.SnapshotAt.IsZero() && !at.Before(s.Hooked.SnapshotAt) {
		return
	}
	s.Hooked.SnapshotAt = at

	// It must be of the session's folder, and tell more than the inventory in hand.
	threads, _ := s.threads()
	if top := threads[""]; top != nil && top.StartDir != "" && top.StartDir != snapshot.Cwd {
		return
	}
	if s.Inventory != nil {
		isMuchOlder := at.Sub(s.InventoriedAt) > observedWithin
		if isMuchOlder || len(s.Inventory.Added) > len(snapshot.Added) {
			return
		}
	}

	// Adopt it, also for what was folded before.
	s.Inventory = snapshot
	s.InventoriedAt = at
	s.Hooked.late = s.HasActions()
	for _, threads := range []map[string]*thread{s.Transcript, s.HookLog} {
		for _, t := range threads {
			t.recallFrom(snapshot)
			t.Asks = nil // they were matched against the other inventory, and will be read again
		}
	}
}

// recallFrom gives the copies that were folded before the snapshot was read
// what they would have had from it.
func (t *thread) recallFrom(snapshot *skills.Inventory) {
	recall := func(c *skills.Copy, at moment) {
		*c = snapshot.Comparable(*c)
		seen := snapshot.At(c.Dir)
		if seen == nil || c.Version != "" || c.Unversioned != "" {
			return
		}
		costNow := c.Cost
		*c = seen.AsOf(at.At)
		for _, earlier := range t.Touches {
			if earlier.Change != "" && earlier.Copy.Is(c) && earlier.Sequence < at.Sequence {
				c.Version = ""
				c.Unversioned = ""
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

// snapshotPrecedes reports whether the inventory is the hook's, from before the
// first record. An agent may wait for its first prompt for hours.
func (s *State) snapshotPrecedes(started time.Time) bool {
	isSnapshot := !s.Hooked.SnapshotAt.IsZero() && s.InventoriedAt.Equal(s.Hooked.SnapshotAt)
	return isSnapshot && s.InventoriedAt.Before(started)
}
