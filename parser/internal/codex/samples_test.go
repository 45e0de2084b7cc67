package codex

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// A collector's state holds these hashes, so they must never change.
func TestASampleIsFoundByThePlainHashOfItsBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := make([]byte, 60)
		for i := range text {
			text[i] = "ab\xff"[random.IntN(3)]
		}
		start := random.IntN(len(text))
		stretch := text[start:min(len(text), start+1+random.IntN(maxSampleBytes))]
		s := sample{Size: len(stretch)}
		for _, b := range stretch {
			s.Hash = s.Hash*hashBase + uint32(b)
		}
		searched := text[:random.IntN(len(text)+1)]
		if hashOf(stretch) != s.Hash || s.isIn(searched) != bytes.Contains(searched, stretch) {
			t.Fatalf("%q has the hash %d, want %d, and is in %q: %v", stretch, hashOf(stretch), s.Hash, searched, s.isIn(searched))
		}
	}
}
