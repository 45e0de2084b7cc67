package words

import (
	"encoding/binary"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Eight bytes are tested at once. These have the lowest and the highest bit of each.
const ones, tops = 0x0101010101010101, 0x8080808080808080

// Lower is strings.ToLower, but quicker for ASCII.
func Lower(text string) string {
	if lower, isASCII := lowerASCII(text); isASCII {
		return lower
	}
	return strings.ToLower(text)
}

// fold is Lower, and also writes each character in its usual form.
func fold(text string) string {
	if lower, isASCII := lowerASCII(text); isASCII {
		return lower
	}
	return strings.ToLower(norm.NFKC.String(text))
}

func lowerASCII(text string) (lower string, isASCII bool) {
	var all, capitals uint64
	at := 0
	for ; at+8 <= len(text); at += 8 {
		eight := binary.LittleEndian.Uint64([]byte(text[at : at+8]))
		all |= eight
		capitals |= capitalsIn(eight)
	}
	for _, c := range []byte(text[at:]) {
		all |= uint64(c)
		capitals |= capitalsIn(uint64(c))
	}
	if isASCII = all&tops == 0; !isASCII || capitals == 0 {
		return text, isASCII
	}

	var out strings.Builder
	out.Grow(len(text) + 8)
	for at = 0; at < len(text); at += 8 {
		var room [8]byte
		if at+8 <= len(text) {
			copy(room[:], text[at:at+8])
		} else {
			copy(room[:], text[at:])
		}
		eight := binary.LittleEndian.Uint64(room[:])
		binary.LittleEndian.PutUint64(room[:], eight|capitalsIn(eight)>>2)
		out.Write(room[:])
	}
	return out.String()[:len(text)], true
}

// capitalsIn has the highest bit of each byte from A to Z, if all eight are ASCII.
func capitalsIn(eight uint64) uint64 {
	return (eight + ones*(0x80-'A')) &^ (eight + ones*(0x7f-'Z')) & tops
}
