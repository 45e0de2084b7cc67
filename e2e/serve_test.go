package e2e

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestServeAlertsAndAsksForItsToken(t *testing.T) {
	const token = "a-token-that-is-long-enough"
	dsn := testenv.ClickHouseDSN(t)
	shadowed, clean := catalogtest.History()[0], catalogtest.History()[2]
	shadowed.StartedAt = time.Now().Add(-time.Minute)
	clean.StartedAt, clean.Evidence = time.Now().Add(-time.Hour), schema.EvidenceObserved
	catalogtest.Insert(t, testenv.Migrated(t, dsn), clean, shadowed)
	messages := make(chan string, 10)
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		messages <- string(body)
	}))
	defer chat.Close()

	cmd := command(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--clickhouse", dsn)
	cmd.Env = append(cmd.Environ(), "SKILLTAIL_WEBHOOK="+chat.URL, "SKILLTAIL_TOKEN="+token)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	url := strings.TrimSpace(strings.TrimPrefix(line, "skilltail is serving at"))

	testenv.Eventually(t, "an alert", func() bool { return len(messages) > 0 })
	if message := <-messages; !strings.Contains(message, "`~/deploy` hides `p/deploy`") || !strings.Contains(message, url+"?dashboard=") {
		t.Errorf("message: %s", message)
	}
	for _, c := range []struct {
		path, token string
		want        int
	}{{"readyz", "", 200}, {"api/v1/catalog", "", 401}, {"api/v1/catalog", token, 200}} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+c.path, nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+c.token)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		response.Body.Close()
		if response.StatusCode != c.want {
			t.Errorf("%+v: got %d", c, response.StatusCode)
		}
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	must(t, cmd.Wait())
}

func TestOpenAddressNeedsAToken(t *testing.T) {
	run(t, "serve", "--data", t.TempDir(), "--listen", ":0", "--clickhouse", testenv.ClickHouseDSN(t)).want(t, 2, "--token-file")
}
