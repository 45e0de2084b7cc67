package collector

import (
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/schema"
)

// A session stays in memory while it is among so many that were written last,
// and for so long after. Loading it again takes time in proportion to its length.
const (
	maxRecent = 16
	recentFor = 15 * time.Minute
)

// recentSessions holds the sessions that are likely to go on, by key, as they are stored.
type recentSessions map[string]*recentSession

type recentSession struct {
	record *state.Session
	// writtenAt is when one of its transcripts was last written.
	writtenAt time.Time
	// sent is the context under which all its rows were sent, and zero while some may not be.
	sent schema.Context
}

// take hands a session to a transaction, which gives it back only once it is saved.
func (r recentSessions) take(key string) *recentSession {
	recent := r[key]
	delete(r, key)
	return recent
}

// prune leaves only those that are worth their memory.
func (r recentSessions) prune(now time.Time) {
	newestFirst := slices.SortedFunc(maps.Keys(r), func(a, b string) int { return r[b].writtenAt.Compare(r[a].writtenAt) })
	for i, key := range newestFirst {
		if i >= maxRecent || now.Sub(r[key].writtenAt).Abs() > recentFor {
			delete(r, key)
		}
	}
}

// dropForgotten lets go of the sessions that the state no longer has.
func (r recentSessions) dropForgotten(tx *bolt.Tx) error {
	maps.DeleteFunc(r, func(key string, _ *recentSession) bool { return !state.Sessions.Has(tx, key) })
	return nil
}
