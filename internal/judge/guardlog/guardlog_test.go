package guardlog_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/judge/guardlog"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

const (
	writerVariable = "GUARDLOG_TEST_DATA"
	recordsEach    = 25
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// TestMain makes the test binary a writer where writerVariable is set.
func TestMain(m *testing.M) {
	data := os.Getenv(writerVariable)
	if data == "" {
		os.Exit(m.Run())
	}
	for i := range recordsEach {
		record := snapshot(fmt.Sprint(os.Getpid(), "-", i))
		record.Cwd = strings.Repeat("/long", 2000) // more than a pipe or a page holds
		if err := guardlog.Append(data, record); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

func snapshot(id string) session.Record {
	return session.Record{Time: noon, Agent: "codex", Session: id, Snapshot: &skills.Inventory{Copies: []skills.Copy{{Name: "deploy"}}}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dayFile(data string) string { return filepath.Join(guardlog.Dir(data), "2026-03-04.jsonl") }

func inventories(data string) []string {
	names, _ := filepath.Glob(filepath.Join(guardlog.Dir(data), "inventories", "*"))
	return names
}

func read(t *testing.T, data string) (sessions map[string]bool, faults []error) {
	t.Helper()
	text, err := os.ReadFile(dayFile(data))
	must(t, err)
	sessions = map[string]bool{}
	decoder := guardlog.Decoder{Dir: guardlog.Dir(data)}
	for line := range bytes.Lines(text) {
		if record, err := decoder.Decode(line); err != nil {
			faults = append(faults, err)
		} else {
			sessions[record.Session] = record.Snapshot.Copies[0].Name == "deploy"
		}
	}
	return sessions, faults
}

func TestParallelProcessesLoseNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("not with -short: it starts processes, which an emulated test can't")
	}
	data := t.TempDir()
	writers := make([]*exec.Cmd, 16)
	for i := range writers {
		writers[i] = exec.Command(os.Args[0])
		writers[i].Env, writers[i].Stderr = append(os.Environ(), writerVariable+"="+data), os.Stderr
		must(t, writers[i].Start())
	}
	for _, writer := range writers {
		if err := writer.Wait(); err != nil {
			t.Error(err)
		}
	}
	if sessions, faults := read(t, data); len(sessions) != len(writers)*recordsEach || len(faults) > 0 || len(inventories(data)) != 1 {
		t.Fatalf("got %d records, the faults %v and the inventories %v", len(sessions), faults, inventories(data))
	}
	for _, name := range append(inventories(data), dayFile(data)) {
		if info, err := os.Stat(name); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not for its owner alone", name)
		}
	}
}

func TestACrashSpoilsOnlyItsOwnRecord(t *testing.T) {
	data := t.TempDir()
	must(t, guardlog.Append(data, snapshot("cut")))
	must(t, os.Truncate(dayFile(data), 20))
	must(t, os.Truncate(inventories(data)[0], 5))
	must(t, guardlog.Append(data, snapshot("whole")))
	if sessions, faults := read(t, data); !sessions["whole"] || len(faults) != 1 {
		t.Errorf("got %v and the faults %v", sessions, faults)
	}
}

func TestTheLogIsBounded(t *testing.T) {
	data := t.TempDir()
	must(t, guardlog.Append(data, snapshot("old")))
	must(t, os.Truncate(dayFile(data), 16<<20))
	if err := guardlog.Append(data, snapshot("more")); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("a full day gave %v", err)
	}
	old, longAgo := []string{dayFile(data), inventories(data)[0]}, time.Now().AddDate(0, 0, -40)
	for _, name := range old {
		must(t, os.Chtimes(name, longAgo, longAgo))
	}
	must(t, guardlog.Append(data, session.Record{Agent: "codex", Session: "new", Snapshot: new(skills.Inventory)}))
	if _, err := os.Stat(old[0]); err == nil || len(inventories(data)) != 1 || inventories(data)[0] == old[1] {
		t.Errorf("old files remain: %v, %v", err, inventories(data))
	}
}

func TestBadLinesAreRefusedWithTheirCause(t *testing.T) {
	const start = `{"v":1,"time":"2026-03-04T12:00:00Z","agent":"codex","session":"s"`
	for line, want := range map[string]string{
		`{"v":3,"time":7}`:                        "upgrade",
		start + `}`:                               "either",
		start + `,"inventory":"../x"}`:            "digest",
		start + `,"inventory":"00"}`:              "missing",
		start + `,"decision":{"action":"shrug"}}`: "action",
	} {
		decoder := guardlog.Decoder{Dir: t.TempDir()}
		if _, err := decoder.Decode([]byte(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", line, err, want)
		}
	}
}
