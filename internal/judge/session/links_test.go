//go:build unix

package session_test

import (
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestALinkNewerThanAUseLeavesItsVersionUnknown(t *testing.T) {
	const (
		dir    = testhome.Home + "/.claude/skills/deploy"
		vendor = testhome.Home + "/vendor"
	)
	for name, link := range map[string]func(m *testhome.Machine, made time.Time){
		"the skill's folder": func(m *testhome.Machine, made time.Time) { m.LinkAt(dir, vendor+"/deploy", made) },
		"the skills root": func(m *testhome.Machine, made time.Time) {
			m.LinkAt(testhome.Home+"/.claude/skills", "../vendor", made)
		},
		"a link further on": func(m *testhome.Machine, made time.Time) {
			m.Link(dir, "../../current/deploy")
			m.LinkAt(testhome.Home+"/current", vendor, made)
		},
		"a link behind a linked file": func(m *testhome.Machine, made time.Time) {
			m.Link(dir+"/SKILL.md", testhome.Home+"/current/deploy/SKILL.md")
			m.Link(dir+"/run.sh", testhome.Home+"/current/deploy/run.sh")
			m.Touch(dir, testhome.Installed)
			m.LinkAt(testhome.Home+"/current", vendor, made)
		},
	} {
		for made, known := range map[time.Time]bool{testhome.Installed: true, testhome.Installed.AddDate(0, 1, 0): false} {
			m := testhome.New(t)
			m.Skill(vendor+"/deploy", "Upstream.", "run.sh")
			link(m, made)
			testhome.NewClaude("s").Prompt("Go").Skill("deploy", dir).Bash("sh "+dir+"/run.sh", "").Save(m)
			uses := scantest.Run(t, m).Sessions[0].Uses
			if len(uses) != 2 || (uses[0].Version != "") != known || (uses[1].FileVersion != "") != known {
				t.Errorf("%s, linked on %s: got %+v", name, made.Format(time.DateOnly), uses)
			}
		}
	}
}
