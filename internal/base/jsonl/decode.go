// Package jsonl reads files of JSON records, one a line, as they really are:
// huge, damaged and still being written.
//
// Most of a transcript is tool output that nobody needs. General decoders copy
// or at least step through every byte of it, so this package only indexes where
// each value starts and ends, and decodes a string when it is asked for. Key
// order and spacing change only the speed.
package jsonl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

const (
	// MaxDepth is the deepest nesting of a record.
	MaxDepth = 1000
	// maxValues bounds the index of one record at 48 MiB.
	maxValues = 4 << 20
)

var (
	errCutShort  = errors.New("the record is cut short")
	errTooDeep   = fmt.Errorf("JSON is nested deeper than the limit of %d", MaxDepth)
	errTooWide   = fmt.Errorf("the record has more than the limit of %d values", maxValues)
	errNotObject = errors.New("the text is not a JSON object")
)

// span locates one value. An object's keys and values, or an array's items,
// follow it in the index, up to next.
type span struct{ start, end, next int32 }

// Decoder indexes records. Its zero value is ready. The Values that it gives
// are valid until its next use, and as long as the bytes stay unchanged.
type Decoder struct {
	data  []byte
	spans []span
	// escapedKeys is set where some key of the record holds an escape, so that
	// keys can't be compared as they stand.
	escapedKeys bool
	// topKeys finds the record's own keys, which parsers ask for most. A slot
	// holds the first key that falls into it, or 0.
	topKeys [keySlots]int32
	// sweep is for the lines that no LineReader has swept.
	sweep    sweep
	lastHour knownHour
	// failedAt is where the last syntax error was found.
	failedAt int
	err      error
}

// Parse returns the one JSON value in text, such as a string field that itself
// holds JSON. For anything else it returns a Value that doesn't exist.
func Parse(text []byte) Value {
	if len(text) == 0 {
		return Value{}
	}
	d := new(Decoder)
	value, end, err := d.decode(text, skipPadding(text, 0))
	if err != nil || skipPadding(text, end) != len(text) {
		return Value{}
	}
	return value
}

// Records calls yield for each whole object on a line. A line may be blank,
// padded with NULs, or hold several records, some of them cut short. The error
// describes what had to be skipped, and never quotes it.
func (d *Decoder) Records(line []byte, yield func(Value)) error {
	return d.LineRecords(Line{Data: line, quotes: d.sweep.whole(line)}, yield)
}

// LineRecords is Records for the line that a LineReader has just given.
func (d *Decoder) LineRecords(line Line, yield func(Value)) error {
	if d.indexCompact(line.Data, line.quotes) {
		yield(Value{d, 0})
		return nil
	}
	at, err := d.leading(line.Data, yield)
	if err != nil && !errors.Is(err, errTooDeep) && !errors.Is(err, errTooWide) {
		d.salvage(line.Data[at+1:], yield)
	}
	return err
}

// WholeRecords calls yield for the objects at the start of a line that is still
// being written. What follows them is not yet damage, so nothing is salvaged.
func (d *Decoder) WholeRecords(line []byte, yield func(Value)) {
	_, _ = d.leading(line, yield)
}

// Document calls yield for each object of a file that may span many lines. With
// an error it returns the line where decoding stopped.
func (d *Decoder) Document(text []byte, yield func(Value)) (line int, err error) {
	d.failedAt = 0
	at, err := d.leading(text, yield)
	if err != nil {
		line = 1 + bytes.Count(text[:min(max(at, d.failedAt), len(text))], []byte("\n"))
	}
	return line, err
}

// leading yields objects until one is bad, and returns where that one starts.
func (d *Decoder) leading(text []byte, yield func(Value)) (int, error) {
	for at := skipPadding(text, 0); at < len(text); {
		if text[at] != '{' {
			return at, errNotObject
		}
		record, end, err := d.decode(text, at)
		if err != nil {
			return at, err
		}
		yield(record)
		at = skipPadding(text, end)
	}
	return len(text), nil
}

// salvage yields the whole records at the end of a damaged line. It finds
// their starts by matching brackets backwards, which stays linear however the
// line is broken.
func (d *Decoder) salvage(line []byte, yield func(Value)) {
	var starts []int
	for rest := line; ; {
		rest = bytes.TrimRight(rest, " \t\r\n\x00")
		start := openingBrace(rest)
		if start < 0 {
			break
		}
		if _, end, err := d.decode(rest, start); err != nil || end != len(rest) {
			break
		}
		starts, rest = append(starts, start), rest[:start]
	}
	for i := len(starts) - 1; i >= 0; i-- {
		if record, _, err := d.decode(line, starts[i]); err == nil {
			yield(record)
		}
	}
}

// openingBrace returns where the object that ends text starts, or -1.
func openingBrace(text []byte) int {
	if len(text) == 0 || text[len(text)-1] != '}' {
		return -1
	}
	depth, quoted := 0, false
	for i := len(text) - 1; i >= 0; i-- {
		switch c := text[i]; {
		case c == '"' && !escaped(text, i):
			quoted = !quoted
		case quoted:
		case c == '}':
			depth++
		case c == '{':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// escaped reports whether an odd number of backslashes stands before text[i].
func escaped(text []byte, i int) bool {
	n := 0
	for n < i && text[i-1-n] == '\\' {
		n++
	}
	return n%2 == 1
}

func skipPadding(text []byte, at int) int {
	for at < len(text) {
		switch c := text[at]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == 0:
			at++
		case c == 0xEF && bytes.HasPrefix(text[at:], []byte("\uFEFF")):
			at += len("\uFEFF")
		default:
			return at
		}
	}
	return at
}

func (d *Decoder) decode(data []byte, at int) (Value, int, error) {
	d.data, d.spans, d.escapedKeys, d.err = data, d.spans[:0], false, nil
	clear(d.topKeys[:])
	end := d.value(at, 0)
	switch {
	case end >= 0:
		return Value{d, 0}, end, nil
	case d.err != nil:
		return Value{}, 0, d.err
	case d.failedAt >= len(data):
		return Value{}, 0, errCutShort
	}
	return Value{}, 0, fmt.Errorf("invalid JSON at byte %d", d.failedAt+1)
}

// value indexes the value at data[at], and returns its end or -1.
func (d *Decoder) value(at, depth int) int {
	if at >= len(d.data) {
		return d.fail(at)
	}
	if len(d.spans) >= maxValues {
		d.err = errTooWide
		return -1
	}
	switch d.data[at] {
	case '"':
		return d.leaf(at, stringEnd(d.data, at+1))
	case '{', '[':
		return d.container(at, depth)
	}
	end := scalarEnd(d.data, at)
	if end == at {
		return d.fail(at)
	}
	return d.leaf(at, end)
}

func (d *Decoder) leaf(start, end int) int {
	if end < 0 {
		return d.fail(len(d.data))
	}
	d.spans = append(d.spans, span{int32(start), int32(end), int32(len(d.spans) + 1)})
	return end
}

func (d *Decoder) container(start, depth int) int {
	if depth >= MaxDepth {
		d.err = errTooDeep
		return -1
	}
	data, self := d.data, len(d.spans)
	d.spans = append(d.spans, span{start: int32(start)})
	isObject, closer := data[start] == '{', data[start]+2 // } follows { by two, and so does ] [
	at, c := nextByte(data, start+1)
	for more := c != closer; more; {
		if isObject {
			if c != '"' {
				return d.fail(at)
			}
			keyStart := at
			if at = d.leaf(at, d.keyEnd(at+1)); at < 0 {
				return -1
			}
			if slot := &d.topKeys[slotOf(at-keyStart-2, data[keyStart+1], data[at-2])]; depth == 0 && *slot == 0 {
				*slot = int32(len(d.spans) - 1)
			}
			if at, c = nextByte(data, at); c != ':' {
				return d.fail(at)
			}
			at, _ = nextByte(data, at+1)
		}
		if at = d.value(at, depth+1); at < 0 {
			return -1
		}
		switch at, c = nextByte(data, at); c {
		case ',':
			at, c = nextByte(data, at+1)
		case closer:
			more = false
		default:
			return d.fail(at)
		}
	}
	d.spans[self].end, d.spans[self].next = int32(at+1), int32(len(d.spans))
	return at + 1
}

const keySlots = 128

func slotOf(length int, first, last byte) int {
	return (length*7 + int(first)*9 + int(last)) & (keySlots - 1)
}

// keyEnd is stringEnd for keys, which are short. It tests eight bytes at once.
func (d *Decoder) keyEnd(start int) int {
	data := d.data
	for at := start; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		if zeros := zeroBytes(word^ones*'"') | zeroBytes(word^ones*'\\'); zeros != 0 {
			if at += bits.TrailingZeros64(zeros) / 8; data[at] == '"' {
				return at + 1
			}
			break
		}
	}
	end := stringEnd(data, start)
	d.escapedKeys = d.escapedKeys || end >= 0 && bytes.IndexByte(data[start:end], '\\') >= 0
	return end
}

func (d *Decoder) fail(at int) int {
	d.failedAt = at
	return -1
}

// nextByte skips white space. At the end of data the byte is zero.
func nextByte(data []byte, at int) (int, byte) {
	for ; at < len(data); at++ {
		if c := data[at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return at, c
		}
	}
	return at, 0
}

// scalarEnd returns the end of the number or literal at data[at], or at.
func scalarEnd(data []byte, at int) int {
	word := ""
	switch data[at] {
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'n':
		word = "null"
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		for at++; at < len(data); at++ {
			if c := data[at]; c-'0' > 9 && c != '.' && c|0x20 != 'e' && c != '-' && c != '+' {
				break
			}
		}
	}
	if end := at + len(word); end <= len(data) && string(data[at:end]) == word {
		return end
	}
	return at
}

// stringEnd returns the position after the quote that closes the string whose
// text starts at data[at], or -1.
func stringEnd(data []byte, at int) int {
	for {
		at = nextQuote(data, at)
		if at < 0 {
			return -1
		}
		if data[at-1] != '\\' || !escaped(data, at) {
			return at + 1
		}
		at++
	}
}

func nextQuotePortable(data []byte, at int) int {
	if i := bytes.IndexByte(data[at:], '"'); i >= 0 {
		return at + i
	}
	return -1
}
