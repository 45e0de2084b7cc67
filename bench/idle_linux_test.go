package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/bench/history"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

var (
	idleFor      = flag.Duration("idle", 15*time.Minute, "how long to watch an idle process; less than 15 minutes may miss a sweep")
	idleSessions = flag.Int("idle-sessions", 10_000, "how many transcripts the idle collector follows")
	idlePolls    = flag.Bool("poll", false, "the idle collector uses no notifications, as on macOS and Windows")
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

// idler is one program's collector.
type idler struct {
	// prefix starts the names of its figures.
	prefix string
	// command starts it, and skilltail is the binary that can read its status.
	command   []string
	skilltail string

	data      string
	process   *exec.Cmd
	cpuBefore time.Duration
}

// catchUp starts the collector, and waits until it has sent all there is.
func (i *idler) catchUp(b *testing.B, m machine, url string) {
	flags := []string{"--root", m.root, "--home", history.Home, "--data", i.data}
	args := slices.Concat(i.command[1:], flags, []string{"--nats", url, fmt.Sprint("--poll=", *idlePolls)})
	process := m.program(i.command[0], args...)
	if err := process.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = process.Process.Kill() })
	i.process = process

	testenv.Eventually(b, "the backfill", func() bool {
		var status struct {
			Running      bool
			Files        int
			PendingFiles int `json:"pending_files"`
			OutboxBytes  int `json:"outbox_bytes"`
		}
		text, _ := m.program(i.skilltail, append([]string{"status", "--format", "json"}, flags...)...).Output()
		return json.Unmarshal(text, &status) == nil && status.Running &&
			status.Files == m.Sessions && status.PendingFiles+status.OutboxBytes == 0
	})
}

// addRepositories adds repositories with three skills and a policy each, and
// sessions that use those skills, spread over the last 30 days.
func (m *machine) addRepositories(b *testing.B, repos, sessionsEach int) {
	home := testhome.New(b)
	home.Root = m.root
	for r := range repos {
		repo := fmt.Sprint(history.Home, "/src/project", r)
		home.Write(repo+"/.git/HEAD", "ref: refs/heads/main\n")
		home.Write(repo+"/.git/config", fmt.Sprintf("[remote \"origin\"]\n\turl = git@example.com:acme/project%d.git\n", r))
		home.Write(repo+"/.skilltail.yaml", "contests: [{skill: review, rivals: ['review-*']}]\n")
		for _, name := range []string{"review", "release", "migrate"} {
			home.Skill(repo+"/.claude/skills/"+name, fmt.Sprint("The way of project ", r))
		}
		for i := range sessionsEach {
			s := testhome.NewClaude(fmt.Sprintf("project%d-%d", r, i))
			s.Cwd = repo
			s.Now = time.Now().Add(-time.Hour - 30*24*time.Hour/time.Duration(repos*sessionsEach)*time.Duration(i*repos+r))
			s.Prompt("Look at my change").Skill("review", repo+"/.claude/skills/review").Reply("It is fine.").Save(home)
			m.Sessions++
		}
	}
}

func BenchmarkIdleCollector(b *testing.B) {
	watchIdle(b, generate(b, history.Spec{Sessions: *idleSessions, Skills: 500}))
}

func BenchmarkIdleRepositories(b *testing.B) {
	m := generate(b, history.Spec{Skills: 50})
	m.addRepositories(b, 1000, 2)
	watchIdle(b, m)
}

// watchIdle watches skilltail-collect, "skilltail collect" and any -release side by side.
func watchIdle(b *testing.B, m machine) {
	url := testenv.NATS(b)
	queue, err := bus.OpenQueue(b.Context(), url, testenv.Logger(b))
	if err != nil {
		b.Fatal(err)
	}
	defer queue.Close()
	binary := testenv.Binary(b)
	idlers := []*idler{
		{command: []string{testenv.Program(b, "skilltail-collect")}, skilltail: binary},
		{prefix: "subcommand-", command: []string{binary, "collect"}, skilltail: binary},
	}
	if *release != "" {
		idlers = append(idlers, &idler{prefix: "release-", command: []string{*release, "collect"}, skilltail: *release})
	}
	for _, i := range idlers {
		i.data = b.TempDir()
	}
	catchUp := func() {
		for _, i := range idlers {
			i.catchUp(b, m, url)
		}
		time.Sleep(5 * time.Second) // for them to give their memory back
	}

	// Watch them all over the same time.
	catchUp()
	for _, i := range idlers {
		i.cpuBefore = cpuSoFar(i.process)
	}
	time.Sleep(*idleFor)
	for _, i := range idlers {
		b.ReportMetric(100*float64(cpuSoFar(i.process)-i.cpuBefore)/float64(*idleFor), i.prefix+"%-of-a-core")
		b.ReportMetric(procNumber(i.process, "status", "VmRSS:")/1024, i.prefix+"MiB")
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", i.process.Process.Pid))
		b.ReportMetric(float64(len(open)), i.prefix+"open-files")
	}

	// A restart should read no unchanged transcript.
	for _, i := range idlers {
		_ = i.process.Process.Signal(os.Interrupt)
		_ = i.process.Wait()
	}
	catchUp()
	for _, i := range idlers {
		b.ReportMetric(procNumber(i.process, "io", "rchar:")/1e6, i.prefix+"MB-read-on-restart")
		b.ReportMetric(procNumber(i.process, "status", "VmRSS:")/1024, i.prefix+"MiB-after-restart")
	}
	b.ReportMetric(float64(m.Bytes)/1e6, "MB-of-transcripts")
}
