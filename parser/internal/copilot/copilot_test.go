package copilot_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/copilot"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type object = testhome.Object

const (
	home, repo = testhome.Home, testhome.Repo

	file   = home + "/.copilot/session-state/s/events.jsonl"
	ours   = repo + "/.github/skills/save"
	theirs = home + "/.copilot/skills/save"
	tail   = " project ./.github/skills/save"
	loaded = "use save tool instructions" + tail
)

var day = testhome.Installed.Add(24 * time.Hour)

func event(n int, kind string, data object) string {
	return testhome.JSONLine(object{
		"type": kind, "data": data, "id": fmt.Sprint("e", n), "parentId": fmt.Sprint("e", n-1), "timestamp": day.Add(time.Duration(n) * time.Second),
	})
}

func opening() string {
	return event(0, "session.start", object{"sessionId": "s", "copilotVersion": "1.0.1", "selectedModel": "m", "context": object{"cwd": repo, "branch": "work"}})
}

func start(n int, tool string, arguments any) string {
	return event(n, "tool.execution_start", object{"toolCallId": fmt.Sprint("c", n), "toolName": tool, "arguments": arguments})
}

func end(n, call int, content string) string {
	return event(n, "tool.execution_complete", object{"toolCallId": fmt.Sprint("c", call), "success": true, "result": object{"content": content}})
}

func invoked(n int, dir string, trigger any) string {
	return event(n, "skill.invoked", object{"name": "save", "path": dir + "/SKILL.md", "trigger": trigger})
}

func load(n int) string {
	return start(n, "skill", object{"skill": "save"}) + end(n+1, n, "Loaded.") + invoked(n+2, ours, "agent-invoked")
}

func newMachine(t *testing.T) *testhome.Machine {
	m := testhome.New(t)
	m.Skill(ours, "ours", "guide.md")
	return m
}

func TestTranscripts(t *testing.T) {
	view := start(10, "view", object{"path": ours + "/guide.md"})
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"a second load by reference": {load(1) + strings.Replace(load(4), "skill.invoked", "skill.invoked_ref", 1), []string{loaded, loaded}},
		"replayed":                   {load(1) + opening() + load(1), []string{loaded}},
		"parallel calls": {start(1, "skill", object{"skill": "save"}) + view + end(11, 1, "") + end(12, 10, "") + invoked(13, ours, nil),
			[]string{loaded, "use save read resource" + tail}},
		"typed, with and without a trigger": {invoked(1, ours, "user-invoked") + invoked(2, ours, nil) + invoked(3, ours, "context-load"),
			[]string{"use save user instructions" + tail, "use save user instructions" + tail, "use save preload instructions" + tail}},
		"subagent": {strings.ReplaceAll(load(1), `"parentId"`, `"agentId":"a","parentId"`), []string{loaded + " subagent"}},
		"denied": {view + event(11, "tool.execution_complete", object{"toolCallId": "c10", "success": false, "error": object{"code": "denied"}}),
			[]string{"failure save read denied"}},
		"a failed command that is called a success": {start(1, "bash", object{"command": "cat " + ours + "/no.md"}) +
			end(2, 1, "cat: "+ours+"/no.md: No such file or directory\n<exited with exit code 1>"), []string{"failure save shell error"}},
		"search":           {start(1, "rg", object{"paths": []string{ours}, "output_mode": "content"}) + end(2, 1, ours+"/guide.md:x"), []string{"use save read resource" + tail}},
		"patch":            {start(1, "apply_patch", "*** Begin Patch\n*** Update File: "+ours+"/SKILL.md\n+x\n") + end(2, 1, ""), []string{"write save edited ./.github/skills/save"}},
		"a changed shape":  {start(1, "view", object{"file": "x"}) + end(2, 1, ""), []string{"warning 3: a view call has no path"}},
		"a malformed call": {start(1, "view", nil) + event(2, "tool.execution_complete", object{"toolCallId": "c1", "success": false}), nil},

		"NUL padding after an abrupt stop": {load(1) + strings.Repeat("\x00", 1728) + load(4) + "\x00\x00", []string{loaded, loaded}},
		"raw line separators in an event":  {strings.Replace(load(1), "Loaded.", "a\u2028b\u2029c", 1), []string{loaded}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.Write(file, opening()+c.text)
			scantest.Check(t, m, c.want...)
		})
	}
}

func TestResultSplitByRawNewlinesHasNoOutcome(t *testing.T) {
	m := newMachine(t)
	m.Write(file, opening()+start(1, "view", object{"path": ours + "/guide.md"})+strings.ReplaceAll(end(2, 1, "a\nb\nc"), `\n`, "\n")+load(3))
	result := scantest.Run(t, m)
	if len(result.Warnings) == 0 {
		t.Error("the fragments gave no warning")
	}
	result.Warnings = nil
	result.Want(t, loaded)
}

func TestOnlyTypedWordsAskAndTokensCountOnce(t *testing.T) {
	for source, verdict := range map[any][]string{nil: {"verdict save neither asked"}, "skill-other": nil} {
		m := newMachine(t)
		m.Write(repo+"/.skilltail.yaml", "contests: [{skill: save}]")
		m.Write(file, opening()+event(1, "user.message", object{"content": "save it", "source": source})+
			event(2, "session.usage_record", object{"usage": object{"inputTokens": 9, "cacheReadTokens": 2, "outputTokens": 4}})+
			event(3, "assistant.message", object{"content": "No.", "outputTokens": 4}))
		report := scantest.Check(t, m, verdict...).Sessions[0]
		s := report.Sessions[0]
		if got := fmt.Sprintln(report.Model, report.Branch, s.AgentVersion, s.InputTokens, s.CachedTokens, s.OutputTokens); got != "m work 1.0.1 9 2 4\n" {
			t.Error(got)
		}
	}
}

func TestPrecedence(t *testing.T) {
	const plugin = home + "/.copilot/installed-plugins/market/kit/skills/save"
	for settings, want := range map[string]string{
		"{}": theirs + " " + plugin,
		`{"enabledPlugins":{"kit@market":false}}`: theirs,
		`{"disabledSkills":["save"]}`:             "",
	} {
		m := newMachine(t)
		m.Skill(theirs, "theirs")
		m.Skill(plugin, "plugin")
		m.Skill(home+"/.claude/skills/save", "never read")
		m.Write(home+"/.copilot/settings.json", settings)
		m.Write(file, opening())
		shadows := scantest.Run(t, m).Sessions[0].Shadows
		for _, shadow := range shadows {
			if shadow.Winner != ours || !strings.Contains(want, shadow.Loser) {
				t.Errorf("%s: %s hides %s", settings, shadow.Winner, shadow.Loser)
			}
		}
		if len(shadows) != len(strings.Fields(want)) {
			t.Errorf("%s: %d shadows, want those of %q", settings, len(shadows), want)
		}
	}
}

func payloads() string {
	var log strings.Builder
	add := func(fields ...object) {
		payload := object{"sessionId": "s", "cwd": repo, "timestamp": day.UnixMilli() + int64(log.Len())}
		for _, more := range fields {
			maps.Copy(payload, more)
		}
		log.WriteString(testhome.JSONLine(payload))
	}
	skill, done := object{"toolName": "skill", "toolArgs": object{"skill": "save"}}, object{"toolResult": object{"resultType": "success"}}
	add(skill) // denied, so it never ends
	add(skill)
	add(skill, done)
	add(object{"toolName": "view", "toolArgs": object{"path": ours + "/no.md"}, "error": "No such path"})
	add(skill, done, object{"sessionId": "a", "parentAgentId": "s"})
	return log.String()
}

func TestHookPayloadsOfBothShapes(t *testing.T) {
	snake := strings.NewReplacer(`"sessionId"`, `"hook_event_name":"PostToolUse","session_id"`, "toolName", "tool_name",
		"toolArgs", "tool_input", "toolResult", "tool_result", "resultType", "result_type", "view", "Read")
	for _, log := range []string{payloads(), snake.Replace(payloads())} {
		scantest.RunPayloads(t, newMachine(t), log).Want(t, loaded, loaded+" subagent", "failure save read error")
	}
}

func TestTailingEndsLikeScan(t *testing.T) {
	p := pipetest.New(t)
	laptop := p.Laptop(newMachine(t))
	laptop.Write(file, opening())
	laptop.Tail()
	for line := range strings.Lines(load(1)) {
		laptop.Append(file, line)
		laptop.AwaitScan()
	}
	if got := p.Answer("SELECT agent, skill FROM uses"); got != "[[copilot-cli save]]" {
		t.Error(got)
	}
}

func FuzzParsers(f *testing.F) {
	scantest.FuzzDialect(f, copilot.Agent, opening()+load(1), payloads(),
		opening()+event(1, "system.message", object{"content": "<available_skills><skill><name>a</name></skill></available_skills>"}))
}
