package claudecode

import (
	"maps"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// managedDirs are those of Linux, macOS and Windows.
var managedDirs = []string{"/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode"}

// bundled is the list of version 2.1.358. Others differ a little.
var bundled = []string{
	"dataviz", "update-config", "keybindings-help", "code-review", "simplify", "fewer-permission-prompts", "loop",
	"claude-api", "workflow-authoring", "run", "plugin-authoring", "init", "security-review",
}

func layout(host agent.Host, place agent.Place) agent.Layout {
	var roots []agent.Root
	// Any skill beats any command of the same name.
	for _, kind := range []string{"skills", "commands"} {
		first := len(roots)
		for _, dir := range managedDirs {
			roots = append(roots, agent.Root{Dir: paths.Join(dir, ".claude", kind), Scope: schema.ScopeManaged})
		}
		roots = append(roots, agent.Root{Dir: paths.Join(configDir(host), kind), Scope: schema.ScopePersonal})
		for _, base := range slices.Concat(place.UpToRoot(), place.Added) {
			if base != host.Home {
				roots = append(roots, agent.ProjectRoot(base, ".claude/"+kind))
			}
		}
		for i := first; i < len(roots); i++ {
			roots[i].Commands = kind == "commands"
		}
	}
	settings := readSettings(host, place)
	return agent.Layout{Roots: append(roots, pluginRoots(host, place, settings.plugins)...), Bundled: bundled, Standing: settings.standing}
}

type settings struct {
	// plugins says by "plugin@marketplace" whether each is enabled.
	plugins   map[string]bool
	overrides map[string]string
}

func readSettings(host agent.Host, place agent.Place) settings {
	files := []string{paths.Join(configDir(host), "settings.json")}
	for _, base := range slices.Compact([]string{place.RepoRoot, place.Cwd}) {
		files = append(files, paths.Join(base, ".claude/settings.json"), paths.Join(base, ".claude/settings.local.json"))
	}
	for _, dir := range managedDirs {
		files = append(files, dir+"/managed-settings.json")
	}
	s := settings{plugins: map[string]bool{}, overrides: map[string]string{}}
	for _, file := range files {
		values := host.ReadJSON(file)
		for id, enabled := range values.Get("enabledPlugins").Fields() {
			s.plugins[id] = enabled.Bool()
		}
		for name, override := range values.Get("skillOverrides").Fields() {
			s.overrides[name] = override.Str()
		}
	}
	return s
}

func (s settings) standing(skill agent.Installed) agent.Standing {
	switch override := s.overrides[skill.Key]; {
	case override == "off":
		return agent.Disabled
	case override == "user-invocable-only" || strings.EqualFold(skill.Frontmatter["disable-model-invocation"], "true"):
		return agent.UserOnly
	case override == "name-only":
		return agent.NameOnly
	}
	return agent.Offered
}

func pluginRoots(host agent.Host, place agent.Place, enabled map[string]bool) (roots []agent.Root) {
	if len(enabled) == 0 {
		return nil
	}
	installed := host.ReadJSON(paths.Join(configDir(host), "plugins/installed_plugins.json")).Get("plugins")
	markets := host.ReadJSON(paths.Join(configDir(host), "plugins/known_marketplaces.json"))
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		if !enabled[id] {
			continue
		}
		name, market, _ := strings.Cut(id, "@")
		dir := localPluginDir(host, markets.Get(market, "source"), name)
		if dir == "" {
			dir = installPath(installed.Get(id), place)
		}
		if dir != "" {
			roots = append(roots,
				agent.Root{Dir: paths.Join(dir, "skills"), Scope: schema.ScopePlugin, Prefix: name + ":"},
				agent.Root{Dir: paths.Join(dir, "commands"), Scope: schema.ScopePlugin, Prefix: name + ":", Commands: true})
		}
	}
	return roots
}

// installPath picks among a plugin's installations, which may be of different
// releases: this project's, else the user's, else the first.
func installPath(installations jsonl.Value, place agent.Place) string {
	for _, project := range []string{place.Cwd, place.RepoRoot, ""} {
		for installation := range installations.Items() {
			if paths.Clean(installation.Get("projectPath").Str()) == project {
				return paths.Clean(installation.Get("installPath").Str())
			}
		}
	}
	return paths.Clean(installations.First().Get("installPath").Str())
}

// localPluginDir finds a plugin of a local marketplace. It runs in place,
// although a copy in the cache is recorded as installed.
func localPluginDir(host agent.Host, source jsonl.Value, name string) string {
	if !source.Get("source").Is("directory") {
		return ""
	}
	market := paths.Clean(source.Get("path").Str())
	for plugin := range host.ReadJSON(paths.Join(market, ".claude-plugin/marketplace.json")).Get("plugins").Items() {
		if plugin.Get("name").Is(name) {
			return paths.Resolve(market, plugin.Get("source").Str())
		}
	}
	return ""
}
