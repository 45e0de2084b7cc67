package jsonl

import (
	"errors"
	"fmt"
	"io"
)

const (
	// MaxLineBytes is the length of the longest line, without its newline.
	MaxLineBytes = 64 << 20
	// chunkBytes is small enough for a chunk to stay in the processor's cache
	// between being read and being indexed.
	chunkBytes = 128 << 10
)

// ErrLineTooLong is the cause for skipping a Line that is TooLong.
var ErrLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLineBytes>>20)

// Line is the bytes up to a newline. Only byte 0x0A ends a line.
type Line struct {
	// Data is valid until the next line is read. It is empty if TooLong.
	Data []byte
	// Size is how many bytes of the input the line took, with its newline.
	Size int64
	// Ended is false for a last line that has no newline yet.
	Ended   bool
	TooLong bool

	// quotes is what the search for the newline found on its way, as sweep.found gives it.
	quotes []int32
}

// LineReader splits a stream into lines, in bounded memory. Its zero value is
// ready for Reset, and it must be closed.
type LineReader struct {
	source     io.Reader
	buffer     []byte
	reserved   bool
	start, end int
	err        error
	sweep      sweep
}

// Reset starts on another stream and keeps the buffer.
func (r *LineReader) Reset(source io.Reader) {
	*r = LineReader{source: source, buffer: r.buffer, reserved: r.reserved, sweep: r.sweep}
}

// Close frees the buffer, and with it the last line. The reader can be Reset again.
func (r *LineReader) Close() {
	if r.reserved {
		unreserve(r.buffer)
	}
	*r = LineReader{}
}

// Next returns the next line, or io.EOF. After any other error the bytes since
// the last newline are not returned.
func (r *LineReader) Next() (Line, error) {
	var dropped int64
	for r.sweep.reset(); ; {
		held := r.buffer[r.start:r.end]
		if end := r.sweep.toNewline(held); end >= 0 {
			r.start += end + 1
			return r.newLine(held[:end], dropped, true), nil
		}
		if r.err != nil {
			if !errors.Is(r.err, io.EOF) || len(held) == 0 && dropped == 0 {
				return Line{}, r.err
			}
			r.start = r.end
			return r.newLine(held, dropped, false), nil
		}
		if len(held) > MaxLineBytes || dropped > 0 {
			dropped += int64(len(held))
			r.start = r.end
			r.sweep.reset()
		}
		r.fill()
	}
}

func (r *LineReader) newLine(data []byte, dropped int64, ended bool) Line {
	line := Line{Data: data, Size: dropped + int64(len(data)), Ended: ended, quotes: r.sweep.found()}
	if line.Size > MaxLineBytes {
		line.Data, line.TooLong = nil, true
	}
	if ended {
		line.Size++
	}
	return line
}

func (r *LineReader) fill() {
	held := r.buffer[r.start:r.end]
	if need := len(held) + chunkBytes; need > len(r.buffer) {
		r.grow(need)
		copy(r.buffer, held)
	} else if r.start > 0 {
		copy(r.buffer, held)
	}
	r.start, r.end = 0, len(held)
	var n int
	n, r.err = r.source.Read(r.buffer[r.end : r.end+chunkBytes])
	r.end += n
}

func (r *LineReader) grow(need int) {
	if need > 2*chunkBytes {
		if r.buffer = reserve(); r.buffer != nil {
			r.reserved = true
			return
		}
	}
	r.buffer = make([]byte, min(2*need, MaxLineBytes+chunkBytes))
}
