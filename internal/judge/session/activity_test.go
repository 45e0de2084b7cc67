package session_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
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
