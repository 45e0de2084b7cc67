package lineage_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skilltail/skilltail/internal/judge/lineage"
)

func TestPackedMarksAgreeWithPlainOnes(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		plain, packed := make([]lineage.Marks, 5), make([]lineage.Packed, 5)
		for range r.IntN(12) {
			// Marks come in any order, from near each other to the ends of their range.
			thread, added := r.IntN(5), lineage.Marks{lineage.Mark(r.Uint64()), lineage.Mark(1 + r.IntN(20))}
			plain[thread] = plain[thread].Union(added)
			packed[thread] = packed[thread].Union(added)
		}
		for i, shares := range lineage.Sharing(packed) {
			if got := slices.Collect(packed[i].All()); !slices.Equal(got, plain[i]) {
				t.Fatalf("seed %d: %v came back as %v", seed, plain[i], got)
			}
			others := slices.Concat(slices.Delete(slices.Clone(plain), i, i+1)...)
			if want := slices.ContainsFunc(plain[i], func(mark lineage.Mark) bool { return slices.Contains(others, mark) }); shares != want {
				t.Fatalf("seed %d: thread %d of %v shares: %t", seed, i, plain, shares)
			}
		}
	}
}

func TestMeetsAgreesWithAPlainSearch(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		var lists [2]lineage.Marks
		for range r.IntN(16) {
			i := r.IntN(2)
			lists[i] = lists[i].Union(lineage.Marks{lineage.Mark(r.IntN(40))})
		}
		want := slices.ContainsFunc(lists[0], func(mark lineage.Mark) bool { return slices.Contains(lists[1], mark) })
		if lists[0].Meets(lists[1]) != want || lists[1].Meets(lists[0]) != want {
			t.Fatalf("seed %d: for %v, the answer is not %t", seed, lists, want)
		}
	}
}
