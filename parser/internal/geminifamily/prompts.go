package geminifamily

import (
	"regexp"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/harness"
)

// Wording is what Gemini CLI and its forks write as the user.
var Wording = harness.Wording{
	Tags:  []string{"hook_context", "system-reminder", "task-notification"},
	Notes: []*regexp.Regexp{regexp.MustCompile(`^(?:System: )?Please continue\.$`)},
	Openings: []string{
		"<session_context>",
		"<state_snapshot>",
		"Here is the user's editor context",
		"Here is a summary of changes in the user's editor context",
		"I ran the following shell command:",
		"- **Workspace Directories:**",
		"User has manually exited Plan Mode.",
	},
}

// RestoreSkills names the skills that a turn loaded, where a compression kept
// the turn. Tool is the skill tool's name, and argument that of its parameter.
func RestoreSkills(parts jsonl.Value, tool, argument string, sink agent.Sink) {
	for part := range parts.Items() {
		if call := part.Get("functionCall"); call.Get("name").Is(tool) {
			sink.Restored(call.Get("args", argument).Str())
		}
	}
}
