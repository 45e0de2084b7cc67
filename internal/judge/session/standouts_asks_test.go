package session

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestOnlyAsksThatHaveEndedAreLeftOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s standouts
	var asks []ask
	leftOut := 0
	for i := range 2000 {
		now := time.Unix(int64(1000+i-random.IntN(4)), 0) // times repeat, and go back
		if random.IntN(300) == 0 {
			asks = nil
		}
		ended := len(asks) - len(s.asksBeyond(asks, now))
		leftOut += ended
		for k := range asks {
			a := &asks[k]
			if k < ended && (a.covers(now) || a.At.Equal(now)) {
				t.Fatalf("%+v is left out at %v", a, now)
			}
			if a.At.Before(now) && a.covers(now) {
				a.Until = now
			}
		}
		asks = append(asks, ask{At: now})
	}
	if leftOut == 0 {
		t.Error("no ask was left out")
	}
}
