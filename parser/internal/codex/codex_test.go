package codex_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/parser/internal/codex"
)

const denial = "Script error:\nCommand blocked by PreToolUse hook: no"

func paginated() *rollout { return newRollout(true, nil) }
func legacy() *rollout    { return newRollout(false, nil) }

func printing(command string) string {
	return "text((await tools.exec_command({cmd: " + encode(command) + "})).output);\n"
}

func TestCodeModeWrapsCommandsInJavaScript(t *testing.T) {
	run(t, []scenario{
		{"printed", paginated().script(printing(catOurs)).ran(catOurs, body).prints("js", "completed", body), []string{readOurs}},
		{"printed as JSON", paginated().script("f()").ran(catOurs, body).prints("js", "completed", encode(object{"output": body})), []string{readOurs}},
		{"discarded", paginated().script("f()").ran(catOurs, body).ran(runOurs, "ok\n").prints("js", "completed", "0"), []string{ranOurs}},
		{"one of two printed", paginated().script("f()").ran(catOther, "Tidy up the code.\n").ran(catOurs, body).prints("js", "failed", body, "Script error:\nx"), []string{readOurs}},
		{"denied after a read", paginated().script(printing(catOurs)+printing(catOther)+printing(runOurs)).ran(catOurs, body).prints("js", "failed", body, denial),
			[]string{readOurs, "failure lint shell denied"}},
		{"dead branch", paginated().script("if (0) "+printing(catOurs)).prints("js", "completed"), nil},
		{"waited for", paginated().script("f()").prints("js", "running with cell ID 4").ran(catOurs, body).call("w", "wait", object{"cell_id": "4"}).prints("w", "completed", body), []string{readOurs}},
		{"the user's own", paginated().ran(catOurs, body), []string{readOurs}},
		{"legacy loop", legacy().script("// "+printing(runOurs)+"const root = '.agents/' + 'skills';\nfor (const n of ['save', 'lint']) text(await tools.exec_command({cmd: `cat ${root}/${n}/SKILL.md`}));").
			prints("js", "completed", body, "Tidy."), []string{readOurs, readOther}},
		{"legacy arrow", legacy().script("(await Promise.all(['"+catOurs+"'].map(cmd => tools.exec_command({cmd})))).forEach(r => text(r));").prints("js", "completed", body), []string{readOurs}},
		{"legacy discarded", legacy().script(printing(catOurs)).prints("js", "completed", "0"), nil},
		{"legacy denied", legacy().script(printing(catOurs)).prints("js", "failed", denial), []string{"failure save shell denied"}},
		{"legacy branch", legacy().script("if (x) "+printing(catOurs)).prints("js", "completed", body),
			[]string{"warning 2: a script mentions skills, and its commands can't be known without running it"}},
	})
}

func TestDirectTools(t *testing.T) {
	slow := func() *rollout {
		return legacy().call("a", "exec_command", object{"cmd": runOurs}).output("a", "Wall time: 1\nProcess running with session ID 7\nOutput:\n")
	}
	powershell := []string{`C:\Windows\powershell.exe`, "-NoProfile", "-Command", `Get-Content .agents\skills\save\SKILL.md`}
	run(t, []scenario{
		{"exec_command", legacy().exec("a", catOurs), []string{readOurs}},
		{"shell", legacy().call("a", "shell", object{"command": []string{"cat", "SKILL.md"}, "workdir": ours}).output("a", `{"output":"text","metadata":{"exit_code":0}}`), []string{readOurs}},
		{"shell_command fails", legacy().call("a", "shell_command", object{"command": runOurs}).output("a", "Exit code: 1\nWall time: 0\nOutput:\n"), []string{"failure save shell error"}},
		{"write_stdin", slow().call("b", "write_stdin", object{"session_id": 7}).output("b", "Wall time: 1\nProcess exited with code 3\nOutput:\n"), []string{"failure save shell error"}},
		{"never exits", slow().turn(ownTurn), []string{ranOurs}},
		{"denied", legacy().call("a", "exec_command", object{"cmd": catOurs}).output("a", "Command blocked by PreToolUse hook: no"), []string{"failure save shell denied"}},
		{"patch", legacy().exec("a", "apply_patch <<'E'\n*** Begin Patch\n*** Update File: "+ours+"/SKILL.md\n*** End Patch\nE"), []string{"write save edited ./.agents/skills/save"}},
		{"typed", legacy().message("user", "<skill>\n<name>save</name>\n<path>"+ours+"/SKILL.md</path>\n</skill>"), []string{"use save user instructions project ./.agents/skills/save"}},
		{"PowerShell", newRollout(false, object{"cwd": `C:\shop`}).call("a", "shell", object{"command": powershell}).output("a", "Exit code: 0\nOutput:\n"+body),
			[]string{"use save shell instructions project C:/shop/.agents/skills/save"}},
		{"system skills lie deeper", legacy().exec("a", "cat ~/.codex/skills/.system/draw/SKILL.md"), []string{"use draw shell instructions bundled ~/.codex/skills/.system/draw"}},
		{"renamed argument", legacy().call("a", "exec_command", object{"line": catOurs}).output("a", "Process exited with code 0\nOutput:\n"),
			[]string{"warning 3: a shell call has no command"}},
		{"a malformed call", legacy().call("a", "exec_command", nil).output("a", "failed to parse function arguments"), nil},
		{"a made-up tool", legacy().call("a", "Skill", object{"name": "save"}).output("a", "unsupported call: Skill"), nil},
		{"a new tool", legacy().call("a", "load_skill", object{"name": "save"}).output("a", body),
			[]string{"warning 3: a tool that this release doesn't know seems to have reached a skill"}},
		{"exec with no script", legacy().call("a", "exec", object{"cmd": "ls"}).output("a", "unsupported call: exec"), nil},
		{"a hook's text", legacy().message("developer", body), []string{"use save preload instructions project ./.agents/skills/save"}},
	})
}

func TestOnlyKnownCopiesOfAParentAreDropped(t *testing.T) {
	fork := func() *rollout { return newRollout(false, nil).add("session_meta", object{"id": parentID, "cwd": "/"}) }
	child := object{"session_id": parentID, "parent_thread_id": parentID, "subagent_history_start_ordinal": 4}
	run(t, []scenario{
		{"fork with replay", fork().turn(parentTurn).exec("a", catOther).turn(ownTurn).exec("b", catOurs), []string{readOurs}},
		{"fork without replay", fork().turn(ownTurn).exec("b", catOurs), []string{readOurs}},
		{"subagent", newRollout(true, child).add("session_meta", object{"id": parentID}).exec("a", catOther).exec("b", catOurs), []string{readOurs + " subagent"}},
	})
}

func TestCompressedAndArchivedFormsAreOneSession(t *testing.T) {
	m, text := newMachine(t), legacy().exec("a", catOurs).text()
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	m.Write(home+"/.codex/archived_sessions/"+fileName+".zst", string(packer.EncodeAll([]byte(text), nil)))
	scantest.Check(t, m, readOurs)
	m.Write(rolloutFile, text)
	scantest.Check(t, m, readOurs)
}

func TestLargeRolloutLeavesSmallStateWithoutText(t *testing.T) {
	r, parser := paginated(), codex.Agent.NewParser(agent.Host{}, fileName)
	r.script(printing(catOurs))
	for range 2000 {
		r.ran(catOurs, body)
	}
	for _, line := range r.lines {
		parser.Parse(jsonl.Parse([]byte(line)), discard{new(session.Recorder)})
	}
	if state := encode(parser); len(state) > 32<<10 || strings.Contains(state, "SKILL") || strings.Contains(state, "somewhere") {
		t.Errorf("the state has %d bytes: %.300s", len(state), state)
	}
}

// discard is a recorder that never begins a session, and so drops all actions.
type discard struct{ *session.Recorder }

func (discard) Begin(agent.Record)  {}
func (discard) Unreadable(string)   {}
func (discard) Unattributed(string) {}

func TestRepeatedTokenCountsAreOneRequest(t *testing.T) {
	m, r := newMachine(t), legacy().add("turn_context", object{"model": "large"})
	for _, total := range []int{10, 10, 20} {
		r.add("event_msg", object{"type": "token_count", "info": object{"total_token_usage": object{"input_tokens": total}, "last_token_usage": object{"input_tokens": 10}}})
	}
	m.Write(rolloutFile, r.text())
	if s := scantest.Check(t, m).Sessions[0]; s.Sessions[0].InputTokens != 20 || s.Model != "large" || s.Branch != "topic" || s.Session != threadID {
		t.Errorf("got %+v", s)
	}
}

func TestLayout(t *testing.T) {
	m := newMachine(t)
	m.Write(home+"/.codex/config.toml", "[plugins.\"kit@team\"]\nenabled = true\n[[skills.config]]\npath = '"+ours+"/SKILL.md'\nenabled = false\n")
	m.Write("/shy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
	m.Skill(home+"/.codex/plugins/cache/team/kit/1.9.0/skills/save", "old")
	m.Skill(home+"/.codex/plugins/cache/team/kit/1.10.0/skills/save", "new")
	layout := codex.Agent.Layout(m.Host(), agent.Place{Cwd: repo, RepoRoot: repo})
	plugins := slices.DeleteFunc(layout.Roots, func(root agent.Root) bool { return root.Prefix != "kit:" })
	if len(plugins) != 1 || !strings.Contains(plugins[0].Dir, "1.10.0") {
		t.Errorf("plugin roots: %v", plugins)
	}
	for name, c := range map[string]struct {
		skill agent.Installed
		want  agent.Standing
	}{
		"plain":           {agent.Installed{Dir: "/plain", StrictYAML: true}, agent.Offered},
		"switched off":    {agent.Installed{Dir: ours, StrictYAML: true}, agent.Disabled},
		"not implicit":    {agent.Installed{Dir: "/shy", StrictYAML: true}, agent.UserOnly},
		"linked SKILL.md": {agent.Installed{Dir: "/plain", StrictYAML: true, LinkedFile: true}, agent.Unloadable},
	} {
		c.skill.Frontmatter = map[string]string{"description": "Helps."}
		if got := layout.Standing(c.skill); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHookLogAlone(t *testing.T) {
	m := newMachine(t)
	m.Skill(home+"/.agents/skills/lint", "Tidy.")
	for _, payload := range []object{
		{"hook_event_name": "UserPromptSubmit", "prompt": "$save, then $lint in $HOME"},
		{"hook_event_name": "PreToolUse", "tool_use_id": "a", "tool_name": "Bash", "tool_input": object{"command": catOther}},
		{"hook_event_name": "PostToolUse", "tool_use_id": "b", "tool_name": "Bash", "tool_input": object{"command": runOurs}, "tool_response": "ok"},
	} {
		payload["session_id"], payload["turn_id"], payload["cwd"], payload["transcript_path"] = threadID, ownTurn, repo, rolloutFile
		m.Append("/hooks.jsonl", encode(payload)+"\n")
	}
	var log fault.Log
	scanned, err := transcript.NewMachine(m.Host(), agents.All(), "", log.Report)
	if err != nil {
		t.Fatal(err)
	}
	scanned.HookLogs = []string{"/hooks.jsonl"}
	result, err := scan.Run(t.Context(), scanned, scan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	scantest.Result{Sessions: result.Sessions, Warnings: log.Kept()}.Want(t, "use save user instructions project ./.agents/skills/save", ranOurs)
}

func TestTailingEndsAsAScanDoes(t *testing.T) {
	pipeline := pipetest.New(t)
	laptop := pipeline.Laptop(newMachine(t))
	r := paginated().script(printing(catOurs)).ran(catOurs, body)
	laptop.Write(rolloutFile, r.text())
	laptop.Collect() // stops between the command's event and the script's output
	laptop.Tail()
	laptop.Append(rolloutFile, r.prints("js", "completed", body).lines[3])
	laptop.AwaitScan()
	if got := pipeline.Answer("SELECT skill FROM uses"); got != "[[save]]" {
		t.Errorf("uses: %q", got)
	}
}

func FuzzRollout(f *testing.F) {
	f.Add(paginated().script(printing(catOurs)).ran(catOurs, body).prints("js", "failed", body, denial).text())
	f.Add(legacy().exec("a", catOurs).message("developer", "<skills_instructions>\n- `r0` = `/s`\n- a: (file: r0/a/SKILL.md)").text())
	f.Add("for (const [a] of [['x']]) if (a) tools.exec_command({cmd: `cat ${a}\\n`, ...b})")
	host := testhome.New(f).Host()
	f.Fuzz(func(t *testing.T, text string) {
		parser := codex.Agent.NewParser(host, fileName)
		for line := range strings.Lines(text + "\n" + legacy().script(text).prints("js", "completed", text).text()) {
			parser.Parse(jsonl.Parse([]byte(line)), discard{new(session.Recorder)})
		}
		if encode(parser) == "" {
			t.Error("the state can't be saved")
		}
	})
}
