package copilot

import (
	"maps"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// bundled is the list of version 1.0.102.
var bundled = []string{"customize-cloud-agent", "github-pr-media"}

func layout(host agent.Host, place agent.Place) agent.Layout {
	var roots []agent.Root
	for _, base := range place.UpToRoot() {
		if base != host.Home {
			roots = append(roots,
				agent.ProjectRoot(base, ".github/skills"), agent.ProjectRoot(base, ".agents/skills"), agent.ProjectRoot(base, ".claude/skills"))
		}
	}
	personal := func(dir string) { roots = append(roots, agent.Root{Dir: dir, Scope: schema.ScopePersonal}) }
	personal(paths.Join(configDir(host), "skills"))
	personal(paths.Join(host.Home, ".agents/skills"))

	settings := host.ReadJSON(paths.Join(configDir(host), "settings.json"))
	for _, dir := range pluginDirs(host, settings) {
		roots = append(roots, agent.Root{Dir: paths.Join(dir, "skills"), Scope: schema.ScopePlugin})
	}
	for _, dir := range slices.Concat(strings.Split(host.Getenv("COPILOT_SKILLS_DIRS"), ","), settings.Get("skillDirectories").Strs()) {
		if dir = strings.TrimSpace(dir); dir != "" {
			personal(paths.ResolveHome(place.Cwd, host.Home, dir))
		}
	}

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

// pluginDirs returns the folders of the plugins that are enabled, or installed
// and not switched off.
func pluginDirs(host agent.Host, settings jsonl.Value) (dirs []string) {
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
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// inMarketplace finds a plugin of a local marketplace, which is read in place.
func inMarketplace(host agent.Host, market, name string) string {
	for _, manifest := range []string{".github/plugin/marketplace.json", ".claude-plugin/marketplace.json"} {
		for entry := range host.ReadJSON(paths.Join(market, manifest)).Get("plugins").Items() {
			if source := entry.Get("source"); entry.Get("name").Is(name) && source.IsString() {
				return paths.Resolve(market, source.Str())
			}
		}
	}
	return ""
}
