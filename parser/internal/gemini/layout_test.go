package gemini_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
)

func TestLayout(t *testing.T) {
	const (
		personal   = home + "/.gemini/skills/save"
		extensions = home + "/.gemini/extensions"
		oursWins   = "shadow save ./.gemini/skills/save > ~/.gemini/skills/save"
		oursLoses  = "shadow save ~/.gemini/skills/save > ./.gemini/skills/save silent"
	)
	with := func(file string, content object) func(machine, *chat) {
		return func(m machine, _ *chat) {
			m.Skill(personal, "mine")
			m.Write(home+"/.gemini/"+file, lines(content))
		}
	}
	extension := func(overrides ...string) func(machine, *chat) {
		return func(m machine, _ *chat) {
			m.Skill(extensions+"/kit/skills/save", "theirs")
			m.Write(extensions+"/kit/gemini-extension.json", `{"name":"kit"}`)
			m.Write(extensions+"/extension-enablement.json", lines(object{"kit": object{"overrides": overrides}}))
		}
	}
	run(t, []scenario{
		{"no rule", with("trustedFolders.json", object{}), []string{oursWins}},
		{"the nearest rule counts", with("trustedFolders.json", object{home: "TRUST_FOLDER", repo: "DO_NOT_TRUST"}), []string{oursLoses}},
		{"trust through a sibling", with("trustedFolders.json", object{home: "DO_NOT_TRUST", home + "/work/b": "TRUST_PARENT"}), []string{oursWins}},
		{"disabled", with("settings.json", object{"skills": object{"disabled": []string{"save"}}}), nil},
		{"extension", extension(), []string{"shadow save ./.gemini/skills/save > ~/.gemini/extensions/kit/skills/save"}},
		{"disabled extension", extension("!" + home + "/*"), nil},
		{"two links to one folder are no conflict", func(m machine, c *chat) {
			m.Link(personal, ours)
			m.Link(home+"/.agents/skills/save", ours)
			c.skill("save", ours)
		}, []string{usedOurs}},
	})
}

func TestHomeVariable(t *testing.T) {
	m, c := newMachine(t), newChat("s", "main")
	c.skill("save", ours)
	m.Write("/other/.gemini/tmp/shop/chats/session-1.jsonl", lines(c.records...))
	host := m.Host()
	host.Getenv = func(name string) string { return map[string]string{"GEMINI_CLI_HOME": "/other"}[name] }
	scantest.RunHost(t, host).Want(t, usedOurs)
}
