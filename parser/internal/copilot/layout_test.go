package copilot_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/copilot"
)

func TestGroupsAndCommands(t *testing.T) {
	m := testhome.New(t)
	m.Skill(testhome.Repo+"/.github/skills/a/b/deep", "")
	m.Skill(testhome.Home+"/.agents/skills/mine", "")
	m.Write(testhome.Repo+"/.claude/commands/mine.md", "Do it.")
	m.Write(testhome.Repo+"/.claude/commands/named.md", "---\nname: declared\n---\n")
	m.Write(testhome.Repo+"/.claude/commands/web/unseen.md", "Do it.")
	m.Write(testhome.Home+"/.claude/commands/unseen.md", "Do it.")
	host := m.Host()
	inv := scantest.WantInventory(t, host, copilot.Agent, testhome.Repo, "deep", "mine", "mine", "declared")
	if winner := inv.WithKey("mine")[0]; !winner.HasFolder() {
		t.Errorf("%s beats a skill", winner.Dir)
	}

	host.Getenv = func(name string) string { return map[string]string{"COPILOT_HOME": "/other"}[name] }
	scantest.WantInventory(t, host, copilot.Agent, testhome.Repo, "deep", "mine", "declared")
}

func TestPluginsShareAName(t *testing.T) {
	const store = testhome.Home + "/.copilot/installed-plugins/mart/"
	m := testhome.New(t)
	m.Write(store+"one/plugin.json", `{"name": "one", "skills": ["./x", "./y/solo"]}`)
	m.Write(store+"two/commands/ship.md", "Ship.")
	for _, dir := range []string{"one/x/mine", "one/x/same", "one/y/solo", "one/skills/unseen", "two/skills/mine", "two/skills/same"} {
		m.Skill(store+dir, dir)
	}
	m.Skill(testhome.Home+"/.copilot/skills/mine", "")
	scantest.WantInventory(t, m.Host(), copilot.Agent, testhome.Repo, "mine", "mine", "one:same", "solo", "mine", "two:same", "ship")
}
