package pi_test

import (
	"encoding/json"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/pi"
)

func TestOrderOfRoots(t *testing.T) {
	const cwd = testhome.Repo + "/api"
	m := testhome.New(t)
	for _, dir := range []string{
		cwd + "/extra/g", cwd + "/.pi/skills/group/f", cwd + "/.agents/skills/e", testhome.Repo + "/.agents/skills/d",
		testhome.Home + "/more/c", agentDir + "/skills/b", testhome.Home + "/.agents/skills/a", agentDir + "/npm/node_modules/@x/kit/skills/packaged",
		testhome.Repo + "/.pi/skills/not-from-below", testhome.Home + "/work/.agents/skills/above-the-repository",
	} {
		m.Skill(dir, "text")
	}
	m.Write(cwd+"/.pi/settings.json", `{"skills": ["../extra"]}`)
	m.Write(agentDir+"/settings.json", `{"skills": ["~/more/c/SKILL.md"], "packages": ["npm:@x/kit@1.0.0"], "defaultProjectTrust": "always"}`)
	scantest.WantInventory(t, m.Host(), pi.Agent, cwd, "g", "f", "e", "d", "c", "b", "a", "packaged")

	m.Write(agentDir+"/trust.json", `{"/home": true, "`+testhome.Repo+`": false, "`+cwd+`": null}`)
	scantest.WantInventory(t, m.Host(), pi.Agent, cwd, "g untrusted", "f untrusted", "e untrusted", "d untrusted", "c", "b", "a", "packaged")

	m.Write(testhome.Home+"/work/notes/todo.txt", "")
	scantest.WantInventory(t, m.Host(), pi.Agent, testhome.Home+"/work/notes", "above-the-repository", "c", "b", "a", "packaged")
}

func TestStandings(t *testing.T) {
	const skills = agentDir + "/skills/"
	m := testhome.New(t)
	for _, name := range []string{"old-a", "old-b", "on", "out"} {
		m.Skill(skills+name, "text")
	}
	m.Write(skills+"bad/SKILL.md", "---\ndescription: a: b\n---\n")
	m.Write(skills+"bare/SKILL.md", "---\nname: bare\n---\n")
	m.Write(skills+"typed/SKILL.md", "---\ndescription: d\ndisable-model-invocation: true\n---\n")
	m.Write(skills+"file.md", "---\nname: lone\ndescription: d\n---\n")
	m.Write(skills+"README.md", "# My skills\n")
	m.Write(agentDir+"/settings.json", `{"skills": ["!old-*", "+skills/old-b", "-./skills/out/SKILL.md"]}`)
	scantest.WantInventory(t, m.Host(), pi.Agent, testhome.Repo,
		"bad unloadable", "bare unloadable", "old-a disabled", "old-b", "on", "out disabled", "typed user-only", "lone")
}

func TestPackages(t *testing.T) {
	const clone = agentDir + "/git/example.com/team/kit"
	m := testhome.New(t)
	for _, dir := range []string{"/skills/undeclared", "/sets/one/a", "/sets/one/b", "/sets/two/c"} {
		m.Skill(clone+dir, "text")
	}
	m.Write(clone+"/package.json", `{"name": "kit", "pi": {"skills": ["./sets/*", "!c"]}}`)
	check := func(entry string, want ...string) {
		t.Helper()
		m.Write(agentDir+"/settings.json", `{"packages": [`+entry+`]}`)
		scantest.WantInventory(t, m.Host(), pi.Agent, testhome.Repo, want...)
	}
	for _, source := range []string{
		"git:example.com/team/kit@v1", "git:git@example.com:team/kit.git", "https://example.com/team/kit", "ssh://git@example.com:22/team/kit", clone,
	} {
		check(`"`+source+`"`, "a", "b", "c disabled")
	}
	check(`{"source": "`+clone+`", "skills": ["sets/*/b"]}`, "a disabled", "b", "c disabled")
	check(`{"source": "`+clone+`", "skills": []}`, "a disabled", "b disabled", "c disabled")
	check("")

	if plugins := pi.Agent.PluginsIn(m.Host(), clone); len(plugins) != 1 || plugins[0].Name != "kit" || len(plugins[0].Roots) != 2 {
		t.Errorf("the folder offers %+v", plugins)
	}
}

func TestASwitchTurnsOffItsOwnCopy(t *testing.T) {
	for dir, want := range map[string][]string{
		skillDir:                               {"save disabled", "save"},
		testhome.Home + "/.agents/skills/save": {"save", "save disabled"},
	} {
		m := shop(t, "")
		m.Skill(testhome.Home+"/.agents/skills/save", "mine")
		c := scantest.WantInventory(t, m.Host(), pi.Agent, testhome.Repo, "save", "save").At(dir)
		place := agent.Place{Cwd: testhome.Repo, RepoRoot: testhome.Repo}
		off := pi.Agent.Switches(m.Host(), place, agent.Installed{Key: c.Key, Dir: c.Dir, Scope: c.Scope})[0]
		settings, err := json.Marshal(map[string][]string{off.Keys[0]: {off.Value}})
		if err != nil {
			t.Fatal(err)
		}
		m.Write(off.File, string(settings))
		scantest.WantInventory(t, m.Host(), pi.Agent, testhome.Repo, want...)
	}
}
