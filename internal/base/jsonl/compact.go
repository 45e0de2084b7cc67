package jsonl

import (
	"encoding/binary"
	"math/bits"
)

const (
	// A longer line is nearly all text, which the general path skips as fast.
	maxCompactBytes = 32 << 10
	maxCompactDepth = 32
)

// marks has a bit for each byte of a line, and one more that ends every search.
type marks [maxCompactBytes/8 + 24]byte

// next returns the first marked position from at on.
func (m *marks) next(at int) int {
	for {
		if word := binary.LittleEndian.Uint64(m[at>>3:]) >> (at & 7); word != 0 {
			return at + bits.TrailingZeros64(word)
		}
		at = at&^7 + 64
	}
}

// lineMarks tells where strings may end.
type lineMarks struct {
	// quotes leaves out those that follow exactly one backslash.
	quotes marks
	// stops has every quote and backslash.
	stops marks
}

// indexCompact is the fast path for a line as agents write it: one object, with
// no space between tokens and no escape in a key. It builds the index that
// decode would. For any other line it returns false, and decode must be called.
func (d *Decoder) indexCompact(line []byte) bool {
	if len(line) < 2 || len(line) > maxCompactBytes || line[0] != '{' || line[len(line)-1] != '}' {
		return false
	}
	if d.marks == nil {
		d.marks = new(lineMarks)
	}
	if !d.marks.find(line) {
		return false
	}
	d.data, d.escapedKeys = line, false
	clear(d.topKeys[:])

	// The index is never grown here, since a call would slow the loop. While a
	// container is open, its span's next is the container around it.
	spans, n, open, depth := d.spans[:cap(d.spans)], 0, -1, 0
	closer, last := byte(0), len(line)-1
	for at := 0; ; {
		if n+2 > len(spans) {
			return false
		}
		if closer == '}' {
			end := d.marks.stops.next(at + 1)
			if end+1 >= last || line[at] != '"' || line[end] != '"' || line[end+1] != ':' {
				return false
			}
			if depth == 1 {
				if slot := &d.topKeys[slotOf(end-at-1, line[at+1], line[end-1])]; *slot == 0 {
					*slot = int32(n)
				}
			}
			spans[n] = span{int32(at), int32(end + 1), int32(n + 1)}
			n, at = n+1, end+2
		}
		start := at
		switch c := line[at]; c {
		case '"':
			for at = d.marks.quotes.next(at + 1); at < last && line[at-1] == '\\' && escaped(line, at); {
				at = d.marks.quotes.next(at + 1)
			}
			at++
		case '{', '[':
			if at += 2; line[start+1] == c+2 { // } follows { by two, and so does ] [
				break
			}
			if depth++; depth > maxCompactDepth {
				return false
			}
			spans[n] = span{start: int32(start), next: int32(open)}
			n, open, closer, at = n+1, n, c+2, start+1
			continue
		default:
			if at = scalarEnd(line, at); at == start {
				return false
			}
		}
		if at > last || open < 0 {
			return false
		}
		spans[n] = span{int32(start), int32(at), int32(n + 1)}
		for n++; line[at] != ','; at++ {
			if line[at] != closer {
				return false
			}
			container := &spans[open]
			open, container.end, container.next = int(container.next), int32(at+1), int32(n)
			if depth--; depth == 0 || at == last {
				d.spans = spans[:n]
				return depth == 0 && at == last
			}
			closer = line[spans[open].start] + 2
		}
		at++
	}
}
