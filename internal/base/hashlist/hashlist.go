// Package hashlist is how a collector's state stores a list of 64-bit hashes:
// as base64 of eight bytes for each, the highest byte first.
package hashlist

import (
	"encoding/base64"
	"encoding/binary"
)

// Encode returns the text of a list.
func Encode[H ~uint64](hashes []H) []byte {
	packed := make([]byte, 0, 8*len(hashes))
	for _, hash := range hashes {
		packed = binary.BigEndian.AppendUint64(packed, uint64(hash))
	}
	return base64.StdEncoding.AppendEncode([]byte{}, packed)
}

// Decode returns the list that a text holds.
func Decode[H ~uint64](text []byte) ([]H, error) {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	hashes := make([]H, len(packed)/8)
	for i := range hashes {
		hashes[i] = H(binary.BigEndian.Uint64(packed[8*i:]))
	}
	return hashes, err
}
