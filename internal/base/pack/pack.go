// Package pack is the encoding of caches that only the program that wrote them
// reads. It has no schema and needs no reflection, whose start would cost a
// short-lived process more than its reading.
//
// One function lists a value's fields, and serves both to write and to read them.
package pack

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"time"
)

// Coder writes the values that it is pointed at, or fills them in.
type Coder struct {
	written []byte
	unread  []byte
	reading bool
	broken  bool
}

// Write encodes the values that fields lists.
func Write(fields func(*Coder)) []byte {
	var c Coder
	fields(&c)
	return c.written
}

// Read fills in the values that fields lists, and reports whether data held just
// those. None shares data's memory.
func Read(data []byte, fields func(*Coder)) bool {
	c := Coder{unread: data, reading: true}
	fields(&c)
	return !c.broken && len(c.unread) == 0
}

// Uint64 is for a hash, or any other number that fills its bits.
func Uint64[N ~uint64 | ~int64](c *Coder, n *N) {
	switch {
	case !c.reading:
		c.written = binary.LittleEndian.AppendUint64(c.written, uint64(*n))
	case len(c.unread) < 8:
		c.broken = true
	default:
		*n = N(binary.LittleEndian.Uint64(c.unread))
		c.unread = c.unread[8:]
	}
}

// Uint32 is for a number from 0 to 2³²-1.
func Uint32[N ~uint32 | ~uint8 | ~int](c *Coder, n *N) {
	switch {
	case !c.reading:
		c.written = binary.LittleEndian.AppendUint32(c.written, uint32(*n))
	case len(c.unread) < 4:
		c.broken = true
	default:
		*n = N(binary.LittleEndian.Uint32(c.unread))
		c.unread = c.unread[4:]
	}
}

// Bool codes a flag.
func Bool(c *Coder, b *bool) {
	var n uint8
	if *b {
		n = 1
	}
	Uint32(c, &n)
	if c.reading {
		*b = n == 1
	}
}

// Float keeps every bit.
func Float(c *Coder, f *float64) {
	bits := math.Float64bits(*f)
	Uint64(c, &bits)
	if c.reading {
		*f = math.Float64frombits(bits)
	}
}

// Time keeps the instant, and whether it is given in UTC or in local time.
func Time(c *Coder, t *time.Time) {
	seconds, nanoseconds, isUTC := t.Unix(), t.Nanosecond(), t.Location() == time.UTC
	Uint64(c, &seconds)
	Uint32(c, &nanoseconds)
	Bool(c, &isUTC)
	if !c.reading {
		return
	}
	*t = time.Unix(seconds, int64(nanoseconds))
	if isUTC {
		*t = t.UTC()
	}
}

// length codes how many items follow. Each takes a byte at least, so damage can't ask for much memory.
func (c *Coder) length(n int) int {
	Uint32(c, &n)
	if c.reading && (c.broken || n < 0 || n > len(c.unread)) {
		c.broken = true
		return 0
	}
	return n
}

// String codes any bytes.
func String(c *Coder, s *string) {
	n := c.length(len(*s))
	if c.reading {
		*s, c.unread = string(c.unread[:n]), c.unread[n:]
	} else {
		c.written = append(c.written, *s...)
	}
}

// Slice codes each item with a function. An empty slice is read as nil.
func Slice[S ~[]T, T any](c *Coder, items *S, item func(*Coder, *T)) {
	n := c.length(len(*items))
	if c.reading && n > 0 {
		*items = make(S, n)
	}
	for i := range n {
		item(c, &(*items)[i])
	}
}

// Records is Slice for a long list whose items take size bytes each. One call of
// write or read codes them all, which is several times faster.
func Records[T any](c *Coder, items *[]T, size int, write, read func(data []byte, items []T)) {
	n := c.length(len(*items))
	switch {
	case !c.reading:
		start := len(c.written)
		c.written = append(c.written, make([]byte, n*size)...)
		write(c.written[start:], *items)
	case n > len(c.unread)/size:
		c.broken = true
	case n > 0:
		*items = make([]T, n)
		read(c.unread[:n*size], *items)
		c.unread = c.unread[n*size:]
	}
}

// Strings codes a map. An empty one is read as nil.
func Strings(c *Coder, m *map[string]string) {
	n := c.length(len(*m))
	if !c.reading {
		for _, key := range slices.Sorted(maps.Keys(*m)) {
			String(c, &key)
			String(c, new((*m)[key]))
		}
		return
	}
	if n > 0 {
		*m = make(map[string]string, n)
	}
	for range n {
		var key, value string
		String(c, &key)
		String(c, &value)
		(*m)[key] = value
	}
}
