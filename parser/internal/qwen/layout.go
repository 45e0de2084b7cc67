package qwen

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/geminifamily"
	"github.com/skilltail/skilltail/schema"
)

// bundled is the list of version 0.24.4.
var bundled = []string{
	"batch", "browser-use", "computer-use", "dataviz", "extension-creator", "goal-draft", "loop", "new-app", "qc-helper",
	"review", "simplify", "stuck", "workflow-authoring", "workflow-creator",
}

func layout(host agent.Host, place agent.Place) agent.Layout {
	settings := readSettings(host, place)
	l := agent.Layout{ByDeclaredName: true, Standing: settings.standing}
	// Only the start folder counts, and not the repository's root above it.
	if place.Cwd != "" && place.Cwd != host.Home {
		l.Roots = []agent.Root{agent.ProjectRoot(place.Cwd, ".qwen/skills"), agent.ProjectRoot(place.Cwd, ".agents/skills")}
	}
	for _, dir := range slices.Concat([]string{paths.Join(configDir(host), "skills"), "~/.agents/skills"}, settings["directories"]) {
		l.Roots = append(l.Roots, agent.Root{Dir: paths.ResolveHome(place.Cwd, host.Home, dir), Scope: schema.ScopePersonal})
	}
	l.Roots = append(l.Roots, extensionRoots(host, place.Cwd)...)
	if !settings.lists("disabledLevels", "bundled") {
		l.Bundled = bundled
	}
	return l
}

// settings holds the lists under "skills", the user's and the project's joined.
type settings map[string][]string

func readSettings(host agent.Host, place agent.Place) settings {
	s, files := settings{}, []string{paths.Join(configDir(host), "settings.json")}
	if place.Cwd != "" {
		files = append(files, paths.Join(place.Cwd, ".qwen/settings.json"))
	}
	for _, file := range files {
		for key, list := range host.ReadJSON(file).Get("skills").Fields() {
			s[key] = append(s[key], list.Strs()...)
		}
	}
	return s
}

func (s settings) lists(key string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(s[key], func(entry string) bool { return strings.EqualFold(strings.TrimSpace(entry), name) })
	})
}

func (s settings) standing(skill agent.Installed) agent.Standing {
	level := "project"
	switch skill.Scope {
	case schema.ScopePersonal:
		level = "user"
	case schema.ScopePlugin:
		level = "extension"
	}
	// An extension's skill is switched off by its bare name too.
	bare := skill.Key[strings.IndexByte(skill.Key, ':')+1:]
	switch {
	case s.lists("disabledLevels", level), s.lists("disabled", skill.Key, bare),
		s.lists("defaultDisabled", skill.Key, bare) && !s.lists("enabled", skill.Key):
		return agent.Disabled
	case !isValidName(skill.Frontmatter["name"]), skill.Frontmatter["description"] == "":
		return agent.Unloadable
	case strings.EqualFold(skill.Frontmatter["disable-model-invocation"], "true"):
		return agent.UserOnly
	}
	return agent.Offered
}

func isValidName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number) && !strings.ContainsRune("_:.-", r)
	})
}

func extensionRoots(host agent.Host, cwd string) (roots []agent.Root) {
	extensions := geminifamily.ReadExtensions(host, configDir(host))
	for _, entry := range extensions.Entries {
		dir := paths.Join(extensions.Dir, entry)
		manifest := host.ReadJSON(paths.Join(dir, "qwen-extension.json"))
		name := cmp.Or(manifest.Get("name").Str(), entry)
		if manifest.Exists() && extensions.Enabled(name, cwd) {
			roots = append(roots, agent.Root{Dir: paths.Join(dir, "skills"), Scope: schema.ScopePlugin, Prefix: name + ":"})
		}
	}
	return roots
}

func pluginsIn(host agent.Host, dir string) []agent.Plugin {
	name := host.ReadJSON(paths.Join(dir, "qwen-extension.json")).Get("name").Str()
	if name == "" {
		return nil
	}
	root := agent.Root{Dir: paths.Join(dir, "skills"), Scope: schema.ScopePlugin, Prefix: name + ":"}
	return []agent.Plugin{{Name: name, Roots: []agent.Root{root}}}
}
