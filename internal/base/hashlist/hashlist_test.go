package hashlist

import (
	"slices"
	"testing"
)

func TestTheStoredTextStaysTheSame(t *testing.T) {
	hashes, text := []uint64{1, 0xfffe_fdfc_fbfa_f9f8}, "AAAAAAAAAAH//v38+/r5+A=="
	if got := string(Encode(hashes)); got != text {
		t.Errorf("encoded as %s, want %s", got, text)
	}
	if got, err := Decode[uint64]([]byte(text)); err != nil || !slices.Equal(got, hashes) {
		t.Errorf("decoded as %x (%v), want %x", got, err, hashes)
	}
	if _, err := Decode[uint64]([]byte("not base64")); err == nil {
		t.Error("a damaged text was taken")
	}
}
