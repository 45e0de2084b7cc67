package jsonl

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// shortEscapes maps the byte after a backslash to what the two stand for.
var shortEscapes = [256]byte{'n': '\n', '"': '"', 't': '\t', '\\': '\\', 'r': '\r', '/': '/', 'b': '\b', 'f': '\f'}

func isVerbatim(raw []byte) bool { return bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) }

func unescape(raw []byte) string {
	if isVerbatim(raw) {
		return string(raw)
	}
	// No escape is shorter than what it stands for, so out never runs ahead of raw.
	out, size := make([]byte, len(raw)), 0
	var seen uint64 // the bits of all bytes that were copied
	for len(raw) > 0 {
		if len(raw) >= 8 {
			eight := binary.LittleEndian.Uint64(raw)
			binary.LittleEndian.PutUint64(out[size:], eight)
			seen |= eight
			backslashes := zeroBytes(eight ^ ones*'\\')
			if backslashes == 0 {
				raw, size = raw[8:], size+8
				continue
			}
			plain := bits.TrailingZeros64(backslashes) / 8
			raw, size = raw[plain:], size+plain
		}
		switch {
		case raw[0] != '\\' || len(raw) == 1:
			out[size] = raw[0]
			seen |= uint64(raw[0])
			raw, size = raw[1:], size+1
		case shortEscapes[raw[1]] != 0:
			out[size] = shortEscapes[raw[1]]
			raw, size = raw[2:], size+1
		default:
			r, length := unicodeEscape(raw)
			raw, size = raw[length:], size+utf8.EncodeRune(out[size:], r)
		}
	}
	text := unsafe.String(&out[0], size) // nothing else refers to out
	if seen&tops == 0 || utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

// Eight bytes are tested at once. These have the lowest and the highest bit of each.
const ones, tops = 0x0101010101010101, 0x8080808080808080

// zeroBytes has the highest bit of the first byte that is zero, and perhaps of later ones.
func zeroBytes(eight uint64) uint64 { return (eight - ones) &^ eight & tops }

// unicodeEscape decodes the \u escape that starts raw. Any other backslash
// stands for itself.
func unicodeEscape(raw []byte) (rune, int) {
	r, ok := hexEscape(raw)
	if !ok {
		return '\\', 1
	}
	if low, ok := hexEscape(raw[6:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6 // EncodeRune replaces a lone surrogate
}

func hexEscape(raw []byte) (rune, bool) {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(raw[2:6]), 16, 16)
	return rune(n), err == nil
}
