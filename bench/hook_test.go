package bench

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

var hookSkills = flag.Int("hook-skills", 150, "how many skills are installed beside the guarded one and its rival")

var hookRuns = flag.Int("hook-runs", 100, "how often each program answers each call")

// shellGuard is the hook that people write by hand.
const shellGuard = `payload=$(cat)
tool=$(jq -r '.tool_name // ""' <<<"$payload")
target=$(jq -r '.tool_input | .skill // .name // .file_path // .command // ""' <<<"$payload")
case "$tool $target" in *handover-2*) echo '{"decision":"deny"}' ;; esac
`

// hookDialect is an agent's words for the same calls.
type hookDialect struct {
	agent, skills, transcript  string
	promptEvent, toolEvent     string
	shell, read, load, loadKey string
}

// installHookSkills fills a home, in which every fifth skill is a link, and
// returns a repository that guards handover against handover-2.
func installHookSkills(b *testing.B, home, skillsDir string) (repo string) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	write := func(file, text string) {
		must(os.MkdirAll(filepath.Dir(file), 0o700))
		must(os.WriteFile(file, []byte(text), 0o600))
	}
	skill := func(dir string) {
		prose := strings.Repeat("Check the result before you go on to the next step.\n", 80)
		write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: Use it when a job has several steps.\n---\n%s", filepath.Base(dir), prose))
		write(dir+"/references/notes.md", prose)
		write(dir+"/scripts/run.sh", "#!/bin/sh\necho done\n")
	}
	repo = filepath.Join(home, "shop")
	write(repo+"/.git/config", "")
	write(repo+"/cmd/main.go", "package main\n")
	write(repo+"/.skilltail.yaml", "contests: [{skill: handover, rivals: ['handover-*'], guard: deny}]\n")
	skill(filepath.Join(repo, skillsDir, "handover"))
	skill(filepath.Join(home, skillsDir, "handover-2"))
	for i := range *hookSkills {
		name := fmt.Sprint("skill-", i)
		dir := filepath.Join(home, skillsDir, name)
		if i%5 == 0 {
			target := filepath.Join(home, "library", name)
			must(os.Symlink(target, dir))
			dir = target
		}
		skill(dir)
	}
	return repo
}

// hookCost adds up the runs of one program.
type hookCost struct{ cpu, wall time.Duration }

func (c *hookCost) run(b *testing.B, home, payload string, args ...string) (reply []byte) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = home, []string{"HOME=" + home, "USERPROFILE=" + home, "PATH=" + os.Getenv("PATH")}, strings.NewReader(payload)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	started := time.Now()
	reply, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		b.Fatalf("%s: %v: %s", args[0], err, &stderr)
	}
	c.wall += time.Since(started)
	c.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return reply
}

// BenchmarkHook runs skilltail-hook, "skilltail hook", any -release and the shell
// guard in turn, as whole processes.
// The hook reads a temporary home without --root, which would add system calls.
func BenchmarkHook(b *testing.B) {
	for _, d := range []hookDialect{
		{"claude-code", ".claude/skills", ".claude/projects/p/s1.jsonl", "UserPromptSubmit", "PreToolUse", "Bash", "Read", "Skill", "skill"},
		{"gemini-cli", ".gemini/skills", ".gemini/tmp/p/chats/session-s1.jsonl", "BeforeAgent", "BeforeTool", "run_shell_command", "read_file", "activate_skill", "name"},
	} {
		b.Run(d.agent, func(b *testing.B) { benchmarkHookCalls(b, d) })
	}
}

func benchmarkHookCalls(b *testing.B, d hookDialect) {
	home := b.TempDir()
	repo := installHookSkills(b, home, d.skills)
	event := func(name string, fields testhome.Object) string {
		fields["hook_event_name"], fields["session_id"], fields["cwd"], fields["transcript_path"] = name, "s1", repo, filepath.Join(home, d.transcript)
		if d.agent == "gemini-cli" {
			fields["timestamp"] = "2026-03-01T10:00:00.000Z"
		}
		return testhome.JSONLine(fields)
	}
	tool := func(name, key, value string) string {
		return event(d.toolEvent, testhome.Object{"tool_name": name, "tool_use_id": "c1", "tool_input": testhome.Object{key: value}})
	}
	// The keys are the prefixes of the programs' figures.
	programs := map[string][]string{
		"":            {testenv.Program(b, "skilltail-hook"), "--agent", d.agent},
		"subcommand-": {testenv.Binary(b), "hook", "--agent", d.agent},
	}
	if *release != "" {
		programs["release-"] = []string{*release, "hook", "--agent", d.agent}
	}
	for _, call := range []struct {
		name, payload string
		denied        bool
	}{
		{"session-start", event("SessionStart", testhome.Object{"source": "startup"}), false},
		{"shell", tool(d.shell, "command", "go test ./... && git status"), false},
		{"read", tool(d.read, "file_path", filepath.Join(repo, "cmd", "main.go")), false},
		{"allowed-skill", tool(d.load, d.loadKey, "handover"), false},
		{"denied-skill", tool(d.load, d.loadKey, "handover-2"), true},
		{"denied-read", tool(d.read, "file_path", filepath.Join(home, d.skills, "handover-2", "SKILL.md")), true},
		{"prompt", event(d.promptEvent, testhome.Object{"prompt": "Fix the importer and update its tests."}), false},
	} {
		b.Run(call.name, func(b *testing.B) {
			costs := map[string]hookCost{}
			for range *hookRuns {
				for prefix, program := range programs {
					cost := costs[prefix]
					reply := cost.run(b, home, call.payload, program...)
					if bytes.Contains(reply, []byte(`"deny"`)) != call.denied {
						b.Fatalf("%s: want denied = %v, got %q", program[0], call.denied, reply)
					}
					costs[prefix] = cost
				}
				shell := costs["shell-"]
				shell.run(b, home, call.payload, "bash", "--norc", "-c", shellGuard)
				costs["shell-"] = shell
			}

			each := func(total time.Duration) float64 { return total.Seconds() * 1000 / float64(*hookRuns) }
			b.ReportMetric(0, "ns/op")
			for prefix, cost := range costs {
				b.ReportMetric(each(cost.cpu), prefix+"cpu-ms")
				b.ReportMetric(each(cost.wall), prefix+"wall-ms")
			}
			b.ReportMetric(each(costs[""].cpu)/each(costs["shell-"].cpu), "cpu-ratio")
			b.ReportMetric(each(costs[""].wall)/each(costs["shell-"].wall), "wall-ratio")
		})
	}
}
