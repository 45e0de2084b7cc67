package main

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// An agent takes the status of a failed command for a denial.
func TestHookFailsOnlyWhenToldToFailClosed(t *testing.T) {
	call := testhome.JSONLine(testhome.Object{
		"session_id": "s1", "cwd": testhome.Repo, "hook_event_name": "PreToolUse",
		"tool_name": "Bash", "tool_input": testhome.Object{"command": "ls"},
	})
	for _, c := range []struct {
		args, input string
		fails       bool
	}{
		{"--no-such-flag", call, false},
		{"--agent", call, false},
		{"stray", call, false},
		{"--home /missing", call, false},
		{"", "not JSON", false},
		{"--fail-closed", "not JSON", true},
	} {
		var stdout, stderr strings.Builder
		root := newRootCommand()
		args := append([]string{"hook", "--data", t.TempDir()}, testhome.New(t).Flags()...)
		root.SetArgs(append(args, strings.Fields(c.args)...))
		root.SetIn(strings.NewReader(c.input))
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		if err := root.Execute(); (err != nil) != c.fails {
			t.Errorf("hook %s: error %v", c.args, err)
		}
		if !c.fails && (!strings.Contains(stderr.String(), "fault") || strings.Contains(stdout.String(), "deny")) {
			t.Errorf("hook %s: stdout %q, stderr %q", c.args, &stdout, &stderr)
		}
	}
}
