package gemini_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/parser/internal/gemini"
)

func event(name string) []object { return []object{{"hook_event_name": name}} }

// hooked returns the payloads before and after a call.
func hooked(tool string, input, response object) []object {
	return []object{
		{"hook_event_name": "BeforeTool", "tool_name": tool, "tool_input": input},
		{"hook_event_name": "AfterTool", "tool_name": tool, "tool_input": input, "tool_response": response},
	}
}

func hookLog(steps ...[]object) (log string) {
	for i, payload := range slices.Concat(steps...) {
		common := object{"session_id": "s", "cwd": repo, "transcript_path": chatFile, "timestamp": start.Add(time.Duration(i) * time.Second)}
		maps.Copy(common, payload)
		log += lines(common)
	}
	return log
}

func TestHookPayloads(t *testing.T) {
	const typed = "use save user instructions project ./.gemini/skills/save"
	const readOurs = "use save read instructions project ./.gemini/skills/save"
	var (
		opening, prompt, done = event("SessionStart"), event("BeforeAgent"), event("AfterAgent")

		skill    = hooked("activate_skill", object{"name": "save"}, object{"returnDisplay": loadedFrom(ours)})
		delegate = hooked("invoke_agent", object{"agent_name": "generalist"}, object{})
		search   = hooked("grep_search", object{"pattern": ".", "dir_path": ours}, object{"llmContent": "File: SKILL.md\nL1: ---"})
		noMatch  = hooked("grep_search", object{"pattern": "x", "dir_path": ours + "/SKILL.md"}, object{"llmContent": "No matches found"})
		many     = hooked("read_many_files", object{"include": []string{ours + "/SKILL.md"}}, object{"llmContent": "--- " + ours + "/SKILL.md ---"})
		missing  = hooked("read_file", object{"file_path": ours + "/gone.md"}, object{"error": object{"message": "File not found"}})
	)
	for name, test := range map[string]struct {
		log  string
		want []string
	}{
		"the same call twice":  {hookLog(prompt, skill, skill, done), []string{usedOurs, usedOurs}},
		"typed between turns":  {hookLog(opening, skill, prompt, skill, done, skill), []string{typed, usedOurs, typed}},
		"tool events only":     {hookLog(opening, skill, event("SessionEnd")), []string{usedOurs}},
		"AfterTool only":       {hookLog(skill[1:], missing[1:]), []string{usedOurs, "failure save read error"}},
		"BeforeTool only":      {hookLog(prompt, skill[:1], done), nil},
		"denied, then allowed": {hookLog(prompt, skill[:1], skill, done), []string{usedOurs, "failure save tool denied"}},
		"search":               {hookLog(prompt, search, done), []string{readOurs}},
		"search with no match": {hookLog(prompt, noMatch, done), nil},
		"denied search":        {hookLog(prompt, noMatch[:1], skill, done), []string{usedOurs, "failure save read denied"}},
		"many files":           {hookLog(prompt, many, done), []string{readOurs}},
		"subagent":             {hookLog(prompt, delegate[:1], skill, delegate[1:], skill), []string{usedOurs + " subagent", usedOurs}},
		"replayed":             {hookLog(opening, prompt, skill, missing, done) + hookLog(opening, prompt, skill, missing, done), []string{usedOurs, "failure save read error"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.Write(home+"/hooks.jsonl", test.log)
			scanWith(t, m, home+"/hooks.jsonl").Want(t, test.want...)
		})
	}
}

func scanWith(t *testing.T, m machine, hookLog string) scantest.Result {
	t.Helper()
	var log fault.Log
	scanned, err := transcript.NewMachine(m.Host(), []*agent.Agent{gemini.Agent}, "", log.Report)
	if err != nil {
		t.Fatal(err)
	}
	scanned.HookLogs = []string{hookLog}
	result, err := scan.Run(t.Context(), scanned, scan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return scantest.Result{Sessions: result.Sessions, Warnings: log.Kept()}
}
