package opencode

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

const bundledSkill = "customize-opencode"

// layout has no true precedence to give: OpenCode reads all copies at once, and
// the last to arrive wins. The order is that of the likelier winner.
func layout(host agent.Host, place agent.Place) agent.Layout {
	config := configDir(host)
	bases := slices.DeleteFunc(place.UpToRoot(), func(base string) bool { return base == host.Home })
	settings := readSettings(host, config, bases)

	var roots []agent.Root
	add := func(root agent.Root) {
		if root.Groups = true; root.Dir != "" && !slices.ContainsFunc(roots, func(r agent.Root) bool { return r.Dir == root.Dir }) {
			roots = append(roots, root)
		}
	}
	personal := func(dir string) { add(agent.Root{Dir: dir, Scope: schema.ScopePersonal}) }
	for _, base := range bases {
		add(agent.ProjectRoot(base, ".opencode/skills"))
		add(agent.ProjectRoot(base, ".opencode/skill"))
	}
	for _, dir := range []string{host.Dir("OPENCODE_CONFIG_DIR", ".opencode"), paths.Join(host.Home, ".opencode"), config} {
		personal(paths.Join(dir, "skills"))
		personal(paths.Join(dir, "skill"))
	}
	foreign := foreignRoots(host)
	for _, base := range bases {
		for _, rel := range foreign {
			add(agent.ProjectRoot(base, rel))
		}
	}
	for _, rel := range foreign {
		personal(paths.Join(host.Home, rel))
	}
	for _, dir := range settings.paths {
		dir = paths.ResolveHome(place.Cwd, host.Home, dir)
		if rel, inside := paths.Within(place.RepoRoot, dir); inside && place.RepoRoot != host.Home {
			add(agent.ProjectRoot(place.RepoRoot, rel))
		} else {
			personal(dir)
		}
	}
	return agent.Layout{Roots: roots, Bundled: []string{bundledSkill}, Clash: agent.Unpredictable, ByDeclaredName: true, Standing: settings.standing}
}

// foreignRoots returns the folders of other agents that OpenCode reads too.
func foreignRoots(host agent.Host) []string {
	isSet := func(variable string) bool {
		value := host.Getenv(variable)
		return value == "1" || strings.EqualFold(value, "true")
	}
	switch {
	case isSet("OPENCODE_DISABLE_EXTERNAL_SKILLS"):
		return nil
	case isSet("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS"), isSet("OPENCODE_DISABLE_CLAUDE_CODE"):
		return []string{".agents/skills"}
	}
	return []string{".agents/skills", ".claude/skills"}
}

type settings struct {
	paths []string
	// rules are those of permission.skill. The last that matches counts.
	rules []rule
}

type rule struct {
	pattern string
	denies  bool
}

// readSettings goes from the user's files to the nearest project's, which win.
func readSettings(host agent.Host, config string, bases []string) (s settings) {
	var files []string
	addDir := func(dir string) {
		files = append(files, paths.Join(dir, "opencode.json"), paths.Join(dir, "opencode.jsonc"))
	}
	addDir(config)
	if host.Getenv("OPENCODE_CONFIG") != "" {
		files = append(files, host.Dir("OPENCODE_CONFIG", ""))
	}
	for _, base := range slices.Backward(bases) {
		addDir(base)
		addDir(paths.Join(base, ".opencode"))
	}
	addDir(host.Dir("OPENCODE_CONFIG_DIR", ".opencode"))
	for _, file := range files {
		values := host.ReadJSON(file)
		if dirs := values.Get("skills", "paths"); dirs.IsArray() {
			s.paths = dirs.Strs()
		}
		permission := values.Get("permission", "skill")
		if permission.IsString() {
			s.rules = []rule{{"*", permission.Is("deny")}}
		}
		for pattern, action := range permission.Fields() {
			s.rules = append(s.rules, rule{pattern, action.Is("deny")})
		}
	}
	return s
}

func (s settings) standing(skill agent.Installed) agent.Standing {
	for _, r := range slices.Backward(s.rules) {
		if matches, _ := path.Match(r.pattern, skill.Key); matches && r.denies {
			return agent.Disabled
		} else if matches {
			break
		}
	}
	switch {
	case skill.Frontmatter["name"] == "":
		return agent.Unloadable
	case skill.Frontmatter["description"] == "":
		return agent.UserOnly // it is loaded, but left out of the list
	}
	return agent.Offered
}

func configDir(host agent.Host) string {
	return paths.Join(host.Dir("XDG_CONFIG_HOME", ".config"), "opencode")
}
