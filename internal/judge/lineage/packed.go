package lineage

import (
	"encoding/binary"
	"iter"
	"slices"
)

// Packed is sorted marks in about five bytes each, for whoever holds those of a
// whole history. Each is the distance from the one before, as a varint.
type Packed []byte

// Union returns the marks of both, each once, in a new slice.
func (p Packed) Union(other Marks) Packed {
	marks := other.Union(slices.Collect(p.All()))
	packed := make(Packed, 0, binary.MaxVarintLen64+5*len(marks))
	var last Mark
	for _, mark := range marks {
		packed = binary.AppendUvarint(packed, uint64(mark-last))
		last = mark
	}
	return slices.Clone(packed) // without the spare room
}

// All gives the marks in order.
func (p Packed) All() iter.Seq[Mark] {
	return func(yield func(Mark) bool) {
		var mark Mark
		for rest := p; len(rest) > 0; {
			distance, size := binary.Uvarint(rest)
			rest = rest[size:]
			mark += Mark(distance)
			if !yield(mark) {
				return
			}
		}
	}
}

// Sharing reports, for each thread, whether another has any of its marks.
// Apportion finds no copy in the rest.
func Sharing(threads []Packed) []bool {
	size := 0
	for _, packed := range threads {
		size += len(packed) / 5
	}
	shared := repeated(size, func(visit func(Mark)) {
		for _, packed := range threads {
			for mark := range packed.All() {
				visit(mark)
			}
		}
	})
	sharing := make([]bool, len(threads))
	if len(shared) == 0 {
		return sharing
	}
	for i, packed := range threads {
		for mark := range packed.All() {
			if _, sharing[i] = slices.BinarySearch(shared, mark); sharing[i] {
				break
			}
		}
	}
	return sharing
}
