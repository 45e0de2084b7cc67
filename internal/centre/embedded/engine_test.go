package embedded_test

import (
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func withUser(t *testing.T, address string, user *url.Userinfo) *url.URL {
	t.Helper()
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	parsed.User = user
	return parsed
}

// Without a terminal as its input, the engine aborts on the first of these.
func TestEngineSurvivesBadLoginsAndGarbage(t *testing.T) {
	engine := testenv.OwnEngine(t)
	pid, dsn := engine.Process().Pid, engine.DSN("system")
	for range 20 {
		for _, user := range []*url.Userinfo{url.UserPassword("skilltail", "wrong"), url.User("skilltail"), url.User("default"), url.User("nobody")} {
			if _, err := store.Open(t.Context(), withUser(t, dsn, user).String()); err == nil {
				t.Fatalf("%s got in", user)
			}
		}
	}
	random := rand.NewChaCha8([32]byte{1})
	for size := range 200 {
		conn, err := net.Dial("tcp", withUser(t, dsn, nil).Host)
		if err != nil {
			t.Fatal(err)
		}
		garbage := make([]byte, size)
		_, _ = random.Read(garbage)
		_, _ = conn.Write(garbage) // the engine may hang up first
		conn.Close()
	}
	if got := testenv.Answer(t, testenv.Migrated(t, engine.DSN("db")), "SELECT count() FROM uses"); got != "[[0]]" || engine.Process().Pid != pid {
		t.Errorf("got %s from process %d; started %d", got, engine.Process().Pid, pid)
	}
}

func TestSecondEngineWaitsForTheFirstAndFindsItsRows(t *testing.T) {
	config := embedded.EngineConfig{Dir: filepath.Join(t.TempDir(), "a <folder> & more"), Library: testenv.Library(t), Logger: testenv.Logger(t)}
	first, err := embedded.StartEngine(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	batch := store.Batch{Collector: "laptop", Envelope: testenv.Envelope(testenv.UseOf("s", "deploy"))}
	if err := testenv.Migrated(t, first.DSN("db")).Insert(t.Context(), []store.Batch{batch}); err != nil {
		t.Fatal(err)
	}

	var second *embedded.Engine
	started := make(chan error, 1)
	go func() {
		var err error
		second, err = embedded.StartEngine(t.Context(), config)
		started <- err
	}()
	testenv.Eventually(t, "the second launch", func() bool {
		_, err := os.Stat(filepath.Join(config.Dir, "engine.log.old"))
		return err == nil
	})
	first.Close()
	if err := <-started; err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	if got := testenv.Answer(t, testenv.Migrated(t, second.DSN("db")), "SELECT skill FROM uses"); got != "[[deploy]]" {
		t.Errorf("got %s", got)
	}
}

func TestFailedStartSaysWhy(t *testing.T) {
	testenv.Library(t)
	dir := t.TempDir()
	_, err := embedded.StartEngine(t.Context(), embedded.EngineConfig{Dir: dir, Library: filepath.Join(dir, "missing.so"), Logger: testenv.Logger(t)})
	if err == nil || !strings.Contains(err.Error(), "missing.so") {
		t.Errorf("got %v", err)
	}
}

func TestNATSRefusesStrangers(t *testing.T) {
	if conn, err := nats.Connect(withUser(t, testenv.NATS(t), nil).String()); err == nil {
		conn.Close()
		t.Error("connected without credentials")
	}
}
