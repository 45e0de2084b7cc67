package copilot

import (
	"maps"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/manifest"
	"github.com/skilltail/skilltail/schema"
)

// bundled is the list of version 1.0.102.
var bundled = []string{"customize-cloud-agent", "github-pr-media"}

func layout(host agent.Host, place agent.Place) agent.Layout {
	var roots, commands []agent.Root
	for _, base := range place.UpToRoot() {
		if base != host.Home {
			roots = append(roots,
				agent.ProjectRoot(base, ".github/skills"), agent.ProjectRoot(base, ".agents/skills"), agent.ProjectRoot(base, ".claude/skills"))
			commands = append(commands, agent.ProjectRoot(base, ".claude/commands"))
		}
	}
	personal := func(dir string) { roots = append(roots, agent.Root{Dir: dir, Scope: schema.ScopePersonal}) }
	personal(paths.Join(configDir(host), "skills"))
	if configDir(host) == paths.Join(host.Home, ".copilot") {
		personal(paths.Join(host.Home, ".agents/skills"))
	}

	settings := host.ReadJSON(paths.Join(configDir(host), "settings.json"))
	for _, p := range enabledPlugins(host, settings) {
		roots = append(roots, p.roots("skills")...)
		commands = append(commands, p.roots("commands")...)
	}
	for _, dir := range slices.Concat(strings.Split(host.Getenv("COPILOT_SKILLS_DIRS"), ","), settings.Get("skillDirectories").Strs()) {
		if dir = strings.TrimSpace(dir); dir != "" {
			personal(paths.ResolveHome(place.Cwd, host.Home, dir))
		}
	}
	for i := range roots {
		roots[i].Groups = true
	}
	roots = append(roots, asCommands(commands)...)

	disabled := settings.Get("disabledSkills").Strs()
	return agent.Layout{Roots: roots, Bundled: bundled, ByDeclaredName: true, Standing: func(skill agent.Installed) agent.Standing {
		switch {
		case slices.Contains(disabled, skill.Key):
			return agent.Disabled
		case strings.EqualFold(skill.Frontmatter["disable-model-invocation"], "true"):
			return agent.UserOnly
		}
		return agent.Offered
	}}
}

type plugin struct {
	name, dir string
	manifest  jsonl.Value
}

// pluginManifests are the places that a plugin's manifest may have. The first that exists counts.
var pluginManifests = []string{".plugin/plugin.json", "plugin.json", ".github/plugin/plugin.json", ".claude-plugin/plugin.json"}

// roots returns where the plugin keeps its "skills" or "commands". What its manifest
// declares replaces the folder of that name, and what its marketplace declares is ignored.
func (p plugin) roots(kind string) (roots []agent.Root) {
	dirs := manifest.Paths(p.dir, p.manifest.Get(kind))
	if len(dirs) == 0 {
		dirs = []string{paths.Join(p.dir, kind)}
	}
	for _, dir := range dirs {
		roots = append(roots, agent.Root{Dir: dir, Scope: schema.ScopePlugin, ClashPrefix: p.name + ":", MayBeSkill: true})
	}
	return roots
}

func pluginsIn(host agent.Host, dir string) []agent.Plugin {
	p := plugin{dir: dir, manifest: manifest.First(host, dir, pluginManifests)}
	p.name = p.manifest.Get("name").Str()
	if p.name == "" {
		return nil
	}
	roots := p.roots("skills")
	for i := range roots {
		roots[i].Groups = true
	}
	return []agent.Plugin{{Name: p.name, Roots: append(roots, asCommands(p.roots("commands"))...)}}
}

func asCommands(roots []agent.Root) (commands []agent.Root) {
	for _, root := range roots {
		root.Commands, root.BelowBundled, root.ClashPrefix = true, true, ""
		commands = append(commands, root)
	}
	return commands
}

// enabledPlugins includes those that are installed and not switched off.
func enabledPlugins(host agent.Host, settings jsonl.Value) (found []plugin) {
	store := paths.Join(configDir(host), "installed-plugins")
	enabled := map[string]bool{}
	markets, _ := host.Disk.ReadDir(store) // most users have no such folder
	for _, market := range markets {
		plugins, _ := host.Disk.ReadDir(paths.Join(store, market.Name()))
		for _, plugin := range plugins {
			enabled[plugin.Name()+"@"+market.Name()] = true
		}
	}
	for id, on := range settings.Get("enabledPlugins").Fields() {
		enabled[id] = on.Bool()
	}
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		if !enabled[id] {
			continue
		}
		name, market, _ := strings.Cut(id, "@")
		dir := paths.Join(store, market, name)
		if source := settings.Get("extraKnownMarketplaces", market, "source"); source.Get("source").Is("directory") {
			dir = inMarketplace(host, paths.ResolveHome(host.Home, host.Home, source.Get("path").Str()), name)
		}
		if dir != "" {
			found = append(found, plugin{name: name, dir: dir, manifest: manifest.First(host, dir, pluginManifests)})
		}
	}
	return found
}

// inMarketplace finds a plugin of a local marketplace, which is read in place.
func inMarketplace(host agent.Host, market, name string) string {
	for _, file := range []string{".github/plugin/marketplace.json", ".claude-plugin/marketplace.json"} {
		if source := manifest.Entry(host.ReadJSON(paths.Join(market, file)), name).Get("source"); source.IsString() {
			return paths.Resolve(market, source.Str())
		}
	}
	return ""
}
