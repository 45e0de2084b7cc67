package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/bench/history"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

var (
	idleFor   = flag.Duration("idle", 15*time.Minute, "how long to watch the idle collector; less than 15 minutes misses its sweep")
	idlePolls = flag.Bool("poll", false, "the idle collector uses no notifications, as on macOS and Windows")
)

// procNumber returns the number after a label in one of a process's files.
func procNumber(cmd *exec.Cmd, file, label string) (n float64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", cmd.Process.Pid, file))
	_, rest, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// cpuSoFar is in nanoseconds, where /proc's stat would only count ticks.
func cpuSoFar(cmd *exec.Cmd) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", cmd.Process.Pid))
	for _, thread := range threads {
		total += time.Duration(procNumber(cmd, "task/"+filepath.Base(thread)+"/schedstat", ""))
	}
	return total
}

func BenchmarkIdleCollector(b *testing.B) {
	m := generate(b, history.Spec{Sessions: 10_000, Skills: 500})
	url, data := testenv.NATS(b), b.TempDir()
	queue, err := bus.OpenQueue(b.Context(), url, testenv.Logger(b))
	if err != nil {
		b.Fatal(err)
	}
	defer queue.Close()
	caughtUp := func() *exec.Cmd {
		cmd := m.skilltail(b, "collect", "--nats", url, "--data", data, fmt.Sprint("--poll=", *idlePolls))
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = cmd.Process.Kill() })
		testenv.Eventually(b, "the backfill", func() bool {
			var status struct {
				Running      bool
				Files        int
				PendingFiles int `json:"pending_files"`
				OutboxBytes  int `json:"outbox_bytes"`
			}
			text, _ := m.skilltail(b, "status", "--data", data, "--format", "json").Output()
			return json.Unmarshal(text, &status) == nil && status.Running && status.Files == m.Sessions && status.PendingFiles+status.OutboxBytes == 0
		})
		time.Sleep(5 * time.Second) // for it to give its memory back
		return cmd
	}

	collector := caughtUp()
	before := cpuSoFar(collector)
	time.Sleep(*idleFor)
	b.ReportMetric(100*float64(cpuSoFar(collector)-before)/float64(*idleFor), "%-of-a-core")
	b.ReportMetric(procNumber(collector, "status", "VmRSS:")/1024, "MiB")
	open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", collector.Process.Pid))
	b.ReportMetric(float64(len(open)), "open-files")

	_ = collector.Process.Signal(os.Interrupt)
	_ = collector.Wait()
	restarted := caughtUp()
	b.ReportMetric(procNumber(restarted, "io", "rchar:")/1e6, "MB-read-on-restart")
	b.ReportMetric(float64(m.Bytes)/1e6, "MB-of-transcripts")
	b.ReportMetric(procNumber(restarted, "status", "VmRSS:")/1024, "MiB-after-restart")
}
