package state

import (
	"os"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
)

const (
	revisionsSuffix = "-revision"
	// revisionLease is an hour of revisions, which are microseconds.
	revisionLease = uint64(time.Hour / time.Microsecond)
)

// revisions numbers batches by the clock, but never downwards. A ceiling on the
// numbers used is kept outside the state, so they go on rising even if the
// state is lost after the clock was ahead.
type revisions struct {
	name    string
	ceiling uint64
}

func (r *revisions) next(tx *bolt.Tx, now time.Time) (uint64, error) {
	if r.ceiling == 0 {
		data, _ := os.ReadFile(r.name) // without it, the clock must do
		r.ceiling, _ = strconv.ParseUint(string(data), 10, 62)
	}
	meta := tx.Bucket([]byte(metaBucket))
	last := meta.Sequence()
	if last == 0 {
		last = r.ceiling
	}
	revision := max(last+1, uint64(max(now.UnixMicro(), 0)))
	if revision > r.ceiling {
		if err := atomicfile.Write(r.name, strconv.AppendUint(nil, revision+revisionLease, 10), 0o600); err != nil {
			return 0, err
		}
		r.ceiling = revision + revisionLease
	}
	return revision, meta.SetSequence(revision)
}
