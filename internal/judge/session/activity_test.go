package session_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

func TestUsesTellTheirCostAndPurpose(t *testing.T) {
	report := play(t, "", func(m machine, c claude) {
		m.Skill(ours, strings.Repeat("x", 399), "notes.md", "run.sh")
		c.Bash("cat "+ours+"/notes.md "+ours+"/run.sh "+ours+"/notes.md", "Text")
		c.Bash("sh "+ours+"/run.sh", "").Read(ours + "/SKILL.md")
		edit(c, ours+"/SKILL.md").Skill("save", ours)
	}).Sessions[0]
	var got []string
	for _, u := range report.Uses {
		got = append(got, fmt.Sprintf("%s %d %q %d edit=%t changed=%t", u.Part, u.Tokens, u.File, len(u.FileVersion), u.ForEdit, u.Changed))
	}
	want := []string{
		`resource 8 "" 0 edit=false changed=false`,
		`script 0 "run.sh" 12 edit=false changed=false`,
		`instructions 100 "" 0 edit=true changed=false`,
		`instructions 100 "" 0 edit=false changed=true`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestAReadThatLoadsIsNotForEdit(t *testing.T) {
	for _, c := range []struct{ skills, transcript, turnKey, want string }{
		{"/.agents/skills", "/h/.codex/sessions/rollout-s.jsonl", "turn_id", "[false true]"},
		{"/.claude/skills", "/h/.claude/projects/p/s.jsonl", "prompt_id", "[true true]"},
	} {
		m := testhome.New(t)
		file := m.Skill(repo+c.skills+"/save", "ours") + "/SKILL.md"
		for i, command := range []string{"cat " + file, "cat " + file, "echo more >> " + file} {
			m.Append("/hooks.jsonl", testhome.JSONLine(object{
				"session_id": "s", "cwd": repo, "transcript_path": c.transcript, "hook_event_name": "PostToolUse", c.turnKey: "first",
				"tool_name": "Bash", "tool_use_id": fmt.Sprint("call", i), "tool_input": object{"command": command}, "tool_response": "ours",
			}))
		}
		machine, err := transcript.NewMachine(m.Host(), agents.All(), "", func(f fault.Fault) { t.Error(f) })
		if err != nil {
			t.Fatal(err)
		}
		machine.HookLogs = []string{"/hooks.jsonl"}
		result, err := scan.Run(t.Context(), machine, scan.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var forEdit []bool
		for _, use := range result.Sessions[0].Uses {
			forEdit = append(forEdit, use.ForEdit)
		}
		if got := fmt.Sprint(forEdit); got != c.want {
			t.Errorf("%s: two reads before a write have for_edit %s, want %s", result.Sessions[0].Agent, got, c.want)
		}
	}
}

func TestTheListingCountsNoHiddenCopy(t *testing.T) {
	row := play(t, "", func(m machine, c claude) {
		m.Skill(mine, "mine")
		m.Write(other+"/SKILL.md", "---\ndescription: Typed only.\ndisable-model-invocation: true\n---\n")
		m.Touch(other, afterwards.AddDate(-1, 0, 0))
		c.Prompt("Hello").Reply("Hello.")
	}).Sessions[0].Sessions[0]
	if got := fmt.Sprint(row.SkillsOffered, row.ListingTokens, row.Bare, row.Unlisted); got != "1 5 [] [save-2]" {
		t.Errorf("offered, tokens, bare and unlisted are %s", got)
	}
}

func TestAnAgentsOwnNotesShowNothingOfASkill(t *testing.T) {
	search := func(output string) func(machine, claude) {
		return func(_ machine, c claude) { c.Bash("grep step "+ours+"/SKILL.md", output) }
	}
	run(t, "", []scenario{
		{"no output", search("(Bash completed with no output)"), nil},
		{"a folder reset", search("Shell cwd was reset to " + repo), nil},
		{"a matching line", search("the first step"), []string{"use save shell instructions project ./.claude/skills/save"}},
	})
}
