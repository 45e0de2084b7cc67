package pipetest_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestPublishedRatesComeOutOfReportAndSQL(t *testing.T) {
	testenv.Slow(t, "builds the binary, and collects 3,500 sessions")
	dsn := pipetest.Paper(t)
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"report", "substitution-totals"}, "12.1%"},
		{[]string{"report", "neither-totals"}, "38.0%"},
		{[]string{"sql", "--format", "csv", "SELECT count() FROM sessions"}, "\n3500"},
		{[]string{"sql", "--format", "csv", "SELECT count() FROM verdicts"}, "\n1500"},
		{[]string{"sql", "--format", "csv", `SELECT count(), countIf(outcome = 'substituted') / count(), countIf(outcome = 'neither') / count()
			FROM verdicts WHERE asked AND NOT deliberate AND NOT maintenance`}, "\n1000,0.121,0.38"},
	} {
		args := slices.Concat(c.args, []string{"--clickhouse", dsn, "--data", t.TempDir()})
		out, err := exec.CommandContext(t.Context(), testenv.Binary(t), args...).CombinedOutput()
		if err != nil || !strings.Contains(string(out), c.want) {
			t.Errorf("%q: want %q, got %v:\n%s", c.args, c.want, err, out)
		}
	}
}
