package claudecode_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/claudecode"
)

const (
	pluginStore = home + "/.claude/plugins"
	kit         = pluginStore + "/cache/mart/kit/1.2.0"
)

// installKit enables kit@mart. Manifest and entry are JSON fields, each followed by a comma.
func installKit(m machine, manifest, entry string) {
	m.Write(home+"/.claude/settings.json", `{"enabledPlugins": {"kit@mart": true}}`)
	m.Write(pluginStore+"/installed_plugins.json", `{"plugins": {"kit@mart": [{"installPath": "`+kit+`"}]}}`)
	m.Write(pluginStore+"/known_marketplaces.json", `{"mart": {"installLocation": "/srv/mart"}}`)
	m.Write("/srv/mart/.claude-plugin/marketplace.json", `{"plugins": [{`+entry+`"name": "kit"}]}`)
	m.Write(kit+"/.claude-plugin/plugin.json", `{`+manifest+`"name": "kit"}`)
}

func TestPluginPaths(t *testing.T) {
	// Files are skills' folders, or else commands. Each skill declares no name but "named".
	for name, c := range map[string]struct{ manifest, entry, files, want string }{
		"usual folders":           {"", "", "skills/a skills/group/b commands/web/c.md", "kit:a kit:web:c"},
		"the manifest adds":       {`"skills": "./more/",`, "", "skills/a more/b", "kit:a kit:b"},
		"the marketplace adds":    {"", `"source": "./kit", "skills": ["./more/b"],`, "skills/a more/b more/c", "kit:a kit:b"},
		"listed twice":            {`"skills": ["./skills/a", "./skills"],`, "", "skills/a skills/b", "kit:a kit:b"},
		"a shared folder":         {"", `"source": "./", "skills": ["./skills/b"],`, "skills/a skills/b", "kit:b"},
		"shared, none exists":     {"", `"source": "./", "skills": ["./gone"],`, "skills/a", "kit:a"},
		"a path to one skill":     {`"skills": ["./x/named"],`, "", "x/named x/named/inner", "kit:declared"},
		"a path that leaves":      {`"skills": ["../other"],`, "", "../other/a", ""},
		"the root is the skill":   {"", "", ".", "kit:1-2-0"},
		"the root beside skills":  {"", "", ". skills/a", "kit:a"},
		"the root, when declared": {`"skills": ["./"],`, "", ". skills/a", "kit:a kit:1-2-0"},
		"the manifest's name":     {`"name": "tools",`, "", "skills/a", "tools:a"},
		"commands replace":        {`"commands": ["./x/a.md", "./y"],`, "", "x/a.md x/b.md y/c.md commands/d.md", "kit:a kit:c"},
		"commands by name":        {`"commands": {"about": {"source": "./x/a.md"}},`, "", "x/a.md", "kit:about"},
		"the market's commands":   {"", `"commands": ["./x/a.md"],`, "x/a.md commands/d.md", "kit:a kit:d"},
	} {
		t.Run(name, func(t *testing.T) {
			m := testhome.New(t)
			installKit(m, c.manifest, c.entry)
			for file := range strings.FieldsSeq(c.files) {
				switch {
				case strings.HasSuffix(file, ".md"):
					m.Write(kit+"/"+file, "Do it.")
				case strings.HasSuffix(file, "named"):
					m.Write(kit+"/"+file+"/SKILL.md", "---\nname: declared\n---\n")
				default:
					m.Write(kit+"/"+file+"/SKILL.md", "---\ndescription: Helps.\n---\n")
				}
			}
			scantest.WantInventory(t, m.Host(), claudecode.Agent, repo, strings.Fields(c.want)...)
		})
	}
}

func TestPluginKeepsWhatWasDeclaredAtItsInstall(t *testing.T) {
	m := testhome.New(t)
	installKit(m, "", `"source": "./", "skills": ["./skills/b"],`)
	m.Write("/moved/installed_plugins.json", testhome.JSONLine(object{"plugins": object{"kit@mart": []any{object{
		"installPath": kit, "entryDeclarations": object{"relativeSource": "./", "skills": []string{"./skills/a"}},
	}}}}))
	m.Skill(kit+"/skills/a", "")
	m.Skill(kit+"/skills/b", "")
	scantest.WantInventory(t, withEnv(m, "CLAUDE_CODE_PLUGIN_CACHE_DIR", "/moved"), claudecode.Agent, repo, "kit:a")
}

func TestPluginsAmongSkills(t *testing.T) {
	m := testhome.New(t)
	for dir, manifest := range map[string]string{
		home + "/.claude/skills/box":  `{"name": "tools", "skills": ["./"]}`,
		home + "/.claude/skills/off":  `{"name": "unwanted"}`,
		home + "/.claude/skills/shy":  `{"name": "shy", "defaultEnabled": false}`,
		repo + "/.claude/skills/team": `{"name": "team"}`,
	} {
		m.Write(dir+"/.claude-plugin/plugin.json", manifest)
		m.Skill(dir+"/skills/a", "")
	}
	m.Skill(home+"/.claude/skills/box", "")
	m.Write(home+"/.claude/settings.json", `{"enabledPlugins": {"unwanted@skills-dir": false}}`)
	scantest.WantInventory(t, m.Host(), claudecode.Agent, repo, "box", "tools:a", "team:a")
	scantest.WantInventory(t, m.Host(), claudecode.Agent, repo+"/web", "box", "tools:a")
}

func TestPluginsThatTheSettingsDoNotLeadTo(t *testing.T) {
	run(t, []scenario{
		{"known by its prefix", func(_ machine, c claude) { c.Skill("flow:plan", "/opt/flow/skills/plan") },
			[]string{"use plan tool instructions plugin /opt/flow/skills/plan"}},
		{"known by its manifest", func(m machine, c claude) {
			m.Write("/opt/flow/.claude-plugin/plugin.json", `{"name": "flow"}`)
			c.Skill("plan", m.Skill("/opt/flow/skills/plan", ""))
		}, []string{"use plan tool instructions plugin /opt/flow/skills/plan"}},
		{"a colon in a folder's name", func(_ machine, c claude) { c.Skill("flow:plan", "/opt/flow:plan") },
			[]string{"use flow:plan tool instructions unknown /opt/flow:plan"}},
		{"an old release with a path of its own", func(_ machine, c claude) { c.Skill("kit:plan", kit+"/.claude/skills/plan") },
			[]string{"use plan tool instructions plugin ~/.claude/plugins/cache/mart/kit/1.2.0/.claude/skills/plan"}},
		{"a release is not a skill's name", func(m machine, c claude) {
			m.Write(kit+"/SKILL.md", "---\nname: plan\n---\n")
			c.Skill("kit:plan", kit)
		}, []string{"use plan tool instructions plugin ~/.claude/plugins/cache/mart/kit/1.2.0"}},
	})
}
