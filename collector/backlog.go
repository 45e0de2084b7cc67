package collector

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// backlog is what waits to be read or judged.
type backlog struct {
	// saved holds the stamps from the state file until the first sweep is over.
	saved map[string]savedFile
	// pending holds the files that have something unread.
	pending map[string]transcript.File
	// unreadable holds the last error of each file that can't be read.
	unreadable map[string]string
	roots      roots
	// held holds when each held session is to be judged again.
	held map[string]time.Time
}

// savedFile is a file as it was last read.
type savedFile struct {
	stamp    transcript.Stamp
	declared string
}

// declaredName returns the name of the team's own agent whose file this is, or "".
// Once a mistyped name is mended, the lines that were refused must be read again.
func declaredName(file transcript.File) string {
	if file.Agent == nil || !file.Agent.Declared {
		return ""
	}
	return file.Agent.Name
}

// restoreBacklog returns the backlog as the last run left it.
func restoreBacklog(store *state.Store, rules rules, now time.Time) (*backlog, error) {
	b := &backlog{
		saved: map[string]savedFile{}, pending: map[string]transcript.File{}, unreadable: map[string]string{},
		roots: roots{known: map[string]*root{}, allDue: true}, held: map[string]time.Time{},
	}
	// A file counts as read unless the rules that it was read under have changed.
	restoreFile := func(path string, record *state.File) {
		released := record.Withheld && rules.allowsFile(record)
		if !released && !rules.mustReread(record) {
			b.saved[path] = savedFile{record.Stamp, record.Declared}
		}
		for root := range record.Policies {
			b.roots.note(root, rules.versions(root), record.Modified)
		}
	}
	// A held session is due now, unless it still waits for its parent.
	restoreHeld := func(key string, due *time.Time) {
		b.held[key] = now
		if stillWaits(*due, now) {
			b.held[key] = *due
		}
	}
	err := store.View(func(tx *bolt.Tx) error {
		return errors.Join(state.Files.Each(tx, restoreFile), state.Held.Each(tx, restoreHeld))
	})
	return b, err
}

// pruneRoots stops following the policies that no transcript was read under.
func (b *backlog) pruneRoots(tx *bolt.Tx) error {
	needed := map[string]bool{}
	err := state.Files.Each(tx, func(_ string, record *state.File) {
		for root := range record.Policies {
			needed[root] = true
		}
	})
	if err == nil {
		b.roots.keep(needed)
	}
	return err
}

// changed takes a file that the watcher has found to be new or changed.
func (b *backlog) changed(file transcript.File) {
	if saved, ok := b.saved[file.Path]; !ok || saved != (savedFile{file.Stamp, declaredName(file)}) {
		b.pending[file.Path] = file
	}
}

// dueSessions returns the held sessions whose wait is over, and marks them so.
func (b *backlog) dueSessions(now time.Time) (keys []string) {
	for key, due := range b.held {
		if !stillWaits(due, now) {
			b.held[key] = now.Add(-time.Nanosecond)
			keys = append(keys, key)
		}
	}
	return keys
}

// stillWaits is false for a time too far ahead as well: a clock that was set
// back must not hold a session for ever.
func stillWaits(due, now time.Time) bool { return due.After(now) && due.Sub(now) <= parentWait }
