package lineage

import (
	"hash/fnv"
	"math"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/base/hashlist"
)

// Mark stands for one record, in whichever file it is found. Its upper half is
// the record's second and its lower half a hash of the id, so marks sort by
// time, and only records of the same second can be mistaken for each other.
type Mark uint64

// epoch is the start of 2020, before any agent. Marks reach 136 years from there.
const epoch = 1577836800

// MarkOf returns false for a record with no id or no believable time.
func MarkOf(id []byte, at time.Time) (Mark, bool) {
	second := at.Unix() - epoch
	if len(id) == 0 || second <= 0 || second > math.MaxUint32 {
		return 0, false
	}
	hash := fnv.New64a()
	hash.Write(id)
	sum := hash.Sum64()
	return Mark(uint64(second)<<32 | (sum>>32^sum)&math.MaxUint32), true
}

// Unix returns the second in which the record was written.
func (m Mark) Unix() int64 { return int64(m>>32) + epoch }

// Marks is stored as eight bytes for each.
type Marks []Mark

// Union returns the marks of both, sorted and each once, in a new slice.
func (m Marks) Union(other Marks) Marks {
	all := slices.Concat(m, other)
	slices.Sort(all)
	return slices.Compact(all)
}

// Meets reports whether two sorted lists have a mark in common.
func (m Marks) Meets(other Marks) bool {
	for len(m) > 0 && len(other) > 0 && m[0] <= other[len(other)-1] {
		skip, found := slices.BinarySearch(other, m[0])
		if found {
			return true
		}
		m, other = other[skip:], m[1:]
	}
	return false
}

// MarshalText implements encoding.TextMarshaler.
func (m Marks) MarshalText() ([]byte, error) { return hashlist.Encode(m), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Marks) UnmarshalText(text []byte) (err error) {
	*m, err = hashlist.Decode[Mark](text)
	return err
}

// Span is a run of a thread's marks, with both of its ends.
type Span struct {
	First Mark `json:"first"`
	Last  Mark `json:"last"`
}

// Spans is a part of a thread. Copied history is mostly a single span.
type Spans []Span

// Holds reports whether a record is in that part.
func (s Spans) Holds(mark Mark) bool {
	return slices.ContainsFunc(s, func(span Span) bool { return span.First <= mark && mark <= span.Last })
}

// MayHold reports whether a record of that time could be in that part.
func (s Spans) MayHold(at time.Time) bool {
	second := at.Unix()
	return slices.ContainsFunc(s, func(span Span) bool { return span.First.Unix() <= second && second <= span.Last.Unix() })
}
