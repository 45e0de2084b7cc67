package watch

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

const watchedProjects = testhome.Home + "/.claude/projects"

// watching is a watcher with notifications, its log, and the size at which it
// last saw each file.
type watching struct {
	*Watcher
	logged strings.Builder
	sizes  map[string]int64
}

func startWatching(t *testing.T, m *testhome.Machine) *watching {
	machine, err := transcript.NewMachine(m.Host(), agents.All(), "", func(f fault.Fault) { t.Error(f) })
	if err != nil {
		t.Fatal(err)
	}
	w := &watching{sizes: map[string]int64{}}
	w.Watcher = New(machine, slog.New(slog.NewTextHandler(&w.logged, nil)), Notify,
		func(file transcript.File) { w.sizes[file.Path] = file.Size })
	t.Cleanup(w.Close)
	if w.notify == nil {
		t.Skip("this system is only polled")
	}
	return w
}

func TestManyFoldersTakeBoundedWatchesAndAreAllFollowed(t *testing.T) {
	const count = maxWatches + 10
	m := testhome.New(t)
	transcript := func(i int) string { return fmt.Sprintf("%s/p%04d/s.jsonl", watchedProjects, i) }
	for i := range count {
		m.Write(transcript(i), "\n")
	}
	w := startWatching(t, m)
	w.Sweep(time.Now())
	if watches := len(w.notify.WatchList()); watches > maxWatches || len(w.sizes) != count {
		t.Errorf("%d watches for %d files, want at most %d for %d", watches, len(w.sizes), maxWatches, count)
	}

	if pause := w.pauseAfterSweep(time.Second); pause != maxSweep {
		t.Errorf("folders without a watch wait %v for a sweep, want %v", pause, maxSweep)
	}
	unwatched := transcript(count - 1)
	m.Append(unwatched, "\n")
	w.Sweep(time.Now())
	if w.sizes[unwatched] != 2 {
		t.Error("an append in a folder without a watch was missed")
	}

	m.Remove(watchedProjects)
	w.Sweep(time.Now())
	if w.watches != 0 {
		t.Errorf("%d watches are still counted for deleted folders", w.watches)
	}
	if pause := w.pauseAfterSweep(time.Second); pause <= maxSweep {
		t.Errorf("with no folder unwatched, sweeps still come every %v", pause)
	}
}

func TestRefusedWatchesAreLoggedOnceAndPollingGoesOn(t *testing.T) {
	const first, second = watchedProjects + "/a/s.jsonl", watchedProjects + "/b/s.jsonl"
	m := testhome.New(t)
	m.Write(first, "\n")
	m.Touch(watchedProjects, testhome.Installed)
	w := startWatching(t, m)
	w.notify.Close() // every watch now fails, as when other programs hold them all
	w.Sweep(time.Now())

	m.Append(first, "\n")
	m.Write(second, "\n")
	w.Poll()
	if w.sizes[first] != 2 || w.sizes[second] != 1 {
		t.Errorf("polling saw %v", w.sizes)
	}
	if log := w.logged.String(); strings.Count(log, "max_user_watches") != 1 || w.degraded == "" {
		t.Errorf("degraded is %q, and the log holds:\n%s", w.degraded, log)
	}
}
