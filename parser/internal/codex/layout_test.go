package codex_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/codex"
)

func TestLastSwitchDecides(t *testing.T) {
	const (
		byName = "[[skills.config]]\nname = 'save'\n"
		byPath = "[[skills.config]]\npath = '" + ours + "/SKILL.md'\n"
		on     = "enabled = true\n"
		off    = "enabled = false\n"
	)
	for config, want := range map[string]string{
		byName + off:                     "save disabled",
		byName + off + byPath + on:       "save",
		byPath + on + byName + off:       "save disabled",
		byPath + "name = 'save'\n" + off: "save",
	} {
		m := testhome.New(t)
		m.Skill(ours, "")
		m.Write(home+"/.codex/config.toml", config)
		scantest.WantInventory(t, m.Host(), codex.Agent, repo, want)
	}
}

func TestFrontmatterIsRepaired(t *testing.T) {
	long := strings.Repeat("n", 65)
	for header, want := range map[string]string{
		"description: Use when: it's \"late\" # why":       "save",
		"description: Helps.\nargument-hint: [a] [b]":      "save",
		"description: Helps.\r\nmetadata:\r\n  note: a: b": "save",
		"description: Use when: late\n  or early":          "save unloadable",
		"description: \"never closed":                      "save unloadable",
		"description: [a, b]":                              "save unloadable",
		"description: Helps.\nname: " + long:               long + " unloadable",
	} {
		m := testhome.New(t)
		m.Write(ours+"/SKILL.md", "---\n"+header+"\n---\n")
		scantest.WantInventory(t, m.Host(), codex.Agent, repo, want)
	}
}

func TestPluginPaths(t *testing.T) {
	const kit = home + "/.codex/plugins/cache/team/kit/1.0.0/"
	for _, c := range []struct{ folder, manifest, want string }{
		{".codex-plugin", `{}`, "kit:a"},
		{".codex-plugin", `{"name": "tools"}`, "tools:a"},
		{".codex-plugin", `{"skills": "./more/"}`, "kit:b kit:c"},
		{".codex-plugin", `{"skills": ["./more/b", "./skills"]}`, "kit:b kit:a"},
		{".codex-plugin", `{"skills": "./gone"}`, ""},
		{".codex-plugin", `{"skills": ["more", "./", "./../more"]}`, "kit:a"},
		{".claude-plugin", `{"skills": ["./more/b"]}`, "kit:b"},
		{".cursor-plugin", `{"skills": ["./more/b"]}`, "kit:b"},
	} {
		m := testhome.New(t)
		m.Write(home+"/.codex/config.toml", "[plugins.'kit@team']\nenabled = true\n")
		m.Write(kit+c.folder+"/plugin.json", c.manifest)
		for _, dir := range []string{"skills/a", "more/b", "more/group/c"} {
			m.Skill(kit+dir, "")
		}
		scantest.WantInventory(t, m.Host(), codex.Agent, repo, strings.Fields(c.want)...)
	}
}
