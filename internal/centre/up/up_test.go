package up_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/centre/up"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func claim(t *testing.T, dir string) *up.Claim {
	t.Helper()
	c, err := up.NewClaim(t.Context(), dir, "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Release)
	return c
}

// sending returns a pipeline whose collector sends one use in a session.
func sending(t *testing.T, session string) up.Config {
	return up.Config{
		CollectorID: "laptop",
		Collect: func(ctx context.Context, publisher *bus.Publisher) error {
			data, err := json.Marshal(testenv.Envelope(testenv.UseOf(session, "deploy")))
			if err := errors.Join(err, publisher.Publish(ctx, session, data)); err != nil {
				return err
			}
			<-ctx.Done()
			return nil
		},
		Page: func(*store.Store) (http.Handler, error) {
			return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }), nil
		},
		Ready: func() {}, Progress: io.Discard, Logger: testenv.Logger(t),
	}
}

func status(url string) int {
	response, err := http.Get(url)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func runUntil(t *testing.T, dir string, config up.Config, sessions string) {
	t.Helper()
	c := claim(t, dir)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- c.Run(ctx, config) }()
	defer func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
		c.Release()
	}()

	running, err := up.Find(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "readiness", func() bool { return status(running.URL+"readyz") == http.StatusOK })
	if got := status(running.URL); got != http.StatusTeapot {
		t.Errorf("the page answered %d", got)
	}
	for path, want := range map[string]os.FileMode{dir: 0o700, filepath.Join(dir, "up.json"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	db := testenv.Migrated(t, running.ClickHouse)
	testenv.Eventually(t, sessions, func() bool { return testenv.Answer(t, db, "SELECT session FROM uses ORDER BY 1") == sessions })
}

func TestRowsOutlastARestart(t *testing.T) {
	testenv.Library(t)
	dir := filepath.Join(t.TempDir(), "data")
	runUntil(t, dir, sending(t, "a"), "[[a]]")
	runUntil(t, dir, sending(t, "b"), "[[a] [b]]")
}

func TestOutsideServers(t *testing.T) {
	dir, config := t.TempDir(), sending(t, "a")
	config.NATS, config.ClickHouse = testenv.NATS(t), testenv.EmptyClickHouseDSN(t)
	runUntil(t, dir, config, "[[a]]")
	if entries, err := os.ReadDir(dir); err != nil || slices.ContainsFunc(entries, fs.DirEntry.IsDir) {
		t.Errorf("want no server's folder; got %v, %v", entries, err)
	}
}

func TestCollectorsFailureEndsTheRun(t *testing.T) {
	config, failure := sending(t, "a"), errors.New("no room")
	config.ClickHouse = testenv.EmptyClickHouseDSN(t)
	config.Collect = func(context.Context, *bus.Publisher) error { return failure }
	if err := claim(t, t.TempDir()).Run(t.Context(), config); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func TestReadinessFollowsTheCollector(t *testing.T) {
	var stuck atomic.Bool
	config := sending(t, "a")
	config.ClickHouse = testenv.EmptyClickHouseDSN(t)
	config.Collecting = func(context.Context) error {
		if stuck.Load() {
			return errors.New("reading is paused")
		}
		return nil
	}
	c := claim(t, t.TempDir())
	done := make(chan error)
	go func() { done <- c.Run(t.Context(), config) }()
	t.Cleanup(func() { <-done })
	for _, want := range []int{http.StatusOK, http.StatusServiceUnavailable, http.StatusOK} {
		stuck.Store(want != http.StatusOK)
		testenv.Eventually(t, http.StatusText(want), func() bool { return status(c.URL()+"readyz") == want })
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	first := claim(t, dir)
	refused := func(dir, listen, want string) {
		t.Helper()
		if _, err := up.NewClaim(t.Context(), dir, listen); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	refused(dir, first.Address(), "already running on "+dir)
	refused(t.TempDir(), first.Address(), "pass another with --listen")
	refused(t.TempDir(), "7480", "HOST:PORT")
}

func TestFindIgnoresWhatAKilledRunLeft(t *testing.T) {
	dir := t.TempDir()
	claim(t, dir).Release()
	if err := os.WriteFile(filepath.Join(dir, "up.json"), []byte(`{"pid":1}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{dir, filepath.Join(dir, "missing")} {
		if _, err := up.Find(t.Context(), dir); !errors.Is(err, up.ErrNotRunning) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}
