package doctor

import (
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
