package state

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/lineage"
)

// marks holds the marks of a session's threads in runs, by "hour/agent/id/highest
// mark". A copy keeps its time, so it need only be looked for in its own hour, and
// there only in the runs that reach up to it.
const marks Table[threadMarks] = "marks"

// threadMarks holds sorted marks, by thread.
type threadMarks map[string]lineage.Marks

const (
	// maxRun keeps a run within a page, which is all that an append rewrites.
	maxRun     = 256
	markDigits = 16
)

// run is a key of marks, taken apart.
type run struct {
	key, session string
	highest      lineage.Mark
}

// runsIn returns an hour's runs, those of each session in order. With a session's key, it returns only its own.
func runsIn(tx *bolt.Tx, hour int64, session string) (runs []run) {
	prefix := fmt.Sprintf("%d/", hour)
	for _, key := range marks.keysFrom(tx, prefix+session) {
		cut := strings.LastIndexByte(key, '/')
		highest, err := strconv.ParseUint(key[cut+1:], 16, 64)
		if err != nil || cut < len(prefix) {
			continue
		}
		if owner := key[len(prefix):cut]; session == "" || owner == session {
			runs = append(runs, run{key, owner, lineage.Mark(highest)})
		}
	}
	return runs
}

// addMarks adds to the marks that a session has in an hour. Each list of fresh is sorted, and none is below lowest.
func addMarks(tx *bolt.Tx, hour int64, session string, fresh threadMarks, lowest lineage.Mark) error {
	// Take out the runs that the new marks fall into, or else the last, which may have room.
	runs := runsIn(tx, hour, session)
	for len(runs) > 1 && runs[0].highest < lowest {
		runs = runs[1:]
	}
	threads := maps.Clone(fresh)
	for _, r := range runs {
		var stored threadMarks
		if err := marks.Get(tx, r.key, &stored); err != nil {
			return err
		}
		for thread, own := range stored {
			threads[thread] = own.Union(threads[thread])
		}
		if err := marks.Delete(tx, r.key); err != nil {
			return err
		}
	}

	// Cut all of those into runs again.
	var all lineage.Marks
	for _, own := range threads {
		all = append(all, own...)
	}
	slices.Sort(all)
	for part := range slices.Chunk(slices.Compact(all), maxRun) {
		highest := part[len(part)-1]
		within := threadMarks{}
		for thread, own := range threads {
			end, found := slices.BinarySearch(own, highest)
			if found {
				end++
			}
			if end > 0 {
				within[thread], threads[thread] = own[:end], own[end:]
			}
		}
		if err := marks.Put(tx, fmt.Sprintf("%d/%s/%0*x", hour, session, markDigits, uint64(highest)), &within); err != nil {
			return err
		}
	}
	return nil
}
