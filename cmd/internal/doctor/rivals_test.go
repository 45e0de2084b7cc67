package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	savesRoute    = "Save the route of a voyage to the logbook."
	restoresRoute = "Restore the route of a voyage from the logbook."
)

func TestSiblingsAreKnownByWhereTheyCameFrom(t *testing.T) {
	const lock = `{"skills": {"route-save": {"source": "sea/skills"}, "route-restore": {"source": "sea/skills"}}}`
	write := func(m *testhome.Machine, prefix, signature string) {
		m.Write(prefix+"route-save/SKILL.md", skillFile("route-save", savesRoute+signature, ""))
		m.Write(prefix+"route-restore/SKILL.md", skillFile("route-restore", restoresRoute+signature, ""))
	}
	link := func(m *testhome.Machine, from, file string) {
		write(m, from, "")
		for _, name := range []string{"route-save", "route-restore"} {
			m.Link(personal+name+file, from+name+file)
		}
	}
	for name, c := range map[string]struct {
		install  func(m *testhome.Machine)
		siblings bool
	}{
		"one skills folder": {func(m *testhome.Machine) { write(m, personal, "") }, false},
		"links to a store":  {func(m *testhome.Machine) { link(m, shared, "") }, false},
		"linked folders":    {func(m *testhome.Machine) { link(m, testhome.Home+"/src/sea/", "") }, true},
		"linked files":      {func(m *testhome.Machine) { link(m, testhome.Home+"/src/sea/", "/SKILL.md") }, true},
		"a prefix":          {func(m *testhome.Machine) { write(m, personal+"sea-", "") }, true},
		"a signature":       {func(m *testhome.Machine) { write(m, personal, " (sea)") }, true},
		"a personal lock file": {func(m *testhome.Machine) {
			link(m, shared, "")
			m.Write(testhome.Home+"/.agents/.skill-lock.json", lock)
		}, true},
		"a project's lock file": {func(m *testhome.Machine) {
			write(m, project, "")
			m.Write(testhome.Repo+"/skills-lock.json", lock)
		}, true},
		"a broken lock file": {func(m *testhome.Machine) {
			write(m, project, "")
			m.Write(testhome.Repo+"/skills-lock.json", "{")
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			m := testhome.New(t)
			c.install(m)
			if got := areSiblings(t, m); got != c.siblings {
				t.Errorf("siblings: %v, want %v", got, c.siblings)
			}
		})
	}
}

func TestOneAuthorsPluginsAreOneCollection(t *testing.T) {
	for name, c := range map[string]struct {
		file, first, second string
		siblings            bool
	}{
		"one author":  {"plugin.json", `{"author": {"name": "Sea"}}`, `{"author": {"name": "Sea"}}`, true},
		"one owner":   {"marketplace.json", `{"owner": {"name": "Sea"}}`, `{"owner": {"name": "Sea"}}`, true},
		"two authors": {"plugin.json", `{"author": {"name": "Sea"}}`, `{"author": {"name": "Land"}}`, false},
		"no author":   {"plugin.json", `{}`, `{}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			const store = testhome.Home + "/.claude/plugins/"
			const first, second = store + "cache/sea/saving/1", store + "cache/sea/restoring/1"
			m := testhome.New(t)
			m.Write(testhome.Home+"/.claude/settings.json", `{"enabledPlugins": {"saving@sea": true, "restoring@sea": true}}`)
			m.Write(store+"installed_plugins.json",
				`{"plugins": {"saving@sea": [{"installPath": "`+first+`"}], "restoring@sea": [{"installPath": "`+second+`"}]}}`)
			m.Write(first+"/.claude-plugin/"+c.file, c.first)
			m.Write(second+"/.claude-plugin/"+c.file, c.second)
			m.Write(first+"/skills/route-save/SKILL.md", skillFile("route-save", savesRoute, ""))
			m.Write(second+"/skills/route-restore/SKILL.md", skillFile("route-restore", restoresRoute, ""))
			if got := areSiblings(t, m); got != c.siblings {
				t.Errorf("siblings: %v, want %v", got, c.siblings)
			}
		})
	}
}

// areSiblings reports whether the machine's two skills have an origin in common.
func areSiblings(t *testing.T, m *testhome.Machine) bool {
	t.Helper()
	x := &examination{machine: open(t, m), report: examine(t, m), byDir: map[string]*entry{}}
	x.policy = x.machine.Policies.For(testhome.Repo)
	x.survey()
	origins := x.origins()
	if len(origins) != 2 {
		t.Fatalf("got %v", origins)
	}
	return slices.ContainsFunc(origins[0], func(sign string) bool { return slices.Contains(origins[1], sign) })
}

func withTwoNotes(t *testing.T) *testhome.Machine {
	t.Helper()
	m := testhome.New(t)
	m.Write(project+"release-notes/SKILL.md", skillFile("release-notes", "Write the release notes from merged pull requests.", ""))
	m.Write(personal+"changelog/SKILL.md", skillFile("changelog", "Write release notes for a new version.", ""))
	m.Touch(project+"release-notes", testhome.Installed)
	m.Touch(personal+"changelog", testhome.Installed)
	return m
}

func TestAPairIsDroppedOnceOneIsTurnedOff(t *testing.T) {
	for override, want := range map[string]int{"on": 1, "name-only": 1, "user-invocable-only": 0, "off": 0} {
		m := withTwoNotes(t)
		m.Write(testhome.Home+"/.claude/settings.json", `{"skillOverrides": {"changelog": "`+override+`"}}`)
		machine := open(t, m)
		machine.Agents = slices.DeleteFunc(machine.Agents, func(a *agent.Agent) bool { return a.Name != "claude-code" })
		if got := Examine(machine, testhome.Repo).Rivals; len(got) != want {
			t.Errorf("%s: got %+v", override, got)
		}
	}
}

func TestRivalsCountTheRequestsThatTheyShared(t *testing.T) {
	m := withTwoNotes(t)
	testhome.NewClaude("notes").Prompt("Write the release notes").Skill("changelog", personal+"changelog").Reply("Done.").Save(m)
	report, _ := examineWithHistory(t, m)
	if got := report.Rivals; len(got) != 1 || got[0].Requests != 1 || !strings.HasSuffix(got[0].Reason, "1 of your requests") {
		t.Errorf("got %+v", got)
	}
}
