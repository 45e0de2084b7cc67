package codex

import (
	"regexp"

	"github.com/skilltail/skilltail/parser/internal/harness"
)

// wording is what Codex and its apps send as the user's own message.
var wording = harness.Wording{
	Tags: []string{"environment_context", "subagent_notification", "turn_aborted", "user_shell_command", "skill", "image"},
	Notes: []*regexp.Regexp{
		// An editor puts its open files and selection under headings of their own.
		regexp.MustCompile(`(?s)^\s*(?:# .*?\n)?## My request(?: for Codex)?:`),
		regexp.MustCompile(`^Implement the plan\.$`),
	},
	Openings: []string{
		"PLEASE IMPLEMENT THIS PLAN:",
		"A previous agent produced the plan below",
		"Another language model started to solve this problem",
		"# AGENTS.md instructions",
	},
}
