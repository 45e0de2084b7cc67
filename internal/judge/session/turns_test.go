package session_test

import (
	"maps"
	"testing"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

func TestTurnsInAHookLogWithNoTimes(t *testing.T) {
	for _, dialect := range []struct{ skills, transcript, turnKey string }{
		{"/.claude/skills", "/h/.claude/projects/p/s.jsonl", "prompt_id"},
		{"/.claude/skills", "/h/.claude/projects/p/s.jsonl", "no_id"},
		{"/.agents/skills", "/h/.codex/sessions/rollout-s.jsonl", "turn_id"},
	} {
		for readIn, want := range map[string]string{"first": scantest.Intended, "second": scantest.Neither} {
			m := testhome.New(t)
			dir := scantest.InstallAsked(m, repo+dialect.skills)
			for _, turn := range [][2]string{{"first", scantest.Asking}, {"second", "Thanks. What else is there?"}} {
				log := func(event string, fields object) {
					payload := object{"session_id": "s", "cwd": repo, "transcript_path": dialect.transcript, "hook_event_name": event, dialect.turnKey: turn[0]}
					maps.Copy(payload, fields)
					m.Append("/hooks.jsonl", testhome.JSONLine(payload))
				}
				log("UserPromptSubmit", object{"prompt": turn[1]})
				if turn[0] == readIn {
					log("PostToolUse", object{
						"tool_name": "Bash", "tool_use_id": "c", "tool_input": object{"command": "cat " + dir + "/SKILL.md"}, "tool_response": "Group them.",
					})
				}
				log("Stop", object{"last_assistant_message": "Done."})
			}

			var warnings fault.Log
			machine, err := transcript.NewMachine(m.Host(), agents.All(), "", warnings.Report)
			if err != nil {
				t.Fatal(err)
			}
			machine.HookLogs = []string{"/hooks.jsonl"}
			result, err := scan.Run(t.Context(), machine, scan.Options{})
			if err != nil {
				t.Fatal(err)
			}
			scantest.Result{Sessions: result.Sessions, Warnings: warnings.Kept()}.WantRequests(t, want)
		}
	}
}
