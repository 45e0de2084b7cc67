package library

import (
	"maps"
	"slices"
	"time"
)

const (
	// recheckShare keeps looking at idle libraries to one part in so many of the time.
	recheckShare = 12_000
	minRecheck   = time.Minute
	maxRecheck   = time.Hour
	// A recheck looks at the libraries that were used last, and at the next few
	// of the others. So it costs the same however many there are.
	hotLibraries  = 8
	coldLibraries = 32
)

// rechecks says when to look at libraries that no session has touched, and at
// which. The zero value has all of them due.
type rechecks struct {
	due time.Time
	// lastCold is the key after which the next recheck goes on.
	lastCold string
}

// choose returns the keys to look at, given when each library was last used.
func (r *rechecks) choose(usedAt map[string]time.Time) (hot, cold []string) {
	keys := slices.Sorted(maps.Keys(usedAt))
	if r.due.IsZero() || len(keys) <= hotLibraries+coldLibraries {
		return keys, nil
	}
	slices.SortStableFunc(keys, func(a, b string) int { return usedAt[b].Compare(usedAt[a]) })
	hot, cold = keys[:hotLibraries], keys[hotLibraries:]

	slices.Sort(cold)
	next, found := slices.BinarySearch(cold, r.lastCold)
	if found {
		next++
	}
	cold = slices.Concat(cold[next:], cold[:next])[:coldLibraries]
	r.lastCold = cold[coldLibraries-1]
	return hot, cold
}

// schedule puts the next recheck the later, the longer this one took.
func (r *rechecks) schedule(started time.Time, took time.Duration) {
	r.due = started.Add(took + min(max(took*recheckShare, minRecheck), maxRecheck))
}
