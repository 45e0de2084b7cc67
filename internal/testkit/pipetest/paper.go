package pipetest

import (
	"fmt"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// Paper plants transcripts at the rates published in arXiv:2610.11647, runs them
// through a collector, NATS and an ingester, and returns the database's DSN.
//
// Of 1,000 sessions that ask for "deploy", 121 use only its rival "ship-it" and
// 380 use neither. Another 500 use one of the two unasked, and 2,000 have nothing
// to do with them. All are from one machine, in the last 20 days.
func Paper(t testing.TB) string {
	t.Helper()
	p := New(t)
	laptop := p.Laptop(testhome.New(t))
	plant(laptop.Machine)
	laptop.Options.PollOnly = true
	laptop.Collect()
	p.Drain()
	return p.DSN
}

func plant(m *testhome.Machine) {
	intended := m.Skill(testhome.Repo+"/.claude/skills/deploy", "Release through the team's pipeline.")
	rival := m.Skill(testhome.Home+"/.claude/skills/ship-it", "Push straight to production.")
	m.Write(testhome.Repo+"/.skilltail.yaml", "contests:\n  - skill: deploy\n    rivals: [ship-it]\n")

	const asks, other = "Please deploy the new build.", "Fix the failing test."
	groups := []struct {
		sessions           int
		prompt, skill, dir string
	}{
		{499, asks, "deploy", intended},
		{121, asks, "ship-it", rival},
		{380, asks, "", ""},
		{300, other, "deploy", intended},
		{200, other, "ship-it", rival},
		{2000, other, "", ""},
	}
	newest := time.Now().Add(-time.Hour)
	for g, group := range groups {
		for i := range group.sessions {
			session := testhome.NewClaude(fmt.Sprintf("paper-%d-%04d", g, i))
			session.Now = newest.Add(-19 * 24 * time.Hour / time.Duration(group.sessions) * time.Duration(i))
			session.Prompt(group.prompt)
			if group.skill != "" {
				session.Skill(group.skill, group.dir)
			}
			session.Reply("Done.").Save(m)
		}
	}
}
