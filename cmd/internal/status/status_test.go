package status_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/status"
	"github.com/skilltail/skilltail/collector"
)

func TestEachTroubleHasOneProblemWithItsRemedy(t *testing.T) {
	for _, c := range []struct {
		trouble      func(*collector.Status)
		what, remedy string
		blocking     bool
	}{
		{func(s *collector.Status) { s.Running = false }, "not running", "skilltail collect", true},
		{func(s *collector.Status) { s.Undelivered = "unplugged" }, "unplugged", "network", true},
		{func(s *collector.Status) { s.Paused = collector.ErrOutboxFull.Error() }, "outbox is full", "outbox_bytes", true},
		{func(s *collector.Status) { s.Paused = "file too large" }, "file too large", "Free some space", true},
		{func(s *collector.Status) { s.DamagedState = "state.db.damaged" }, "state.db.damaged", "Check the disk", false},
		{func(s *collector.Status) { s.ClockBehind = true }, "in the future", "Check the clock", false},
		{func(s *collector.Status) { s.Degraded = "no watches" }, "no watches", "max_user_watches", false},
		{func(s *collector.Status) { s.Files = 0 }, "No transcripts", "CLAUDE_CONFIG_DIR", false},
	} {
		s := collector.Status{Running: true, Files: 1}
		c.trouble(&s)
		got := status.Problems(s, status.Policy{})
		if len(got) != 1 || got[0].Blocking != c.blocking ||
			!strings.Contains(got[0].What, c.what) || !strings.Contains(got[0].Remedy, c.remedy) {
			t.Errorf("%s: got %+v", c.what, got)
		}
	}
}

func TestDescribeGivesAgesAndNoControlCharacters(t *testing.T) {
	now := time.Now()
	var out strings.Builder
	status.Describe(&out, collector.Status{ID: "laptop", LastAck: now.Add(-3 * time.Hour), Undelivered: "\x1b[2J"}, status.Policy{}, now)
	if text := out.String(); !strings.Contains(text, "3 hours ago") || strings.Contains(text, "\x1b") {
		t.Errorf("got %q", text)
	}
}
