package qwen_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/qwen"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	chat      = testhome.Home + "/.qwen/projects/shop/chats/s.jsonl"
	skillDir  = testhome.Repo + "/.qwen/skills/save"
	skillText = "Base directory for this skill: " + skillDir + "\n\nDo a handover.\n"
	where     = " project ./.qwen/skills/save"
	byTool    = "use save tool instructions" + where
)

type fields = testhome.Object

func at(second int) time.Time {
	return testhome.Installed.Add(time.Hour + time.Duration(second)*time.Second)
}

func line(n int, kind string, part fields) string {
	return testhome.JSONLine(fields{
		"uuid": fmt.Sprint("u", n), "sessionId": "s", "timestamp": at(n), "type": kind, "cwd": testhome.Repo, "message": fields{"parts": []any{part}},
	})
}

func exchange(n int, tool string, args, response fields) string {
	id := fmt.Sprint("c", n)
	return line(n, "assistant", fields{"functionCall": fields{"id": id, "name": tool, "args": args}}) +
		line(n+1, "tool_result", fields{"functionResponse": fields{"id": id, "name": tool, "response": response}})
}

func skill(n int, output string) string {
	return exchange(n, "skill", fields{"skill": "save"}, fields{"output": output})
}

// with adds members to each record.
func with(members, records string) string {
	return strings.ReplaceAll(records, `"uuid"`, members+`,"uuid"`)
}

func shop(t *testing.T, transcript string) *testhome.Machine {
	m := testhome.New(t)
	m.Skill(skillDir, "ours", "guide.md")
	if transcript != "" {
		m.Write(chat, transcript)
	}
	return m
}

func TestRoutes(t *testing.T) {
	check := func(name, transcript string, want ...string) {
		t.Run(name, func(t *testing.T) { scantest.Check(t, shop(t, transcript), want...) })
	}
	check("already loaded", skill(1, skillText)+skill(3, "Already loaded."), byTool, byTool)
	check("forked history", with(`"forkedFrom":{}`, skill(1, skillText))+skill(3, skillText), byTool)
	check("subagent", skill(1, skillText)+with(`"isSidechain":true,"agentId":"a"`, skill(3, skillText)), byTool, byTool+" subagent")
	check("denied", with(`"toolCallResult":{"errorType":"execution_denied"}`,
		exchange(1, "skill", fields{"skill": "save"}, fields{"error": "No."})), "failure save tool denied")
	check("a command's own folder", exchange(1, "run_shell_command", fields{"command": "cat guide.md", "directory": skillDir},
		fields{"output": "Command: cat guide.md\nDirectory: x\nOutput: y\nError: (none)"}), "use save shell resource"+where)
	check("a monitored script", exchange(1, "monitor", fields{"command": "sh " + skillDir + "/guide.md"}, fields{"output": "Started."}),
		"use save shell script"+where)
	check("a search without a match", exchange(1, "grep_search", fields{"path": skillDir}, fields{"output": "No matches found"}))
	check("a changed shape", exchange(1, "read_file", fields{}, fields{"output": ""}), "warning 2: a read_file call has no file_path")
}

func TestOnlyTheArgumentsOfATypedSkillAsk(t *testing.T) {
	for args, asked := range map[string]string{"now": "", "a handover": " asked"} {
		m := shop(t, line(1, "user", fields{"text": skillText + "\n/save " + args + "\n\nA note.\n<skill-args>" + args + "</skill-args>\n"}))
		m.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: save, when: [handover]}]")
		scantest.Check(t, m, "use save user instructions"+where, "verdict save intended intended-first"+asked)
	}
}

func TestFrontmatterWithBOMAndCRLFStillGivesItsName(t *testing.T) {
	const other = testhome.Home + "/.qwen/skills/other"
	m := shop(t, line(1, "user", fields{"text": "Hello"}))
	m.Write(other+"/SKILL.md", "\ufeff---\r\nname: save\r\ndescription: Saves.\r\n---")
	m.Touch(other, testhome.Installed)
	scantest.Check(t, m, "shadow save ./.qwen/skills/save > ~/.qwen/skills/other")

	m.Write(testhome.Home+"/.qwen/settings.json", `{"skills":{"disabledLevels":["user"]}}`)
	scantest.Check(t, m)
}

func TestRuntimeDirMovesTranscripts(t *testing.T) {
	m := shop(t, "")
	m.Write("/run/projects/shop/chats/s.jsonl", skill(1, skillText))
	host := m.Host()
	host.Getenv = func(name string) string { return map[string]string{"QWEN_RUNTIME_DIR": "/run"}[name] }
	scantest.RunHost(t, host).Want(t, byTool)
}

func hookLog() (log string) {
	batch := func(id, name string, response fields) fields {
		return fields{"hook_event_name": "PostToolBatch", "tool_calls": []any{fields{
			"tool_name": "skill", "tool_call_id": id, "tool_input": fields{"skill": name},
			"tool_response": fields{"response_parts": []any{fields{"functionResponse": fields{"response": response}}}},
		}}}
	}
	for n, payload := range []fields{
		{"hook_event_name": "UserPromptExpansion", "command_name": "save", "prompt": skillText},
		{"hook_event_name": "PostToolUse", "tool_name": "skill", "tool_call_id": "c1", "tool_use_id": "other", "tool_input": fields{"skill": "save"},
			"tool_response": fields{"llmContent": []any{fields{"text": skillText}}}},
		batch("c1", "save", fields{"output": skillText}),
		batch("c2", "missing", fields{"error": "Not found."}),
	} {
		payload["session_id"], payload["transcript_path"], payload["cwd"], payload["timestamp"] = "s", chat, testhome.Repo, at(n)
		log += testhome.JSONLine(payload)
	}
	return log
}

func TestHookPayloads(t *testing.T) {
	scantest.RunPayloads(t, shop(t, ""), hookLog()).Want(t, "use save user instructions"+where, byTool, "failure missing tool error")
}

func TestTailingEndsLikeScan(t *testing.T) {
	pipeline := pipetest.New(t)
	l := pipeline.Laptop(shop(t, skill(1, skillText)))
	l.Tail()
	l.AwaitScan()
	l.Append(testhome.Home+"/.qwen/projects/shop/subagents/s/agent-a.jsonl", with(`"isSidechain":true,"agentId":"a"`, skill(3, skillText)))
	l.Append(chat, skill(5, "Already loaded."))
	l.AwaitScan()
	if got := pipeline.Answer("SELECT count() FROM uses WHERE agent = 'qwen-code'"); got != "[[3]]" {
		t.Errorf("stored uses: %s, want 3", got)
	}
}

func FuzzParsers(f *testing.F) {
	scantest.FuzzDialect(f, qwen.Agent, skill(1, skillText), hookLog(), line(1, "user", fields{"text": skillText + "/save x\n<skill-args>x</skill-args>"}))
}
