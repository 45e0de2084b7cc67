package claudecode

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/manifest"
	"github.com/skilltail/skilltail/schema"
)

const (
	pluginManifest      = ".claude-plugin/plugin.json"
	marketplaceManifest = ".claude-plugin/marketplace.json"
)

type plugin struct {
	name, dir string
	manifest  jsonl.Value
	// entry is what its marketplace says of it.
	entry jsonl.Value
}

func pluginRoots(host agent.Host, place agent.Place, s settings) (roots []agent.Root) {
	plugins := installedPlugins(host, place, s.plugins)
	if !s.pluginsOnly {
		plugins = append(plugins, pluginsAmongSkills(host, place, s.plugins)...)
	}
	for _, p := range plugins {
		roots = append(roots, p.roots(host)...)
	}
	return roots
}

func (p plugin) roots(host agent.Host) (roots []agent.Root) {
	for _, root := range slices.Concat(p.skillRoots(host), p.commandRoots()) {
		root.Scope, root.Prefix, root.MayBeSkill = schema.ScopePlugin, p.name+":", true
		roots = append(roots, root)
	}
	return roots
}

// pluginsIn returns the plugins of the marketplace at dir, and the one that dir itself is.
func pluginsIn(host agent.Host, dir string) (found []agent.Plugin) {
	own := plugin{dir: dir, manifest: host.ReadJSON(paths.Join(dir, pluginManifest))}
	own.name = own.manifest.Get("name").Str()
	hasOwn := false
	for entry := range host.ReadJSON(paths.Join(dir, marketplaceManifest)).Get("plugins").Items() {
		p := plugin{name: entry.Get("name").Str(), entry: entry}
		if source := entry.Get("source"); source.IsString() {
			p.dir = paths.Resolve(dir, source.Str())
		} else if p.name == own.name {
			p.dir = dir // the marketplace points to its own repository
		}
		if _, inside := paths.Within(dir, p.dir); !inside || !host.Disk.IsDir(p.dir) {
			found = append(found, agent.Plugin{Name: p.name})
			continue
		}
		hasOwn = hasOwn || p.dir == dir
		p.manifest = host.ReadJSON(paths.Join(p.dir, pluginManifest))
		p.name = cmp.Or(p.manifest.Get("name").Str(), p.name)
		found = append(found, agent.Plugin{Name: p.name, Roots: p.roots(host)})
	}
	if own.name != "" && !hasOwn {
		found = append(found, agent.Plugin{Name: own.name, Roots: own.roots(host)})
	}
	return found
}

// skillRoots adds the declared paths to skills/. But plugins that share their
// marketplace's own folder each have only what is declared for them.
func (p plugin) skillRoots(host agent.Host) (roots []agent.Root) {
	usual := paths.Join(p.dir, "skills")
	listed := manifest.Paths(p.dir, p.entry.Get("skills"))
	dirs := slices.Concat(manifest.Paths(p.dir, p.manifest.Get("skills")), listed)
	source := cmp.Or(p.entry.Get("source").Str(), p.entry.Get("relativeSource").Str())
	switch {
	case source != "" && path.Clean(source) == "." && slices.ContainsFunc(listed, host.Disk.IsDir):
	case len(dirs) == 0 && !host.Disk.IsDir(usual) && len(host.ReadSettings(paths.Join(p.dir, "SKILL.md"))) > 0:
		dirs = []string{p.dir}
	default:
		dirs = slices.Insert(dirs, 0, usual)
	}
	for _, dir := range dirs {
		root := agent.Root{Dir: dir}
		if dir == p.dir {
			root.Name, root.Key = p.name, strings.ReplaceAll(path.Base(dir), ".", "-")
		}
		roots = append(roots, root)
	}
	return roots
}

// commandRoots puts what the manifest declares in place of commands/, and adds what the marketplace does.
func (p plugin) commandRoots() (roots []agent.Root) {
	add := func(name string, declared jsonl.Value) {
		for _, dir := range manifest.Paths(p.dir, declared) {
			roots = append(roots, agent.Root{Dir: dir, Key: name, Commands: true, Groups: true})
		}
	}
	for _, declared := range []jsonl.Value{p.manifest.Get("commands"), p.entry.Get("commands")} {
		add("", declared)
		for name, command := range declared.Fields() {
			add(name, command.Get("source"))
		}
	}
	if !p.manifest.Get("commands").Exists() {
		roots = append(roots, agent.Root{Dir: paths.Join(p.dir, "commands"), Commands: true, Groups: true})
	}
	return roots
}

// installedPlugins returns the enabled ones that came from a marketplace.
func installedPlugins(host agent.Host, place agent.Place, enabled map[string]bool) (plugins []plugin) {
	if len(enabled) == 0 {
		return nil
	}
	store := paths.Join(configDir(host), "plugins")
	if host.Getenv("CLAUDE_CODE_PLUGIN_CACHE_DIR") != "" {
		store = host.Dir("CLAUDE_CODE_PLUGIN_CACHE_DIR", "")
	}
	installed := host.ReadJSON(paths.Join(store, "installed_plugins.json")).Get("plugins")
	known := host.ReadJSON(paths.Join(store, "known_marketplaces.json"))
	markets := map[string]*marketplace{}
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		if !enabled[id] {
			continue
		}
		name, market, _ := strings.Cut(id, "@")
		if markets[market] == nil {
			markets[market] = readMarketplace(host, known.Get(market))
		}
		p := markets[market].find(host, name, installationFor(installed.Get(id), place))
		if p.dir != "" {
			p.manifest = host.ReadJSON(paths.Join(p.dir, pluginManifest))
			p.name = cmp.Or(p.manifest.Get("name").Str(), name)
			plugins = append(plugins, p)
		}
	}
	return plugins
}

// installationFor picks among a plugin's installations, which may be of different
// releases: this project's, else the user's, else the first.
func installationFor(installations jsonl.Value, place agent.Place) jsonl.Value {
	for _, project := range []string{place.Cwd, place.RepoRoot, ""} {
		for installation := range installations.Items() {
			if paths.Clean(installation.Get("projectPath").Str()) == project {
				return installation
			}
		}
	}
	return installations.First()
}

type marketplace struct {
	catalogue jsonl.Value
	// localDir is empty for one that was downloaded.
	localDir string
}

func readMarketplace(host agent.Host, known jsonl.Value) *marketplace {
	m := new(marketplace)
	if known.Get("source", "source").Is("directory") {
		m.localDir = paths.Clean(known.Get("source", "path").Str())
	}
	// One that came from a URL is stored as a bare file.
	location := cmp.Or(m.localDir, paths.Clean(known.Get("installLocation").Str()))
	if host.Disk.IsDir(location) {
		location = paths.Join(location, marketplaceManifest)
	}
	m.catalogue = host.ReadJSON(location)
	return m
}

// find returns a plugin's folder and entry. A plugin inside a local marketplace
// runs in place, although a copy in the cache is recorded as installed.
func (m *marketplace) find(host agent.Host, name string, installation jsonl.Value) plugin {
	entry := manifest.Entry(m.catalogue, name)
	if source := entry.Get("source"); m.localDir != "" && source.IsString() {
		return plugin{dir: paths.Resolve(m.localDir, source.Str()), entry: entry}
	}
	dir := paths.Clean(installation.Get("installPath").Str())
	if recorded := installation.Get("entryDeclarations"); recorded.Exists() {
		entry = recorded // the marketplace may have moved on since
	} else if !entry.Exists() && dir != "" {
		entry = manifest.Entry(host.ReadJSON(paths.Join(dir, marketplaceManifest)), name)
	}
	return plugin{dir: dir, entry: entry}
}

// pluginsAmongSkills returns the personal and the start folder's skill folders that hold a manifest.
func pluginsAmongSkills(host agent.Host, place agent.Place, enabled map[string]bool) (plugins []plugin) {
	roots := []string{paths.Join(configDir(host), "skills")}
	if place.Cwd != "" && place.Cwd != host.Home {
		roots = append(roots, paths.Join(place.Cwd, ".claude/skills"))
	}
	for _, root := range roots {
		entries, _ := host.Disk.ReadDir(root) // the inventory reports a root that can't be read
		for _, entry := range entries {
			p := plugin{dir: root + "/" + entry.Name()}
			p.manifest = host.ReadJSON(p.dir + "/" + pluginManifest)
			p.name = p.manifest.Get("name").Str()
			isOn, isSet := enabled[p.name+"@skills-dir"]
			if !isSet {
				byDefault := p.manifest.Get("defaultEnabled")
				isOn = !byDefault.Exists() || byDefault.Bool()
			}
			if p.name != "" && isOn {
				plugins = append(plugins, p)
			}
		}
	}
	return plugins
}
