//go:build !purego

package jsonl

import "golang.org/x/sys/cpu"

// nextQuote returns the position of a quote from data[at] on, or -1. It passes
// over only quotes that are certainly escaped. Source code in a tool's output
// has one every few dozen bytes, and stopping at each would halve the speed.
func nextQuote(data []byte, at int) int {
	if cpu.X86.HasAVX2 && at >= 2 {
		if at = skipTextAVX2(data, at); at < len(data) && data[at] == '"' {
			return at
		}
	}
	return nextQuotePortable(data, at)
}

// skipTextAVX2 advances from at, which must be 2 or more, to the first quote
// that doesn't follow exactly one backslash, or to within 32 bytes of the end.
//
//go:noescape
func skipTextAVX2(data []byte, at int) int

// find marks a line, or returns false on a processor that can't do it quickly.
func (m *lineMarks) find(line []byte) bool {
	if !cpu.X86.HasAVX2 {
		return false
	}
	whole := len(line) &^ 63
	var tail [64]byte
	tail[copy(tail[:], line[whole:])] = '"'
	backslashes := markAVX2(line[:whole], &m.quotes[0], &m.stops[0], 0)
	markAVX2(tail[:], &m.quotes[whole/8], &m.stops[whole/8], backslashes)
	return true
}

// markAVX2 fills both bitmaps for data, which is whole blocks of 64 bytes. It takes
// the bits of the backslashes in the block before data, and returns its last's.
//
//go:noescape
func markAVX2(data []byte, quotes, stops *byte, backslashes uint64) uint64
