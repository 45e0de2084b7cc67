package faults

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
)

const (
	// tick is the time between two steps of the fleet's agents.
	tick = 50 * time.Millisecond
	// longestGap is the most time between the starts of two faults.
	longestGap = 1300 * time.Millisecond
)

// kind is one way to harm the fleet.
type kind struct {
	name string
	// share is how many of every 20 faults are of this kind. Those that stop all
	// delivery for seconds are rarer, so that the others meet events on their way.
	share   int
	longest time.Duration
	// inject returns what ends the fault, or nil if its victim is suffering already.
	inject func(*fleet, *rand.Rand) (mend func())
}

var kinds = []kind{
	{"collector", 6, 1500 * time.Millisecond, (*fleet).killCollector},
	{"ingester", 3, 1500 * time.Millisecond, (*fleet).killIngester},
	{"cut", 3, 1500 * time.Millisecond, (*fleet).cutClients},
	{"slow", 2, 1500 * time.Millisecond, (*fleet).slowClients},
	{"nats", 2, 1500 * time.Millisecond, (*fleet).killNode},
	{"policy", 2, tick, (*fleet).pushPolicy},
	{"shard", 1, tick, (*fleet).killShard},
	// Long enough for the majority to elect a leader while the old one still runs.
	{"partition", 1, 12 * time.Second, (*fleet).partition},
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (f *fleet) killCollector(r *rand.Rand) func() {
	victim := pick(r, f.laptops)
	victim.work(r)
	time.Sleep(time.Duration(r.IntN(60)) * time.Millisecond) // somewhere between reading and the ack
	return victim.crash()
}

func (f *fleet) killIngester(r *rand.Rand) func() { return pick(r, f.ingesters).crash() }

func (f *fleet) cutClients(r *rand.Rand) func() { return pick(r, f.links).Suffer(anyCut(r)) }

func (f *fleet) slowClients(r *rand.Rand) func() { return pick(r, f.links).Suffer(fleettest.Slow) }

func (f *fleet) killNode(r *rand.Rand) func() {
	node := r.IntN(len(f.nodeDown))
	if f.nodeDown[node] {
		return nil
	}
	f.nodeDown[node] = true
	f.nats.Kill(node)
	return func() {
		f.nats.Start(node)
		f.nodeDown[node] = false
	}
}

func (f *fleet) killShard(r *rand.Rand) func() {
	f.shards.Kill(r.IntN(2))
	return func() {} // it comes back by itself
}

// partition cuts a NATS node off from both others, or from one of them.
func (f *fleet) partition(r *rand.Rand) func() {
	nodes := r.Perm(3)
	return f.nats.Cut(anyCut(r), nodes[0], nodes[1+r.IntN(2):]...)
}

func anyCut(r *rand.Rand) fleettest.Harm {
	return pick(r, []fleettest.Harm{fleettest.Refuse, fleettest.Swallow})
}

// storm deals faults from a shuffled deck while transcripts grow. Each lasts for
// a time of its own, so they overlap.
type storm struct {
	fleet  *fleet
	r      *rand.Rand
	deck   []kind
	active []fault
	// struck counts the faults so far, by kind.
	struck map[string]int
	// uses is how many the views held when last asked.
	uses uint64
}

type fault struct {
	until time.Time
	mend  func()
}

func newStorm(f *fleet, r *rand.Rand) *storm {
	return &storm{fleet: f, r: r, struck: map[string]int{}}
}

// strike starts one fault, and lets the fleet live until the next is due.
func (s *storm) strike() {
	next := s.draw()
	mend := next.inject(s.fleet, s.r)
	for mend == nil {
		s.live(tick)
		mend = next.inject(s.fleet, s.r)
	}
	s.struck[next.name]++
	s.active = append(s.active, fault{time.Now().Add(s.upTo(next.longest)), mend})
	s.live(s.upTo(longestGap))
}

func (s *storm) draw() kind {
	if len(s.deck) == 0 {
		for _, each := range kinds {
			s.deck = append(s.deck, slices.Repeat([]kind{each}, each.share)...)
		}
		s.r.Shuffle(len(s.deck), func(a, b int) { s.deck[a], s.deck[b] = s.deck[b], s.deck[a] })
	}
	next := s.deck[0]
	s.deck = s.deck[1:]
	return next
}

func (s *storm) upTo(limit time.Duration) time.Duration {
	return time.Duration(1 + s.r.Int64N(int64(limit)))
}

// live lets transcripts grow for a while, and ends the faults whose time is up.
func (s *storm) live(span time.Duration) {
	for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(tick) {
		pick(s.r, s.fleet.laptops).work(s.r)
		s.active = slices.DeleteFunc(s.active, func(each fault) bool {
			over := time.Now().After(each.until)
			if over {
				each.mend()
			}
			return over
		})
	}
}

// clear lets every fault run its course.
func (s *storm) clear() {
	for len(s.active) > 0 {
		s.live(tick)
	}
}

// awaitDelivery starts no fault until the views hold more uses than at its last
// call, and returns their number.
func (s *storm) awaitDelivery(db *store.Store) uint64 {
	t := s.fleet.t
	for deadline := time.Now().Add(patience); ; s.live(10 * tick) {
		grid, err := db.Query(t.Context(), "SELECT count() FROM uses", nil)
		if err == nil && grid.Rows[0][0].(uint64) > s.uses {
			s.uses = grid.Rows[0][0].(uint64)
			return s.uses
		}
		if time.Now().After(deadline) {
			t.Fatalf("the views hold no more than %d uses after %s with no new fault; last error: %v", s.uses, patience, err)
		}
	}
}
