package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/skilltail/skilltail/bench/history"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

var (
	historyMB   = flag.Int64("history-mb", 500, "size of the history to scan")
	historyRoot = flag.String("history-root", "", "absolute path of a folder that stands for a machine's /, with a history in "+history.Home)
	ccusage     = flag.String("ccusage", "", "path of ccusage's native binary, to compare with")
)

// machine is a generated history.
type machine struct {
	history.Truth
	root string
}

func generate(b *testing.B, spec history.Spec) machine {
	root := b.TempDir()
	truth, err := history.Write(root, spec)
	if err != nil {
		b.Fatal(err)
	}
	syscall.Sync() // so that writing it back doesn't disturb the measurement
	return machine{truth, root}
}

// program runs with the history's home as its own, so it can't reach the real one.
func (m machine) program(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = []string{"HOME=" + filepath.Join(m.root, history.Home)}
	return cmd
}

func (m machine) skilltail(b *testing.B, args ...string) *exec.Cmd {
	return m.program(testenv.Binary(b), append(args, "--root", m.root, "--home", history.Home)...)
}

type expense struct {
	cpu, wall, mebibytes float64
	stdout               []byte
}

// measure runs a command once. GNU time measures the memory, since a child that
// Go starts inherits its parent's peak.
func measure(b *testing.B, cmd *exec.Cmd) expense {
	peakFile := filepath.Join(b.TempDir(), "peak")
	cmd.Args = append([]string{"time", "-f", "%M", "-o", peakFile, cmd.Path}, cmd.Args[1:]...)
	cmd.Path = "/usr/bin/time"
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	started := time.Now()
	stdout, err := cmd.Output()
	if err != nil {
		b.Fatalf("%v (GNU time is needed): %s", err, &stderr)
	}
	run := expense{cpu: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), wall: time.Since(started).Seconds(), stdout: stdout}
	peak, _ := os.ReadFile(peakFile)
	_ = json.Unmarshal(peak, &run.mebibytes)
	run.mebibytes /= 1024
	return run
}

// mediansInTurn returns each command's run with the middle CPU time, after one to
// warm the file cache. They take turns, since the machine's speed drifts.
func mediansInTurn(b *testing.B, rounds int, commands map[string]func() *exec.Cmd) map[string]expense {
	runs := map[string][]expense{}
	for range 1 + rounds {
		for name, command := range commands {
			runs[name] = append(runs[name], measure(b, command()))
		}
	}
	medians := map[string]expense{}
	for name, all := range runs {
		slices.SortFunc(all[1:], func(x, y expense) int { return cmp.Compare(x.cpu, y.cpu) })
		medians[name] = all[1+rounds/2]
	}
	return medians
}

func medianOfFive(b *testing.B, command func() *exec.Cmd) expense {
	return mediansInTurn(b, 5, map[string]func() *exec.Cmd{"": command})[""]
}

// scanBesidePeers reports scan's cost, and that of the other programs that are at hand.
func (m machine) scanBesidePeers(b *testing.B) {
	scanBy := func(program string) func() *exec.Cmd {
		return func() *exec.Cmd {
			return m.program(program, "scan", "--format", "json", "--root", m.root, "--home", history.Home)
		}
	}
	commands := map[string]func() *exec.Cmd{"scan": scanBy(testenv.Binary(b))}
	if *release != "" {
		commands["release"] = scanBy(*release)
	}
	if rg, err := exec.LookPath("rg"); err == nil {
		transcripts := filepath.Join(m.root, history.Home, ".claude/projects")
		commands["rg"] = func() *exec.Cmd { return m.program(rg, "-c", "--hidden", "SKILL.md", transcripts) }
	}
	if *ccusage != "" {
		commands["ccusage"] = func() *exec.Cmd { return m.program(*ccusage, "claude", "daily", "--offline", "--json") }
	}

	medians := mediansInTurn(b, 11, commands)
	ours := medians["scan"]
	delete(medians, "scan")
	b.ReportMetric(ours.cpu, "cpu-s")
	b.ReportMetric(ours.mebibytes, "MiB")
	b.ReportMetric(ours.cpu/ours.wall, "cores")
	for name, peer := range medians {
		b.ReportMetric(ours.cpu/peer.cpu, "x-"+name)
		b.ReportMetric(peer.mebibytes, name+"-MiB")
	}
}

func (m machine) scanning(b *testing.B) func() *exec.Cmd {
	return func() *exec.Cmd { return m.skilltail(b, "scan", "--format", "json") }
}

// checked looks at a scan's result, since a fast wrong answer is no answer.
func (m machine) checked(b *testing.B, run expense) expense {
	var result struct{ Sessions []struct{ Uses []struct{} } }
	err, uses := json.Unmarshal(run.stdout, &result), 0
	for _, session := range result.Sessions {
		uses += len(session.Uses)
	}
	if err != nil || uses != m.Uses || len(result.Sessions) != m.Sessions {
		b.Fatalf("found %d uses in %d sessions, want %d in %d (%v)", uses, len(result.Sessions), m.Uses, m.Sessions, err)
	}
	return run
}

// BenchmarkGivenHistory scans a history from elsewhere, such as published sessions.
func BenchmarkGivenHistory(b *testing.B) {
	if *historyRoot == "" {
		b.Skip("it needs -history-root")
	}
	machine{root: *historyRoot}.scanBesidePeers(b)
}

func BenchmarkScan(b *testing.B) {
	m := generate(b, history.Spec{Bytes: *historyMB * 1e6})
	m.scanBesidePeers(b)

	// The backfill publishes to a real stream, whose server is not counted.
	url := testenv.NATS(b)
	queue, err := bus.OpenQueue(b.Context(), url, testenv.Logger(b))
	if err != nil {
		b.Fatal(err)
	}
	defer queue.Close()
	collecting := func() *exec.Cmd { return m.skilltail(b, "collect", "--once", "--nats", url, "--data", b.TempDir()) }
	paired := mediansInTurn(b, 21, map[string]func() *exec.Cmd{"scan": m.scanning(b), "backfill": collecting})
	b.ReportMetric(paired["backfill"].cpu/m.checked(b, paired["scan"]).cpu, "backfill-x-scan")
	b.ReportMetric(paired["backfill"].mebibytes, "backfill-MiB")

	for name, spec := range map[string]history.Spec{
		"codex": {Bytes: *historyMB * 1e6, Codex: true}, "one-file": {Bytes: 2 * *historyMB * 1e6, OneFile: true}, "tenfold": {Bytes: 10 * *historyMB * 1e6},
	} {
		other := generate(b, spec)
		medians := mediansInTurn(b, 5, map[string]func() *exec.Cmd{"usual": m.scanning(b), name: other.scanning(b)})
		run, usual := other.checked(b, medians[name]), medians["usual"]
		b.ReportMetric(run.cpu/float64(other.Bytes)/(usual.cpu/float64(m.Bytes)), name+"-x-cpu/byte")
		b.ReportMetric(run.mebibytes, name+"-MiB")
		_ = os.RemoveAll(other.root)
	}
}
