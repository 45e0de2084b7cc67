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
