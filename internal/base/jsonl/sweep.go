package jsonl

import (
	"bytes"
	"math"
)

const (
	blockBytes = 64
	// maxQuotes bounds the list at 1 MiB. A line with more takes the general path.
	maxQuotes = 256 << 10
	// noQuote follows the last quote, and lies beyond any line.
	noQuote = math.MaxInt32 - 2
)

// sweeper is vector code. It takes text block by block, as long as one more byte
// follows the block and quotes has room for a block of them. It stops at a newline,
// and reports whether it met one. Text starts at the state's offset.
type sweeper func(state *sweepState, text []byte, quotes []int32) (atNewline bool)

// sweepBlocks is nil on a processor that has no sweeper.
var sweepBlocks = append(sweepers(), nil)[0]

// sweepState is what a sweeper carries from one block to the next.
type sweepState struct {
	// offset is how far it has come in the line, and count how many quotes it has listed.
	offset, count int
	// backslashes has a bit for each in the block before.
	backslashes uint64 //nolint:unused // vector code uses it
	// escapes is not zero if a backslash has come since the last listed quote.
	escapes uint64 //nolint:unused // vector code uses it
	// escapedKeys is not zero once text with a backslash has ended in `":`, but not in `\":`.
	escapedKeys uint64
}

// sweep finds a line's end and its quotes in one pass. It leaves out the quotes
// that follow exactly one backslash, so most of a tool's output costs no more
// than the search for its end.
type sweep struct {
	state  sweepState
	quotes []int32
	// tail is room for the last bytes, which fill no block.
	tail [blockBytes + 1]byte
	// listed is how many quotes the line has so far, and -1 if they are not known.
	listed int
}

// reset starts on another line.
func (s *sweep) reset() {
	s.state = sweepState{}
	s.listed = 0
}

// toNewline returns the position of the first newline, or -1. Until reset, each
// text must start with the one before, which is not searched again.
func (s *sweep) toNewline(text []byte) int {
	for sweepBlocks != nil && s.listed >= 0 {
		if sweepBlocks(&s.state, text[s.state.offset:], s.quotes) {
			s.listed = s.state.count
			return s.state.offset
		}
		if s.state.count+blockBytes < len(s.quotes) {
			return s.throughTail(text)
		}
		if len(s.quotes) == maxQuotes {
			break
		}
		s.quotes = append(s.quotes, make([]int32, max(len(s.quotes), 1024))...)
	}
	s.listed = -1
	from := s.state.offset
	s.state.offset = len(text)
	if i := bytes.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return -1
}

// throughTail sweeps a padded copy of the last bytes, and then steps back, since more may follow them.
func (s *sweep) throughTail(text []byte) int {
	before := s.state
	clear(s.tail[copy(s.tail[:], text[before.offset:]):])
	atNewline := sweepBlocks(&s.state, s.tail[:], s.quotes)
	s.listed = s.state.count
	if atNewline {
		return s.state.offset
	}
	before.escapedKeys = s.state.escapedKeys
	s.state = before
	return -1
}

// found returns the positions of the line's quotes, and then noQuote. It is nil
// where they are not known, or where a key may hold an escape.
func (s *sweep) found() []int32 {
	if s.listed < 0 || s.state.escapedKeys != 0 {
		return nil
	}
	s.quotes[s.listed] = noQuote
	return s.quotes[:s.listed+1]
}

// whole is found for a line that is all there.
func (s *sweep) whole(line []byte) []int32 {
	s.reset()
	if sweepBlocks == nil || len(line) > MaxLineBytes || s.toNewline(line) >= 0 {
		return nil
	}
	return s.found()
}
