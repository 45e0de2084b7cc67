package pi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// packageSources returns the roots of the packages that the levels' settings
// name. Of two entries for one package, the earlier level's counts.
func packageSources(host agent.Host, levels ...level) (sources []source) {
	taken := map[string]bool{}
	for _, l := range levels {
		for entry := range l.settings.Get("packages").Items() {
			name := installedAs(cmp.Or(entry.Str(), entry.Get("source").Str()))
			identity := paths.ResolveHome(l.dir, host.Home, name.local)
			dir := identity
			if name.managed != "" {
				identity = name.managed
				dir = paths.Join(l.dir, name.managed)
			}

			// An entry that doesn't load by itself only adjusts the user's, which is not followed.
			autoload := entry.Get("autoload")
			if dir == "" || taken[identity] || autoload.Exists() && !autoload.Bool() {
				continue
			}
			taken[identity] = !l.root.Untrusted
			for _, s := range sourcesInPackage(host, dir) {
				s.Untrusted = l.root.Untrusted
				s.filters = append(s.filters, chosenBy(entry, dir, host.Home))
				sources = append(sources, s)
			}
		}
	}
	return sources
}

// chosenBy returns the filter of a package's entry in settings. An empty list admits nothing.
func chosenBy(entry jsonl.Value, dir, home string) filter {
	list := entry.Get("skills")
	if list.IsArray() && !list.First().Exists() {
		return filter{entries: []string{"!**"}}
	}
	return filter{base: dir, home: home, entries: list.Strs()}
}

// installation is where a package lies. At most one field is set.
type installation struct {
	// managed is the place of a fetched package below a level's folder.
	managed string
	// local is a path as it was written.
	local string
}

func installedAs(spec string) installation {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(spec), ":")
	switch scheme {
	case "npm":
		name := strings.TrimSpace(rest)
		if at := strings.LastIndexByte(name, '@'); at > 0 {
			name = name[:at]
		}
		return installation{managed: path.Join("npm/node_modules", path.Clean("/"+name))}
	case "git", "http", "https", "ssh":
		return installation{managed: path.Join("git", path.Clean("/"+repositoryOf(rest)))}
	}
	return installation{local: paths.FromFileURL(spec)}
}

// repositoryOf returns HOST/PATH for a git address, without user, port, ref or ".git".
func repositoryOf(address string) string {
	_, afterScheme, isURL := strings.Cut(address, "//")
	if isURL {
		address = afterScheme
	} else {
		address = strings.Replace(address, ":", "/", 1)
	}
	server, repository, _ := strings.Cut(address, "/")
	server, _, _ = strings.Cut(server[strings.LastIndexByte(server, '@')+1:], ":")
	if ref := strings.IndexAny(repository, "@#"); ref >= 0 {
		repository = repository[:ref]
	}
	return server + "/" + strings.TrimSuffix(strings.TrimSuffix(repository, "/"), ".git")
}

// sourcesInPackage returns the roots that a package's manifest names, or with none its skills folder.
func sourcesInPackage(host agent.Host, dir string) (sources []source) {
	manifest := host.ReadJSON(paths.Join(dir, "package.json")).Get("pi")
	entries := manifest.Get("skills").Strs()
	declares := func(kind string) bool { return manifest.Get(kind).Exists() }
	if !slices.ContainsFunc([]string{"skills", "extensions", "prompts", "themes"}, declares) {
		entries = []string{"skills"}
	}
	overrides := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return !isOverride(entry) })
	for _, entry := range slices.DeleteFunc(entries, isOverride) {
		rel, inside := paths.Within(dir, paths.Resolve(dir, entry))
		if !inside {
			continue
		}
		for _, found := range expand(host, dir, strings.Split(rel, "/")) {
			s := source{
				Root:    agent.Root{Dir: found, Scope: schema.ScopePlugin, Groups: true, MayBeSkill: true},
				filters: []filter{{base: dir, home: host.Home, entries: overrides}},
			}
			sources = append(sources, s.withFiles(host)...)
		}
	}
	return sources
}

// expand returns the folders and .md files below dir that a glob's segments
// match. It stops at a **, since a root is searched in depth anyway.
func expand(host agent.Host, dir string, segments []string) (found []string) {
	if len(segments) == 0 || segments[0] == "**" {
		return []string{dir}
	}
	if !strings.ContainsAny(segments[0], "*?") {
		return expand(host, paths.Join(dir, segments[0]), segments[1:])
	}
	entries, _ := host.Disk.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || !doublestar.MatchUnvalidated(segments[0], name) {
			continue
		}
		if child := paths.Join(dir, name); host.Disk.IsDir(child) || len(segments) == 1 && path.Ext(name) == ".md" {
			found = append(found, expand(host, child, segments[1:])...)
		}
	}
	return found
}

// pluginsIn returns the package in a folder, if its package.json says that it is one for pi.
func pluginsIn(host agent.Host, dir string) []agent.Plugin {
	manifest := host.ReadJSON(paths.Join(dir, "package.json"))
	if !manifest.Get("pi").IsObject() && !slices.Contains(manifest.Get("keywords").Strs(), "pi-package") {
		return nil
	}
	plugin := agent.Plugin{Name: cmp.Or(manifest.Get("name").Str(), path.Base(dir))}
	for _, s := range sourcesInPackage(host, dir) {
		plugin.Roots = append(plugin.Roots, s.Root)
	}
	if len(plugin.Roots) == 0 {
		return nil
	}
	return []agent.Plugin{plugin}
}
