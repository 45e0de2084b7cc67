package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/bench/history"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/centre/up"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// pipeline is a running "skilltail up".
type pipeline struct {
	// prefix starts the names of its figures.
	prefix  string
	process *exec.Cmd
	db      *store.Store
}

// startPipeline returns once the store can be queried.
func startPipeline(b *testing.B, m machine, binary string) *pipeline {
	data := b.TempDir()
	process := m.program(binary, "up", "--root", m.root, "--home", history.Home, "--data", data, "--listen", "127.0.0.1:0")
	process.Env = append(process.Env, embedded.LibraryVariable+"="+testenv.Library(b))
	startUntilCleanup(b, process)
	p := &pipeline{process: process}
	testenv.Eventually(b, "up to start", func() bool {
		found, err := up.Find(b.Context(), data)
		if err == nil {
			p.db, err = store.Open(b.Context(), found.ClickHouse)
		}
		return err == nil
	})
	b.Cleanup(func() { _ = p.db.Close() })
	return p
}

// startPipelines starts today's program and any -release, on one machine.
func startPipelines(b *testing.B, m machine) []*pipeline {
	pipelines := []*pipeline{startPipeline(b, m, testenv.Binary(b))}
	if *release != "" {
		earlier := startPipeline(b, m, *release)
		earlier.prefix = "release-"
		pipelines = append(pipelines, earlier)
	}
	return pipelines
}

// count returns the number of rows in a view.
func (p *pipeline) count(b *testing.B, view string) (n int) {
	_, _ = fmt.Sscanf(testenv.Answer(b, p.db, "SELECT count() FROM "+view), "[[%d]]", &n)
	return n
}

func (p *pipeline) await(b *testing.B, view string, rows int) {
	testenv.Eventually(b, fmt.Sprint(rows, " ", view), func() bool { return p.count(b, view) == rows })
}

// engine returns the only child process.
func (p *pipeline) engine(b *testing.B) *exec.Cmd {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.process.Process.Pid))
	var children []byte
	for _, list := range lists {
		text, _ := os.ReadFile(list) // the thread may have ended
		children = append(children, text...)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(children)))
	mustSucceed(b, err)
	return &exec.Cmd{Process: &os.Process{Pid: pid}}
}

// BenchmarkIdleUp watches "skilltail up" and its engine after a backfill, with no page open.
func BenchmarkIdleUp(b *testing.B) {
	m := generate(b, history.Spec{Skills: 150})
	m.addRepositories(b, 10, 200)
	pipelines := startPipelines(b, m)
	for _, p := range pipelines {
		p.await(b, "sessions", m.Sessions)
	}
	time.Sleep(2 * time.Minute) // for the backfill's parts to merge, and its memory to go back

	type watched struct {
		own, engine             *exec.Cmd
		ownBefore, engineBefore time.Duration
		sumMB, peakMB           float64
	}
	all := map[string]*watched{}
	for _, p := range pipelines {
		w := &watched{own: p.process, engine: p.engine(b)}
		w.ownBefore = processTicks(b, w.own.Process.Pid)
		w.engineBefore = processTicks(b, w.engine.Process.Pid)
		all[p.prefix] = w
	}
	seconds := int(idleFor.Seconds())
	started := time.Now()
	for range seconds {
		time.Sleep(time.Second)
		for _, w := range all {
			megabytes := (procNumber(w.own, "status", "VmRSS:") + procNumber(w.engine, "status", "VmRSS:")) * 1024 / 1e6
			w.sumMB += megabytes
			w.peakMB = max(w.peakMB, megabytes)
		}
	}
	percent := func(cpu time.Duration) float64 { return 100 * float64(cpu) / float64(time.Since(started)) }
	for prefix, w := range all {
		own := processTicks(b, w.own.Process.Pid) - w.ownBefore
		engine := processTicks(b, w.engine.Process.Pid) - w.engineBefore
		b.ReportMetric(percent(own+engine), prefix+"%-of-a-core")
		b.ReportMetric(percent(engine), prefix+"engine-%-of-a-core")
		b.ReportMetric(w.sumMB/float64(seconds), prefix+"mean-MB")
		b.ReportMetric(w.peakMB, prefix+"peak-MB")
	}
}
