package library

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/schema"
)

const (
	// scriptsKept is how long a copy may be away, as on another branch, and still
	// have its scripts compared with the originals.
	scriptsKept = 90 * 24 * time.Hour
	// versionsKept is how many later versions of one script are remembered.
	versionsKept = 32
)

// scriptsGone holds, for each key of scripts, when its copy was first missed.
const scriptsGone state.Table[time.Time] = state.ScriptsGoneBucket

// Prune forgets the scripts of copies that have long been in no library.
func (t *Tracker) Prune(now time.Time) error {
	// Find the copies that are installed.
	var all []*library
	err := t.Store.View(func(tx *bolt.Tx) error {
		return libraries.Each(tx, func(_ string, lib *library) { all = append(all, lib) })
	})
	if err != nil {
		return err
	}
	defer t.Machine.Skills.Refresh()
	present := map[string]bool{}
	for _, lib := range all {
		for _, found := range t.survey(lib) {
			key, _ := t.scriptsKey(&found.row, found.copy)
			present[key] = true
		}
	}

	// Note the others, and delete those that were noted long ago.
	return t.Store.Update(func(tx *bolt.Tx) (err error) {
		for _, key := range scripts.Keys(tx) {
			var goneAt time.Time
			err = errors.Join(err, scriptsGone.Get(tx, key, &goneAt))
			switch {
			case present[key]:
				err = errors.Join(err, scriptsGone.Delete(tx, key))
			case goneAt.IsZero():
				err = errors.Join(err, scriptsGone.Put(tx, key, &now))
			case now.Sub(goneAt) > scriptsKept:
				err = errors.Join(err, scriptsGone.Delete(tx, key), scripts.Delete(tx, key))
			}
		}
		return err
	})
}

// worthKeeping returns each script's first version and its latest ones.
func worthKeeping(known []schema.Script) (kept []schema.Script) {
	left := map[string]int{}
	for _, script := range known {
		left[script.File]++
	}
	seen := map[string]bool{}
	for _, script := range known {
		if !seen[script.File] || left[script.File] <= versionsKept {
			kept = append(kept, script)
		}
		seen[script.File] = true
		left[script.File]--
	}
	return kept
}
