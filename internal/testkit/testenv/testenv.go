// Package testenv gives tests the real servers and the real binary. A package
// that uses it must have
//
//	func TestMain(m *testing.M) { testenv.Main(m) }
package testenv

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
)

// What Main finds out before any test can change the environment or folder.
var (
	scratch    string
	workDir    string
	environ    []string
	library    string
	errLibrary = errors.New("call testenv.Main from this package's TestMain")
)

var (
	engine    *embedded.Engine
	databases atomic.Int64
)

// Main runs the tests and exits. It lets the test binary act as the engine's
// child process. It also sets CHDB_LIB_PATH, so that neither a test that changes
// HOME nor a process that it starts fetches the engine again.
func Main(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == embedded.EngineCommand {
		exitOn(embedded.RunEngine(os.Args[2:]))
		os.Exit(0)
	}
	var err error
	workDir, err = os.Getwd()
	exitOn(err)
	scratch, err = os.MkdirTemp("", "skilltail-test-")
	exitOn(err)
	flag.Parse()
	if !testing.Short() {
		library, errLibrary = embedded.Library(context.Background(), os.Stderr)
	}
	if errLibrary == nil {
		exitOn(os.Setenv(embedded.LibraryVariable, library))
	}
	environ = os.Environ()

	status := m.Run()
	if engine != nil {
		engine.Close()
	}
	exitOn(os.RemoveAll(scratch))
	os.Exit(status)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

// Library returns the path of the engine's library, for a test that gives a
// process an environment of its own. Under -short it skips the test.
func Library(t testing.TB) string {
	t.Helper()
	Slow(t, "starts ClickHouse")
	if runtime.GOOS == "windows" {
		t.Skip("the ClickHouse engine has no build for Windows")
	}
	if errLibrary != nil {
		t.Fatal(errLibrary)
	}
	return library
}

// Slow skips the test under -short, and says what it does that takes time.
func Slow(t testing.TB, what string) {
	t.Helper()
	if testing.Short() {
		t.Skip("not with -short: it " + what)
	}
}

// Logger returns a logger that writes to the test's output.
func Logger(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

var startEngine = sync.OnceValue(func() (err error) {
	engine, err = embedded.StartEngine(context.Background(), embedded.EngineConfig{
		Dir: filepath.Join(scratch, "clickhouse"), Library: library, Logger: slog.Default(),
	})
	return err
})

// EmptyClickHouseDSN returns the DSN of a database that doesn't exist yet, on
// the engine that all tests of this process share.
func EmptyClickHouseDSN(t testing.TB) string {
	t.Helper()
	Library(t)
	if err := startEngine(); err != nil {
		t.Fatal(err)
	}
	return engine.DSN(fmt.Sprintf("test_%d", databases.Add(1)))
}

// ClickHouseDSN returns the DSN of a fresh, migrated database.
func ClickHouseDSN(t testing.TB) string {
	t.Helper()
	dsn := EmptyClickHouseDSN(t)
	Migrated(t, dsn)
	return dsn
}

// ClickHouse returns a store on a fresh, migrated database.
func ClickHouse(t testing.TB) *store.Store {
	t.Helper()
	return Migrated(t, EmptyClickHouseDSN(t))
}

// Migrated opens and migrates the store at dsn, and closes it after the test.
func Migrated(t testing.TB, dsn string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	if err := s.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

// OwnEngine starts an engine for this test alone, which it may therefore kill.
func OwnEngine(t testing.TB) *embedded.Engine {
	t.Helper()
	own, err := embedded.StartEngine(t.Context(), embedded.EngineConfig{Dir: t.TempDir(), Library: Library(t), Logger: Logger(t)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(own.Close)
	return own
}

// Kill ends a process that the test started, as kill -9 does.
func Kill(t testing.TB, pid int) {
	t.Helper()
	process, err := os.FindProcess(pid)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
}

// NATS starts a JetStream server with no streams for this test, and returns its
// URL with credentials.
func NATS(t testing.TB) string {
	t.Helper()
	server, err := embedded.StartNATS(t.TempDir(), Logger(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server.URL()
}

// Eventually polls until done returns true, and fails the test after a minute.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for: %s", what)
		}
		time.Sleep(pause)
	}
}

// ModuleDir returns the top of the checkout.
func ModuleDir(t testing.TB) string {
	t.Helper()
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}")
	list.Dir = workDir
	list.Env = environ
	dir, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(dir))
}

// builds holds, for each program's name, the function that builds it once.
var builds sync.Map

func build(name string) (string, error) {
	if scratch == "" {
		return "", errLibrary
	}
	path := filepath.Join(scratch, "programs", name, name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	compiler := exec.Command("go", "build", "-o", path, "github.com/skilltail/skilltail/cmd/"+name)
	compiler.Dir, compiler.Env = workDir, environ
	if out, err := compiler.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
}

// Binary builds cmd/skilltail, once per test process, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	return Program(t, "skilltail")
}

// Program is Binary for any folder of cmd. Each program lies in a folder of its
// own, so that none finds another beside it.
func Program(t testing.TB, name string) string {
	t.Helper()
	Slow(t, "builds the binary")
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() (string, error) { return build(name) }))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
