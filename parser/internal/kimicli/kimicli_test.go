package kimicli_test

import (
	"crypto/md5"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/kimicli"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	config  = testhome.Home + "/.kimi"
	skills  = testhome.Repo + "/.kimi/skills"
	saveDir = skills + "/save"
	where   = " project ./.kimi/skills/save"
	byRead  = "use save read instructions" + where
)

type fields = testhome.Object

func sessionDir(id string) string {
	return fmt.Sprintf("%s/sessions/%x/%s", config, md5.Sum([]byte(testhome.Repo)), id)
}

func at(second float64) float64 { return float64(testhome.Installed.Add(time.Hour).Unix()) + second }

func record(second float64, kind string, payload fields) string {
	return testhome.JSONLine(fields{"timestamp": at(second), "message": fields{"type": kind, "payload": payload}})
}

// turn is a prompt that reaches the model.
func turn(n float64, text string) string {
	return record(n, "TurnBegin", fields{"user_input": text}) + record(n+.1, "StepBegin", fields{"n": 1})
}

func call(n float64, tool, arguments string) string {
	return record(n, "ToolCall", fields{"id": fmt.Sprint("c", n), "function": fields{"name": tool, "arguments": arguments}})
}

func result(n float64, returned fields) string {
	return record(n+.5, "ToolResult", fields{"tool_call_id": fmt.Sprint("c", n), "return_value": returned})
}

func exchange(n float64, tool string, args, returned fields) string {
	return call(n, tool, testhome.JSONLine(args)) + result(n, returned)
}

func read(n float64, dir string) string {
	return exchange(n, "ReadFile", fields{"path": dir + "/SKILL.md"}, fields{"output": "1\t---"})
}

// relayed wraps a subagent's records as its parent's log does.
func relayed(records string) string {
	return strings.NewReplacer(
		`{"message":`, `{"message":{"type":"SubagentEvent","payload":{"agent_id":"a1","event":`, `,"timestamp"`, `}},"timestamp"`,
	).Replace(records)
}

func shop(t *testing.T, log string) *testhome.Machine {
	m := testhome.New(t)
	m.Skill(saveDir, "ours", "guide.md")
	m.Write(config+"/kimi.json", `{"work_dirs":[{"path":"/elsewhere"},{"path":"`+testhome.Repo+`"}]}`)
	m.Write(sessionDir("s")+"/wire.jsonl", `{"type":"metadata","protocol_version":"1.10"}`+"\n"+log)
	return m
}

func TestRoutes(t *testing.T) {
	check := func(name, log string, want ...string) {
		t.Run(name, func(t *testing.T) { scantest.Check(t, shop(t, log), want...) })
	}
	const typed = "use save user instructions" + where
	cat := fields{"command": "cat .kimi/skills/save/guide.md"}
	ended := func(brief string) fields {
		return fields{"is_error": true, "display": []fields{{"type": "brief", "text": brief}}}
	}
	search := func(dir, found string) string {
		return exchange(1, "Grep", fields{"path": dir, "output_mode": "content"}, fields{"output": found})
	}
	check("read", read(1, saveDir)+read(1, saveDir)+read(2, saveDir), byRead, byRead)
	check("typed", turn(1, "/skill:save\nnow")+record(2, "StepBegin", fields{"n": 2}), typed)
	check("typed, but unknown", record(1, "TurnBegin", fields{"user_input": "/skill:save"})+record(2, "TurnEnd", fields{})+turn(3, "Hello"))
	check("a flow", record(1, "TurnBegin", fields{"user_input": "/flow:save"})+turn(2, "A step")+record(3, "TurnEnd", fields{}), typed)
	check("shell", exchange(1, "Shell", cat, fields{"output": "Text of guide.md."}), "use save shell resource"+where)
	check("in the background", exchange(1, "Shell", cat, fields{"output": "task_id: t", "message": "Background task started."}))
	check("blocked", exchange(1, "Shell", cat, ended("Hook blocked")), "failure save shell denied")
	check("rejected", exchange(1, "Shell", cat, ended("Rejected by user")), "failure save shell denied")
	check("missing", exchange(1, "ReadFile", fields{"path": saveDir + "/lost.md"}, ended("File not found")), "failure save read error")
	check("a search", search(".kimi/skills", "save/guide.md:1:Text"), "use save read resource"+where+" incidental")
	check("a search of one file", search(saveDir+"/guide.md", "1:Text"), "use save read resource"+where)
	check("a search without a match", search(saveDir, ""))
	check("a changed shape", exchange(1, "ReadFile", fields{}, fields{}), "warning 3: a ReadFile call has no path")
	check("no arguments", call(1, "ReadFile", `{"pa`)+result(1, fields{}), "warning 3: a ReadFile call has no path")
}

func TestArgumentsInPartsAreJoined(t *testing.T) {
	log := call(1, "ReadFile", `{"path":"`+saveDir) + record(1.2, "ToolCallPart", fields{"arguments_part": `/SKILL.md"}`}) + result(1, fields{})
	scantest.Run(t, shop(t, log)).Want(t, byRead)
}

func TestSubagentCountsOnce(t *testing.T) {
	m := shop(t, turn(1, "Hello")+relayed(read(2, saveDir)))
	scantest.Check(t, m, byRead+" subagent")
	m.Write(sessionDir("s")+"/subagents/a1/wire.jsonl", turn(1.5, "/skill:save")+read(1.9, saveDir))
	scantest.Check(t, m, byRead+" subagent")
}

func TestForkCountsOnlyItsOwn(t *testing.T) {
	shared := turn(1, "Hello") + read(2, saveDir)
	m := shop(t, shared+turn(9, "Later"))
	m.Write(sessionDir("fork")+"/state.json", fmt.Sprintf(`{"custom_title":"Fork: Hello","wire_mtime":%f}`, at(4)))
	m.Write(sessionDir("fork")+"/wire.jsonl", shared+turn(5, "/skill:save"))
	scantest.Check(t, m, "session s", byRead, "session fork", "use save user instructions"+where)
}

func TestRequests(t *testing.T) {
	const asking = scantest.Asking
	check := func(name, log string, want ...string) {
		t.Run(name, func(t *testing.T) {
			m := shop(t, log)
			scantest.InstallAsked(m, skills)
			scantest.CheckRequests(t, m, want...)
		})
	}
	loaded := read(2, skills+"/release-notes")
	end := func(n float64) string { return record(n, "TurnEnd", fields{}) }
	flow := record(1, "TurnBegin", fields{"user_input": "/flow:save"}) + turn(2, asking) + end(3) + turn(4, asking) + end(5) + end(6)
	check("typed", turn(1, asking)+loaded, scantest.Intended)
	check("steered", record(1, "SteerInput", fields{"user_input": []fields{{"type": "text", "text": asking}}}), scantest.Neither)
	check("compacted since", loaded+record(4, "CompactionEnd", fields{})+turn(5, asking), scantest.Neither)
	check("a reminder", turn(1, "<system-reminder>"+asking+"</system-reminder>"))
	check("a flow's steps", flow, "save intended")
	check("after a flow", flow+turn(7, asking), "save intended", scantest.Neither)
}

func TestLayout(t *testing.T) {
	m := shop(t, "")
	m.Write(skills+"/flat.md", "A lone file.\n")
	m.Write(skills+"/plain/SKILL.md", "No frontmatter.\n")
	m.Write(skills+"/wrong/SKILL.md", "---\ntype: macro\n---\n")
	for _, dir := range []string{
		testhome.Repo + "/.claude/skills/claude", testhome.Repo + "/.agents/skills/shared", testhome.Home + "/.codex/skills/codex",
		testhome.Home + "/.config/agents/skills/first", testhome.Home + "/.agents/skills/second", config + "/plugins/plugin",
	} {
		m.Skill(dir, "body")
	}
	scantest.WantInventory(t, m.Host(), kimicli.Agent, testhome.Repo,
		"plain", "save", "wrong unloadable", "flat", "claude", "shared", "codex", "first", "plugin")

	m.Write(config+"/config.toml", "merge_all_available_skills = false\nextra_skill_dirs = ['~/.agents/skills']")
	scantest.WantInventory(t, m.Host(), kimicli.Agent, testhome.Repo,
		"plain", "save", "wrong unloadable", "flat", "shared", "codex", "first", "second", "plugin")
}

func TestTailingEndsLikeScan(t *testing.T) {
	pipeline := pipetest.New(t)
	shared := turn(1, "/skill:save") + relayed(read(2, saveDir))
	l := pipeline.Laptop(shop(t, shared))
	l.Tail()
	l.AwaitScan()
	l.Append(sessionDir("s")+"/subagents/a1/wire.jsonl", read(2, saveDir))
	l.Append(sessionDir("fork")+"/wire.jsonl", shared+turn(5, "Again")+read(6, saveDir))
	l.AwaitScan()
	if got := pipeline.Answer("SELECT count() FROM uses WHERE agent = 'kimi-cli'"); got != "[[3]]" {
		t.Errorf("stored uses: %s, want 3", got)
	}
}

func FuzzParser(f *testing.F) {
	scantest.FuzzDialect(f, kimicli.Agent, turn(1, "/flow:save x")+relayed(read(2, saveDir))+call(3, "Shell", `{"com`))
}
