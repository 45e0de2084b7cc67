package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestReportReadsDatesInUTC(t *testing.T) {
	dsn := testenv.ClickHouseDSN(t)
	catalogtest.Insert(t, testenv.Migrated(t, dsn), catalogtest.History()...)
	for format, want := range map[string]string{
		"html":     "2026-03-04 00:00 to 2026-03-05 00:00 UTC</b>: 3 sessions",
		"markdown": "2026-03-04 00:00 to 2026-03-05 00:00 UTC**: 3 sessions",
		"table":    "Sessions: 3  Machines: 2  Dates and times: UTC",
	} {
		cmd := command(t, "report", "--clickhouse", dsn, "--since", "2026-03-04", "--until", "2026-03-05", "--format", format)
		if format == "table" {
			cmd.Args = append(cmd.Args, "shadowing-rate")
		}
		// There, noon UTC is on the next day.
		cmd.Env = append(cmd.Environ(), "TZ=Pacific/Kiritimati")
		out, err := cmd.Output()
		if err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v, and no %q in:\n%s", format, err, want, out)
		}
	}
	run(t, "report", "substitution", "--format", "html").want(t, 2, "takes no names")
}

func TestServePostsTheWeeklyDigest(t *testing.T) {
	dsn := testenv.ClickHouseDSN(t)
	messages := make(chan string, 10)
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		messages <- string(body)
	}))
	defer chat.Close()

	cmd := command(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--clickhouse", dsn, "--weekly-digest")
	cmd.Env = append(cmd.Environ(), "SKILLTAIL_WEBHOOK="+chat.URL)
	must(t, cmd.Start())
	testenv.Eventually(t, "a digest", func() bool { return len(messages) > 0 })
	if message := <-messages; !strings.Contains(message, "skilltail digest") || !strings.Contains(message, "no session was reported") {
		t.Errorf("message: %s", message)
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	must(t, cmd.Wait())
}
