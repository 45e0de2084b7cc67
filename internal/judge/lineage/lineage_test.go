package lineage_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/judge/lineage"
)

var day = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// randomTrails returns threads that share any records, not only their first.
func randomTrails(r *rand.Rand) (trails []*lineage.Trail) {
	for i := range 6 {
		trail := &lineage.Trail{Session: fmt.Sprint(i / 2), Thread: []string{"", "side"}[i%2]}
		if r.IntN(3) == 0 {
			trail.Forked = day.Add(time.Duration(r.IntN(3)) * time.Hour)
		}
		for range r.IntN(20) {
			n := r.IntN(20)
			mark, _ := lineage.MarkOf(fmt.Append(nil, "record", n), day.Add(time.Duration(n/3)*time.Second))
			trail.Marks = trail.Marks.Union(lineage.Marks{mark})
		}
		trails = append(trails, trail)
	}
	return trails
}

func wantEachOnce(t *testing.T, seed uint64, trails []*lineage.Trail) {
	t.Helper()
	var all, counted lineage.Marks
	for _, trail := range trails {
		all = all.Union(trail.Marks)
		counted = append(counted, slices.DeleteFunc(slices.Clone(trail.Marks), trail.Copied.Holds)...)
	}
	slices.Sort(counted)
	if !slices.Equal(counted, all) {
		t.Fatalf("seed %d: %d records count %d times", seed, len(all), len(counted))
	}
}

func TestEachRecordCountsOnceInAnyOrder(t *testing.T) {
	for seed := range uint64(500) {
		trails := randomTrails(rand.New(rand.NewPCG(seed, 0)))
		lineage.Apportion(trails)
		wantEachOnce(t, seed, trails)

		r := rand.New(rand.NewPCG(seed, 0))
		again := randomTrails(r)
		shuffled := slices.Clone(again)
		r.Shuffle(len(shuffled), reflect.Swapper(shuffled))
		lineage.Apportion(shuffled)
		if !reflect.DeepEqual(trails, again) {
			t.Fatalf("seed %d: the order of the trails changed their shares", seed)
		}
	}
}

func TestAFinalTrailKeepsItsShare(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		trails := randomTrails(r)
		lineage.Apportion(trails[:4])
		gone := trails[r.IntN(4)]
		gone.Final = true
		before := slices.Clone(gone.Copied)
		lineage.Apportion(trails)
		wantEachOnce(t, seed, trails)
		if !slices.Equal(gone.Copied, before) {
			t.Fatalf("seed %d: its copies went from %v to %v", seed, before, gone.Copied)
		}
	}
}

func TestOwnRecordsAfterPartingChangeNoShare(t *testing.T) {
	added := 0
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		trails := randomTrails(r)
		trails[2].Marks = slices.Clone(trails[0].Marks[:r.IntN(len(trails[0].Marks)+1)])
		lineage.Apportion(trails)
		var before []lineage.Spans
		for _, trail := range trails {
			before = append(before, trail.Copied)
			if trail.Parted != 0 {
				trail.Marks = trail.Marks.Union(lineage.Marks{trail.Parted + 1 + lineage.Mark(r.Uint64N(1<<33))})
				added++
			}
		}
		lineage.Apportion(trails)
		for i, trail := range trails {
			if !slices.Equal(trail.Copied, before[i]) {
				t.Fatalf("seed %d: the copies of trail %d went from %v to %v", seed, i, before[i], trail.Copied)
			}
		}
	}
	if added < 200 {
		t.Errorf("only %d trails had parted", added)
	}
}
