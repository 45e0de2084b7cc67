package openclaw_test

import (
	"path"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/openclaw"
	"github.com/skilltail/skilltail/schema"
)

func TestOrderOfRoots(t *testing.T) {
	m := testhome.New(t)
	m.Write(settings, `{"skills": {"load": {"extraDirs": ["~/first", "~/second"]}}}`)
	var want []string
	for _, dir := range []string{
		workspace + "/skills/group/workspace",
		workspace + "/.agents/skills/workspace-shared",
		testhome.Home + "/.agents/skills/home-shared",
		state + "/skills/own",
		state + "/agents/main/agent/workshop-skills/workshop",
		state + "/plugin-skills/plugin",
		testhome.Home + "/second/later-extra",
		testhome.Home + "/first/earlier-extra",
		testhome.Repo + "/skills/where-it-works",
	} {
		want = append(want, path.Base(m.Skill(dir, "body")))
	}
	m.Skill(testhome.Home+"/work/skills/above", "body")
	m.Skill(testhome.Repo+"/.claude/skills/foreign", "body")
	scantest.WantInventory(t, m.Host(), openclaw.Agent, testhome.Repo, want...)
}

func TestTheWorkspaceWinsWithoutBeingTrusted(t *testing.T) {
	w := newWriter(t, read(1, saveDir))
	w.Skill(state+"/skills/save", "mine")
	scantest.Check(t, w.Machine, byRead, "shadow save ~/.openclaw/workspace/skills/save > ~/.openclaw/skills/save",
		"verdict save intended intended-first")
}

func TestTheWorkspaceIsAProjectOnlyFromWithin(t *testing.T) {
	m := testhome.New(t)
	m.Skill(saveDir, "ours")
	for cwd, want := range map[string]schema.Scope{
		workspace: schema.ScopeProject, testhome.Home: schema.ScopePersonal, testhome.Repo: schema.ScopePersonal,
	} {
		if got := scantest.WantInventory(t, m.Host(), openclaw.Agent, cwd, "save").At(saveDir).Scope; got != want {
			t.Errorf("from %s it is %s, want %s", cwd, got, want)
		}
	}
}

func TestStandings(t *testing.T) {
	m := testhome.New(t)
	for name, frontmatter := range map[string]string{
		"folder": "name: declared\ndescription: Helps.",
		"off":    "name: off-here\ndescription: Helps.",
		"terse":  "name: terse",
		"typed":  "name: typed\ndescription: Helps.\ndisable-model-invocation: true",
	} {
		m.Write(workspace+"/skills/"+name+"/SKILL.md", "---\n"+frontmatter+"\n---\nBody.\n")
	}
	m.Write(settings, `{ // JSON5, as people write it
		url: "http://a/*b", /* no: 'key' */ skills: {entries: {'off-here': {enabled: false,},},},
	}`)
	scantest.WantInventory(t, m.Host(), openclaw.Agent, workspace, "declared", "off-here disabled", "terse unloadable", "typed user-only")
}

func TestEachAgentHasItsWorkspaceAndItsAllowedSkills(t *testing.T) {
	m := testhome.New(t)
	m.Write(settings, `{agents: {defaults: {skills: ["shared"]}, entries: {
		helper: {skills: ["helping"]}, boss: {default: true, workspace: "~/work/shop"}}}}`)
	m.Skill(state+"/skills/shared", "body")
	m.Skill(state+"/workspace-helper/skills/helping", "body")
	m.Skill(testhome.Repo+"/skills/bossing", "body")
	scantest.WantInventory(t, m.Host(), openclaw.Agent, state+"/workspace-helper", "helping", "shared disabled")
	scantest.WantInventory(t, m.Host(), openclaw.Agent, testhome.Home, "bossing disabled", "shared")
}

func TestVariablesMoveTheStateFolder(t *testing.T) {
	for variable, c := range map[string]struct {
		value, dir string
		skills     []string
	}{
		"OPENCLAW_STATE_DIR": {"~/claw", testhome.Home + "/claw", []string{"save", "moved"}},
		"OPENCLAW_PROFILE":   {"work", state + "-work", []string{"save", "moved"}},
		"OPENCLAW_HOME":      {"/srv", "/srv/.openclaw", []string{"save", "shared", "moved"}},
	} {
		t.Run(variable, func(t *testing.T) {
			w := openWriter(t, c.dir+"/agents/other/agent/openclaw-agent.sqlite")
			w.exec(tables)
			w.start("s", "", header(0, "s", nil)+read(1, saveDir))
			w.Skill(c.dir+"/skills/moved", "body")
			w.Skill(testhome.Home+"/.agents/skills/shared", "body")
			host := w.Host()
			host.Getenv = func(name string) string { return map[string]string{variable: c.value}[name] }
			scantest.RunHost(t, host).Want(t, byRead)
			scantest.WantInventory(t, host, openclaw.Agent, workspace, c.skills...)
		})
	}
}
