package intent

import "encoding/binary"

// hints finds any of a few words in one pass, in any letter case. It goes by
// four bytes of each, and so may find what isn't there.
type hints [256]uint32

// hintsOf needs words of four bytes or more.
func hintsOf(words ...string) *hints {
	h := new(hints)
	for _, word := range words {
		four := fourAt(word, 0)
		slot := h.slotOf(four)
		if *slot != 0 {
			panic("two hints share a slot: " + word)
		}
		*slot = four
	}
	return h
}

func (h *hints) slotOf(four uint32) *uint32 { return &h[four*0x9e3779b1>>24] }

// fourAt sets the bit in which a small letter differs from its capital.
func fourAt(text string, at int) uint32 {
	return binary.LittleEndian.Uint32([]byte(text[at:at+4])) | 0x20202020
}

func (h *hints) mayBeIn(text string) bool {
	for at := 0; at+4 <= len(text); at++ {
		if four := fourAt(text, at); *h.slotOf(four) == four {
			return true
		}
	}
	return false
}
