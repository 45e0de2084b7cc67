package codex

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

const managedDir = "/etc/codex"

// settings is what config.toml says about skills.
type settings struct {
	Skills struct {
		Config []skillSwitch
	}
	// Plugins is keyed by "plugin@marketplace".
	Plugins map[string]struct{ Enabled *bool }
}

// skillSwitch selects by either a path or a name. Codex ignores one that has both.
type skillSwitch struct {
	Path, Name string
	Enabled    *bool
}

func (s skillSwitch) selects(host agent.Host, skill agent.Installed) bool {
	if s.Name != "" {
		return s.Path == "" && strings.TrimSpace(s.Name) == skill.Key
	}
	dir := paths.ResolveHome(configDir(host), host.Home, s.Path)
	if path.Base(dir) == instructionsFile {
		dir = paths.Parent(dir)
	}
	return dir != "" && (dir == skill.Dir || dir == skill.Real)
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

// layout has no precedence, as Codex lists every copy. Nor does trust matter.
func layout(host agent.Host, place agent.Place) agent.Layout {
	var config settings
	if toml.Unmarshal(host.ReadSettings(paths.Join(configDir(host), "config.toml")), &config) != nil {
		config = settings{}
	}
	var roots []agent.Root
	for _, base := range place.UpToRoot() {
		if base != host.Home {
			roots = append(roots, agent.ProjectRoot(base, ".agents/skills"), agent.ProjectRoot(base, ".codex/skills"))
		}
	}
	roots = append(roots,
		agent.Root{Dir: paths.Join(host.Home, ".agents/skills"), Scope: schema.ScopePersonal},
		agent.Root{Dir: paths.Join(configDir(host), "skills/.system"), Scope: schema.ScopeBundled},
		agent.Root{Dir: paths.Join(configDir(host), "skills"), Scope: schema.ScopePersonal},
		agent.Root{Dir: paths.Join(managedDir, "skills"), Scope: schema.ScopeManaged})
	for _, id := range slices.Sorted(maps.Keys(config.Plugins)) {
		name, market, _ := strings.Cut(id, "@")
		releases := paths.Join(configDir(host), "plugins/cache", market, name)
		if release := newestRelease(host, releases); release != "" && !isOff(config.Plugins[id].Enabled) {
			roots = append(roots, pluginRoots(host, name, paths.Join(releases, release))...)
		}
	}
	for i := range roots {
		roots[i].Groups = true
	}
	return agent.Layout{Roots: roots, Clash: agent.AllListed, ByDeclaredName: true, Standing: func(skill agent.Installed) agent.Standing {
		return config.standing(host, skill)
	}}
}

func (s *settings) standing(host agent.Host, skill agent.Installed) agent.Standing {
	// The last switch that selects the skill decides.
	disabled := false
	for _, entry := range s.Skills.Config {
		if entry.Enabled != nil && entry.selects(host, skill) {
			disabled = !*entry.Enabled
		}
	}
	if disabled {
		return agent.Disabled
	}
	if skill.LinkedFile || !acceptsFrontmatter(host, skill) {
		return agent.Unloadable
	}
	var metadata struct {
		Policy struct {
			Implicit *bool `yaml:"allow_implicit_invocation"`
		}
	}
	if yaml.Unmarshal(host.ReadSettings(paths.Join(skill.Dir, "agents/openai.yaml")), &metadata) == nil && isOff(metadata.Policy.Implicit) {
		return agent.UserOnly
	}
	return agent.Offered
}
