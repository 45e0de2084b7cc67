package pi

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

const settingsFile = "settings.json"

// level is the project's or the user's folder of settings.
type level struct {
	dir      string
	settings jsonl.Value
	// root is what the roots of this level have in common.
	root agent.Root
}

// source is a root, and the settings that pick among its skills.
type source struct {
	agent.Root
	filters []filter
	// settings is the file whose list of skills governs it. A package has none.
	settings string
}

func layout(host agent.Host, place agent.Place) agent.Layout {
	sources := findSources(host, place)
	l := agent.Layout{ByDeclaredName: true}
	for _, s := range sources {
		l.Roots = append(l.Roots, s.Root)
	}
	l.Standing = func(skill agent.Installed) agent.Standing {
		excludes := func(f filter) bool { return !f.admits(skill.Dir) }
		switch {
		case slices.ContainsFunc(sourceOf(sources, skill).filters, excludes):
			return agent.Disabled
		case !skill.StrictYAML, strings.TrimSpace(skill.Frontmatter["description"]) == "":
			return agent.Unloadable
		case strings.EqualFold(skill.Frontmatter["disable-model-invocation"], "true"):
			return agent.UserOnly
		}
		return agent.Offered
	}
	return l
}

// sourceOf returns the first source that holds a skill, as that is the one which gave it.
func sourceOf(sources []source, skill agent.Installed) source {
	for _, s := range sources {
		if _, holds := paths.Within(s.Dir, skill.Dir); holds {
			return s
		}
	}
	return source{}
}

// findSources returns the roots, winner first.
func findSources(host agent.Host, place agent.Place) []source {
	user := readLevel(host, configDir(host), agent.Root{Scope: schema.ScopePersonal})
	personal := append(user.ownSources(host), user.sharedSource(host, host.Home))
	if place.Cwd == "" {
		return append(personal, packageSources(host, user)...)
	}

	root := agent.Root{Scope: schema.ScopeProject, Base: place.Cwd, Untrusted: !isTrusted(host, user, place.Cwd)}
	project := readLevel(host, paths.Join(place.Cwd, ".pi"), root)
	sources := project.ownSources(host)
	for _, dir := range searchedAbove(host, place) {
		if dir != host.Home {
			shared := project.sharedSource(host, dir)
			shared.Base = dir
			sources = append(sources, shared)
		}
	}
	return slices.Concat(sources, personal, packageSources(host, project, user))
}

func readLevel(host agent.Host, dir string, root agent.Root) level {
	root.Groups = true
	root.MayBeSkill = true
	return level{dir: dir, settings: host.ReadJSON(paths.Join(dir, settingsFile)), root: root}
}

// source returns a root of this level, with those of its entries under "skills" that keep accepts as its filter.
func (l level) source(host agent.Host, dir, base string, keep func(entry string) bool) source {
	s := source{Root: l.root, settings: paths.Join(l.dir, settingsFile)}
	s.Dir = dir
	entries := slices.DeleteFunc(l.settings.Get("skills").Strs(), func(entry string) bool { return !keep(entry) })
	s.filters = []filter{{base: base, home: host.Home, entries: entries}}
	return s
}

// ownSources returns the paths in the level's settings, and then its skills folder.
func (l level) ownSources(host agent.Host) (sources []source) {
	for _, entry := range l.settings.Get("skills").Strs() {
		if entry != "" && !isPattern(entry) {
			dir := paths.ResolveHome(l.dir, host.Home, paths.FromFileURL(entry))
			sources = append(sources, l.source(host, dir, l.dir, isPattern).withFiles(host)...)
		}
	}
	return append(sources, l.source(host, paths.Join(l.dir, "skills"), l.dir, isOverride).withFiles(host)...)
}

// sharedSource returns the .agents/skills of a folder.
func (l level) sharedSource(host agent.Host, dir string) source {
	return l.source(host, paths.Join(dir, ".agents/skills"), paths.Join(dir, ".agents"), isOverride)
}

// withFiles returns the roots for a path that may name a file. In a folder, each
// .md file with a description is a skill as well.
func (s source) withFiles(host agent.Host) []source {
	if path.Base(s.Dir) == "SKILL.md" {
		s.Dir = paths.Parent(s.Dir)
	}
	if path.Ext(s.Dir) == ".md" {
		s.Commands = true
		return []source{s}
	}
	sources := []source{s}
	entries, _ := host.Disk.ReadDir(s.Dir)
	for _, entry := range entries {
		name := entry.Name()
		if name == "SKILL.md" {
			return sources[:1]
		}
		if path.Ext(name) == ".md" && !strings.HasPrefix(name, ".") && isDescribed(host, paths.Join(s.Dir, name)) {
			lone := s
			lone.Dir = paths.Join(s.Dir, name)
			lone.Commands = true
			sources = append(sources, lone)
		}
	}
	return sources
}

func isDescribed(host agent.Host, file string) bool {
	rest, opens := strings.CutPrefix(string(host.ReadSettings(file)), "---")
	frontmatter, _, closes := strings.Cut(rest, "\n---")
	return opens && closes && strings.Contains(frontmatter, "\ndescription:")
}

// searchedAbove returns the folders up to the repository's root, or with no repository up to the top.
func searchedAbove(host agent.Host, place agent.Place) []string {
	if _, err := host.Disk.Stat(paths.Join(place.RepoRoot, ".git")); err != nil {
		place.RepoRoot = ""
	}
	return place.UpToRoot()
}

// isTrusted follows the nearest folder on which the user has decided. Trust for a
// single run is stored nowhere, and shows only in that session's offered list.
func isTrusted(host agent.Host, user level, cwd string) bool {
	if resolved, err := host.Disk.Real(cwd); err == nil {
		cwd = resolved
	}
	trusted := user.settings.Get("defaultProjectTrust").Is("always")
	nearest := ""
	for folder, decision := range host.ReadJSON(paths.Join(user.dir, "trust.json")).Fields() {
		folder = paths.Clean(folder)
		if _, covers := paths.Within(folder, cwd); covers && decision.Exists() && len(folder) > len(nearest) {
			nearest = folder
			trusted = decision.Bool()
		}
	}
	return trusted
}
