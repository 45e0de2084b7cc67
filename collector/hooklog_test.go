package collector_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const hookLog = testhome.Home + "/hooks[1].jsonl"

func payload(c *testhome.Claude, event string, fields testhome.Object) string {
	all := testhome.Object{"session_id": c.ID, "transcript_path": c.Path(), "cwd": c.Cwd, "hook_event_name": event}
	maps.Copy(all, fields)
	return testhome.JSONLine(all)
}

func deployPayloads(c *testhome.Claude) string {
	call := testhome.Object{"tool_name": "Skill", "tool_use_id": "t1", "tool_input": testhome.Object{"skill": "deploy"}}
	cat := testhome.Object{"tool_name": "Bash", "tool_use_id": "t2", "tool_input": testhome.Object{"command": "cd .claude/skills && cat checkpoint/SKILL.md"}}
	before := payload(c, "PreToolUse", cat)
	cat["cwd"], cat["tool_response"] = testhome.Repo+"/.claude/skills", testhome.Object{"stdout": "Never commit.\nAt all.\n"}
	return payload(c, "UserPromptSubmit", testhome.Object{"prompt": "Please deploy"}) +
		payload(c, "PreToolUse", call) + payload(c, "PostToolUse", call) + before + payload(c, "PostToolUse", cat)
}

func TestHookLogAndTranscriptCountOnceWhicheverComesFirst(t *testing.T) {
	testenv.Slow(t, "starts two pipelines")
	const uses = "SELECT dir, via FROM uses ORDER BY via DESC"
	const want = "[[~/.claude/skills/deploy tool] [.claude/skills/checkpoint shell]]"
	for _, first := range []string{"hook-log", "transcript"} {
		t.Run(first, func(t *testing.T) {
			p := pipetest.New(t)
			l := newLaptop(t, p)
			l.Options.HookLogs = []string{hookLog}
			c := testhome.NewClaude("s").Prompt("Please deploy").Skill("deploy", ownDeploy).Bash("cat .claude/skills/checkpoint/SKILL.md", "Text.")
			arrivals := []func(){func() { l.Write(hookLog, deployPayloads(c)) }, func() { c.Save(l.Machine) }}
			if first == "transcript" {
				arrivals[0], arrivals[1] = arrivals[1], arrivals[0]
			}
			arrivals[0]()
			l.Collect()
			expect(t, p, uses, want)
			expect(t, p, "SELECT source, evidence FROM sessions", "[["+first+" inferred]]")
			arrivals[1]()
			l.Collect()
			expect(t, p, uses, want)
			expect(t, p, "SELECT outcome, asked FROM verdicts", "[[substituted true]]")
			l.AwaitScan()
		})
	}
}

func TestUndatedSessionKeepsItsKeysWhenTheStateIsLost(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	l.Options.HookLogs = []string{hookLog}
	l.Write(hookLog, deployPayloads(testhome.NewClaude("s")))
	l.Collect()
	must(t, os.RemoveAll(filepath.Join(l.Config.DataDir, "collector")))
	l.Touch(hookLog, time.Now().Add(time.Hour))
	l.Collect()
	expect(t, p, "SELECT count() FROM uses", "[[2]]")
}

func TestChangedFormatsAreCountedByAgentAndVersion(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	renamedTool := testhome.NewClaude("renamed-tool").Prompt("Go")
	renamedTool.Tool("LoadSkill", testhome.Object{"id": "deploy"}, "Loaded.", false)
	l.Write(renamedTool.Path(), strings.ReplaceAll(renamedTool.Take(), "2.1.358", "3.0.0"))
	l.Write(testhome.NewClaude("all-new").Path(), strings.Repeat(`{"kind":"turn","parts":[]}`+"\n", 4))
	testhome.NewClaude("fine").Prompt("Go").Skill("deploy", ownDeploy).Save(l.Machine)
	const sql = "SELECT agent, agent_version, sum(records), sum(unreadable), sum(unattributed) FROM readings GROUP BY ALL ORDER BY 2"
	l.Collect()
	expect(t, p, sql, "[[claude-code  4 4 0] [claude-code 2.1.358 4 0 0] [claude-code 3.0.0 3 0 1]]")

	l.Append(renamedTool.Path(), "garbage\n")
	l.Collect()
	must(t, os.RemoveAll(filepath.Join(l.Config.DataDir, "collector")))
	l.Collect()
	expect(t, p, sql, "[[claude-code  4 4 0] [claude-code 2.1.358 4 0 0] [claude-code 3.0.0 3 1 1]]")
}
