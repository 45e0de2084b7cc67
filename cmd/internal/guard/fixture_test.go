package guard_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/guard"
	"github.com/skilltail/skilltail/internal/judge/guardlog"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

type object = testhome.Object

const (
	policyFile = testhome.Repo + "/.skilltail.yaml"
	denyRivals = "contests: [{skill: handover, rivals: ['handover-*'], guard: deny}]\n"
	rules      = "rules:\n- {name: no-force-push, never: {shell: '^git push .*--force'}}\n- {name: keeps-secrets, never: {write: 'secrets/**'}}\n"
)

// dialect builds payloads in one agent's shape.
type dialect struct {
	name, skills string
	// base holds the fields of every payload.
	base                                object
	startEvent, promptEvent, toolEvent  string
	shell, read, readKey, load, loadKey string
}

func dialects() []dialect {
	const stamp = "2026-03-01T10:00:00.000Z"
	return []dialect{
		{"claude-code", ".claude/skills", object{"session_id": "s1", "transcript_path": "/home/dev/.claude/projects/p/s1.jsonl"},
			"SessionStart", "UserPromptSubmit", "PreToolUse", "Bash", "Read", "file_path", "Skill", "skill"},
		{"codex", ".agents/skills", object{"session_id": "s1", "turn_id": "t1", "transcript_path": "/home/dev/.codex/sessions/rollout-s1.jsonl"},
			"SessionStart", "UserPromptSubmit", "PreToolUse", "Bash", "", "", "", ""},
		{"gemini-cli", ".gemini/skills", object{"session_id": "s1", "timestamp": stamp, "transcript_path": "/home/dev/.gemini/tmp/p/chats/session-s1.jsonl"},
			"SessionStart", "BeforeAgent", "BeforeTool", "run_shell_command", "read_file", "file_path", "activate_skill", "name"},
		{"qwen-code", ".qwen/skills", object{"session_id": "s1", "timestamp": stamp, "permission_mode": "default", "transcript_path": "/home/dev/.qwen/projects/p/chats/s1.jsonl"},
			"SessionStart", "UserPromptSubmit", "PreToolUse", "run_shell_command", "read_file", "file_path", "skill", "skill"},
		{"copilot-cli", ".github/skills", object{"sessionId": "s1", "timestamp": 1772359200000},
			"", "", "", "bash", "view", "path", "skill", "skill"},
	}
}

// world is a repository with the skills handover and handover-2, and a guard.
type world struct {
	*testhome.Machine
	dialect
	t               testing.TB
	guard           guard.Guard
	cwd             string
	intended, rival string
}

func newWorld(t testing.TB, d dialect, policy string) *world {
	w := &world{Machine: testhome.New(t), dialect: d, t: t, cwd: testhome.Repo}
	w.intended = w.Skill(testhome.Repo+"/"+d.skills+"/handover", "Never commit.")
	w.rival = w.Skill(testhome.Repo+"/"+d.skills+"/handover-2", "Commit.")
	w.Write(w.rival+"/run.sh", "git commit")
	w.Write(policyFile, policy)
	w.guard = guard.Guard{Host: w.Host(), Agents: agents.All(), AgentName: d.name, DataDir: t.TempDir(), Now: time.Now, Deadline: time.Minute}
	return w
}

func claudeWorld(t testing.TB, policy string) *world { return newWorld(t, dialects()[0], policy) }

func (w *world) payload(event string, fields object) string {
	maps.Copy(fields, w.base)
	if fields["cwd"] = w.cwd; event != "" {
		fields["hook_event_name"] = event
	}
	return testhome.JSONLine(fields)
}

func (w *world) send(event string, fields object) string {
	return string(w.guard.Answer(strings.NewReader(w.payload(event, fields))).Reply)
}

func (w *world) start() string { return w.send(w.startEvent, object{"source": "startup"}) }

func (w *world) prompt(text string) string { return w.send(w.promptEvent, object{"prompt": text}) }

func (w *world) tool(name string, input object) string {
	if w.toolEvent == "" {
		return w.send("", object{"toolName": name, "toolArgs": input})
	}
	return w.send(w.toolEvent, object{"tool_name": name, "tool_input": input, "tool_use_id": "c1"})
}

func (w *world) run(command string) string { return w.tool(w.shell, object{"command": command}) }
func (w *world) view(file string) string   { return w.tool(w.read, object{w.readKey: file}) }
func (w *world) call(skill string) string  { return w.tool(w.load, object{w.loadKey: skill}) }

func isDenial(reply string) bool {
	return strings.Contains(reply, `:"deny"`) || strings.Contains(reply, `:"block"`)
}

func (w *world) passes(reply string) {
	w.t.Helper()
	if reply != "" {
		w.t.Errorf("want silence, got %s", reply)
	}
}

func (w *world) denies(reply string, words ...string) { w.t.Helper(); w.says(reply, true, words) }
func (w *world) warns(reply string, words ...string)  { w.t.Helper(); w.says(reply, false, words) }

func (w *world) says(reply string, denial bool, words []string) {
	w.t.Helper()
	if isDenial(reply) != denial {
		w.t.Errorf("want denial = %v, got %q", denial, reply)
	}
	for _, word := range words {
		if !strings.Contains(reply, word) {
			w.t.Errorf("want %q in %q", word, reply)
		}
	}
}

func (w *world) logged() (records []session.Record) {
	w.t.Helper()
	decoder := guardlog.Decoder{Dir: guardlog.Dir(w.guard.DataDir)}
	files, _ := filepath.Glob(filepath.Join(decoder.Dir, guardlog.Glob))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			w.t.Fatal(err)
		}
		for line := range bytes.Lines(bytes.TrimSpace(data)) {
			record, err := decoder.Decode(line)
			if err != nil {
				w.t.Fatal(err)
			}
			records = append(records, record)
		}
	}
	return records
}
