package kimicli

import (
	"slices"

	"github.com/BurntSushi/toml"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/kimifamily"
	"github.com/skilltail/skilltail/schema"
)

// bundled is the list of version 1.49.0.
var bundled = []string{"kimi-cli-help", "skill-creator"}

// settings is what config.toml says about skills.
type settings struct {
	ExtraSkillDirs []string `toml:"extra_skill_dirs"`
	// MergeBrands is off where only the first of the agents' own folders counts.
	MergeBrands bool `toml:"merge_all_available_skills"`
}

func layout(host agent.Host, place agent.Place) agent.Layout {
	config := settings{MergeBrands: true}
	if toml.Unmarshal(host.ReadSettings(paths.Join(configDir(host), "config.toml")), &config) != nil {
		config = settings{MergeBrands: true}
	}

	// The repository's root and the home have the same folders. KIMI_SHARE_DIR moves none of them.
	firstThere := func(base string, folders []string) []string {
		i := slices.IndexFunc(folders, func(folder string) bool { return host.Disk.IsDir(paths.Join(base, folder)) })
		return []string{folders[max(i, 0)]}
	}
	foldersOf := func(base string, generic ...string) []string {
		brands := []string{".kimi/skills", ".claude/skills", ".codex/skills"}
		if !config.MergeBrands {
			brands = firstThere(base, brands)
		}
		return append(brands, firstThere(base, generic)...)
	}
	var roots []agent.Root
	if place.RepoRoot != "" {
		for _, folder := range foldersOf(place.RepoRoot, ".agents/skills") {
			roots = append(roots, agent.ProjectRoot(place.RepoRoot, folder))
		}
	}
	for _, folder := range foldersOf(host.Home, ".config/agents/skills", ".agents/skills") {
		roots = append(roots, agent.Root{Dir: paths.Join(host.Home, folder), Scope: schema.ScopePersonal})
	}

	// Then come the configured folders, and the plugins, each of which is one skill.
	for _, dir := range config.ExtraSkillDirs {
		if dir = paths.ResolveHome(place.RepoRoot, host.Home, dir); dir != "" {
			roots = append(roots, agent.Root{Dir: dir, Scope: schema.ScopePersonal})
		}
	}
	roots = append(roots, agent.Root{Dir: paths.Join(configDir(host), "plugins"), Scope: schema.ScopePlugin})
	return agent.Layout{Roots: kimifamily.WithFlatSkills(host, roots), Bundled: bundled, ByDeclaredName: true, Standing: standing}
}

// standing asks for no name or description, as the folder and the body stand in for them.
func standing(skill agent.Installed) agent.Standing {
	isMalformed := len(skill.Frontmatter) > 0 && !skill.StrictYAML
	if isMalformed || !slices.Contains([]string{"", "standard", "flow"}, skill.Frontmatter["type"]) {
		return agent.Unloadable
	}
	return agent.Offered
}
