package claudecode

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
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

// bundledListing was measured in that version's listing. The last two lose their descriptions first.
var bundledListing = map[string]int{
	"dataviz": 1448, "update-config": 708, "keybindings-help": 249, "code-review": 1076, "simplify": 189,
	"fewer-permission-prompts": 192, "loop": 345, "claude-api": 1187, "workflow-authoring": 253, "run": 369,
	"plugin-authoring": 276, "init": 7, "security-review": 18,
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
		for _, base := range projectBases(host, place, kind) {
			if base != host.Home {
				roots = append(roots, agent.ProjectRoot(base, ".claude/"+kind))
			}
		}
		for i := first; i < len(roots); i++ {
			roots[i].Commands = kind == "commands"
			roots[i].Groups = roots[i].Commands
		}
	}
	settings := readSettings(host, place)
	roots = append(roots, pluginRoots(host, place, settings)...)
	if !settings.syncOff {
		// Skills from claude.ai lie here, or in a folder for each account.
		roots = append(roots, agent.Root{
			Dir: paths.Join(configDir(host), "skills/synced"), Scope: schema.ScopePersonal,
			AliasPrefix: "anthropic-skills:", Groups: true, BelowBundled: true,
		})
	}
	return agent.Layout{
		Roots: roots, Bundled: slices.DeleteFunc(slices.Clone(bundled), settings.dropsBundled),
		Standing: settings.standing, Deferred: waitsForPaths, MaxListedText: settings.maxListedText,
	}
}

// projectBases returns the folders whose .claude/KIND is read. A worktree with none
// at its root, as when git ignores it, borrows the main checkout's.
func projectBases(host agent.Host, place agent.Place, kind string) []string {
	bases := place.UpToRoot()
	checkout := mainCheckout(host, place.RepoRoot)
	if checkout != place.RepoRoot && !host.Disk.IsDir(paths.Join(place.RepoRoot, ".claude", kind)) {
		bases = append(bases, checkout)
	}
	return append(bases, place.Added...)
}

// waitsForPaths reports whether a skill is listed only once a file that fits its paths is touched.
func waitsForPaths(skill agent.Installed) bool {
	if skill.Scope == schema.ScopePlugin || strings.HasSuffix(skill.Dir, ".md") {
		return false
	}
	return slices.ContainsFunc(strings.Split(skill.Frontmatter["paths"], ","), func(pattern string) bool {
		pattern = strings.TrimSuffix(strings.TrimSpace(pattern), "/**")
		return pattern != "" && pattern != "**"
	})
}
