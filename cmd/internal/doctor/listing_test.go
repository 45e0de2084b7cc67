package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestListingIsCutAndLeavesOutDeferredSkills(t *testing.T) {
	m := testhome.New(t)
	m.Write(personal+"long/SKILL.md", skillFile("long", strings.Repeat("é", 1000)+"\nwhen_to_use: "+strings.Repeat("w", 1000), ""))
	m.Write(personal+"later/SKILL.md", skillFile("later", "Helps.\npaths: [src/**]", ""))
	for settings, text := range map[string]int{`{}`: 1536, `{"skillListingMaxDescChars": 10}`: 10} {
		m.Write(testhome.Home+"/.claude/settings.json", settings)
		if got := examine(t, m).Listings[0]; got.Agent != "claude-code" || got.Skills != 1 || got.Characters != len("long")+text {
			t.Errorf("with %s, got %+v", settings, got)
		}
	}
}

func TestBuiltInSkillsTakeTheirShareOfTheBudget(t *testing.T) {
	m := testhome.New(t)
	for _, name := range []string{"moor", "sail"} {
		m.Write(personal+name+"/SKILL.md", skillFile(name, strings.Repeat("x", 1000), ""))
	}
	for settings, want := range map[string]bool{`{}`: true, `{"disableBundledSkills": true}`: false} {
		m.Write(testhome.Home+"/.claude/settings.json", settings)
		isOver := slices.ContainsFunc(examine(t, m).Findings, func(f Finding) bool { return f.Rule == "listing-over-budget" })
		if isOver != want {
			t.Errorf("with %s, over the budget is %t", settings, isOver)
		}
	}
}
