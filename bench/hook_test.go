package bench

import (
	"bytes"
	"flag"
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

const (
	guardPolicy  = "contests: [{skill: handover, rivals: ['handover-*'], guard: deny}]\n"
	remindPolicy = "contests: [{skill: handover, rivals: ['handover-*'], guard: deny, remind: true}]\n"
)

// hookDialect is an agent's words for the same calls.
type hookDialect struct {
	agent, skills, transcript  string
	promptEvent, toolEvent     string
	shell, read, load, loadKey string
}

func dataHome(home string) string { return filepath.Join(home, ".local", "share") }

// hookCost adds up the runs of one program.
type hookCost struct{ cpu, wall time.Duration }

func (c *hookCost) run(b *testing.B, home, payload string, args ...string) (reply []byte) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdin = home, strings.NewReader(payload)
	cmd.Env = []string{"HOME=" + home, "USERPROFILE=" + home, "XDG_DATA_HOME=" + dataHome(home), "PATH=" + os.Getenv("PATH")}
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
	time.Sleep(100 * time.Millisecond) // the hook caches nothing that has only just changed
	start := event("SessionStart", testhome.Object{"source": "startup"})
	prompt := func(text string) string { return event(d.promptEvent, testhome.Object{"prompt": text}) }
	otherJob, theJob := prompt("Fix the importer and update its tests."), prompt("Write a handover note for the next session.")
	const denial, reminder = `"deny"`, "additionalContext"
	for _, call := range []struct {
		name, payload, policy string
		// reply is a part of the reply, and empty where there must be none.
		reply string
	}{
		{"session-start", start, guardPolicy, ""},
		{"shell", tool(d.shell, "command", "go test ./... && git status"), guardPolicy, ""},
		{"read", tool(d.read, "file_path", filepath.Join(repo, "cmd", "main.go")), guardPolicy, ""},
		{"allowed-skill", tool(d.load, d.loadKey, "handover"), guardPolicy, ""},
		{"denied-skill", tool(d.load, d.loadKey, "handover-2"), guardPolicy, denial},
		{"denied-read", tool(d.read, "file_path", filepath.Join(home, d.skills, "handover-2", "SKILL.md")), guardPolicy, denial},
		{"prompt", otherJob, guardPolicy, ""},
		{"remind-other-job", otherJob, remindPolicy, ""},
		{"remind-the-job", theJob, remindPolicy, reminder},
		{"uncached-session-start", start, guardPolicy, ""},
		{"uncached-remind-the-job", theJob, remindPolicy, reminder},
	} {
		b.Run(call.name, func(b *testing.B) {
			writeHookFile(b, repo+"/.skilltail.yaml", call.policy)
			// The first call fills the cache. The uncached rows say what that costs.
			new(hookCost).run(b, home, call.payload, programs[""]...)
			new(hookCost).run(b, home, call.payload, programs["subcommand-"]...)
			costs := map[string]hookCost{}
			for range *hookRuns {
				for prefix, program := range programs {
					if prefix == "release-" && call.policy == remindPolicy {
						continue // release 1 has no reminders
					}
					if strings.HasPrefix(call.name, "uncached-") {
						if err := os.RemoveAll(filepath.Join(dataHome(home), "skilltail", "hook-cache")); err != nil {
							b.Fatal(err)
						}
					}
					cost := costs[prefix]
					reply := cost.run(b, home, call.payload, program...)
					if !bytes.Contains(reply, []byte(call.reply)) || call.reply == "" && len(reply) > 0 {
						b.Fatalf("%s: want %q, got %q", program[0], call.reply, reply)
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
