package disk

import (
	"testing"
	"time"
)

func TestAStampSettlesOnceItsTickIsOver(t *testing.T) {
	fine, coarse := time.Unix(100, 5), time.Unix(100, 0)
	for _, test := range []struct {
		changed time.Time
		since   time.Duration
		want    bool
	}{
		{fine, -time.Hour, false},
		{fine, 10 * time.Millisecond, false},
		{fine, time.Second, true},
		{coarse, 2 * time.Second, false},
		{coarse, 3 * time.Second, true},
	} {
		if got := (Stamp{changed: test.changed}).SettledBy(test.changed.Add(test.since)); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
