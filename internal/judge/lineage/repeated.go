package lineage

import (
	"math/bits"
	"slices"
)

// repeated returns, sorted, the marks that each visits more than once, among
// about size in all. It calls each twice, and needs no second copy of them.
func repeated(size int, each func(visit func(Mark))) (shared Marks) {
	// Keep every repeated mark, and about one in six of the others, by the low bits of their hashes.
	type eightSlots struct{ once, twice uint8 }
	seen := make([]eightSlots, 1<<bits.Len(uint(size/2)))
	slotOf := func(mark Mark) (*eightSlots, uint8) { return &seen[mark>>3&Mark(len(seen)-1)], 1 << (mark & 7) }
	clashes := 0
	each(func(mark Mark) {
		slots, bit := slotOf(mark)
		if slots.once&bit != 0 {
			slots.twice |= bit
			clashes++
		}
		slots.once |= bit
	})
	likely := make(Marks, 0, 2*clashes)
	each(func(mark Mark) {
		if slots, bit := slotOf(mark); slots.twice&bit != 0 {
			likely = append(likely, mark)
		}
	})

	slices.Sort(likely)
	for i := 1; i < len(likely); i++ {
		if likely[i] == likely[i-1] {
			shared = append(shared, likely[i])
		}
	}
	return slices.Compact(shared)
}
