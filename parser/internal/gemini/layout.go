package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/geminifamily"
	"github.com/skilltail/skilltail/schema"
)

// systemDirs are those of Linux, macOS and Windows.
var systemDirs = []string{"/etc/gemini-cli", "/Library/Application Support/GeminiCli", "C:/ProgramData/gemini-cli"}

// bundled is the list of version 0.72.0.
var bundled = []string{"skill-creator", "antigravity-support"}

// rootsInFolder are in order of precedence, in a project as in the home folder.
var rootsInFolder = []string{".agents/skills", ".gemini/skills"}

func layout(host agent.Host, place agent.Place) agent.Layout {
	settings := readSettings(host, "")
	trusted := settings.trustsAll || isTrusted(host, place.Cwd)
	var roots []agent.Root
	// Only the start folder is searched, and not the repository above it.
	if place.Cwd != "" && place.Cwd != homeDir(host) {
		for _, rel := range rootsInFolder {
			root := agent.ProjectRoot(place.Cwd, rel)
			root.Untrusted = !trusted
			roots = append(roots, root)
		}
		if trusted {
			settings = readSettings(host, place.Cwd)
		}
	}
	for _, rel := range rootsInFolder {
		roots = append(roots, agent.Root{Dir: paths.Join(homeDir(host), rel), Scope: schema.ScopePersonal})
	}
	return agent.Layout{Roots: append(roots, extensionRoots(host, place.Cwd)...), Bundled: bundled, ByDeclaredName: true, Standing: settings.standing}
}

type settings struct {
	// disabled holds the names that any of the files lists.
	disabled             []string
	skillsOff, trustsAll bool
}

// readSettings merges the user's file, the workspace's if there is one, and the system's.
func readSettings(host agent.Host, workspace string) (s settings) {
	files := []string{paths.Join(configDir(host), "settings.json")}
	if workspace != "" {
		files = append(files, paths.Join(workspace, ".gemini/settings.json"))
	}
	for _, dir := range systemDirs {
		files = append(files, dir+"/settings.json")
	}
	for _, file := range files {
		values := host.ReadJSON(file)
		s.disabled = append(s.disabled, values.Get("skills", "disabled").Strs()...)
		if enabled := values.Get("skills", "enabled"); enabled.Exists() {
			s.skillsOff = !enabled.Bool()
		}
		if enabled := values.Get("security", "folderTrust", "enabled"); enabled.Exists() {
			s.trustsAll = !enabled.Bool()
		}
	}
	return s
}

func (s settings) standing(skill agent.Installed) agent.Standing {
	switch {
	case s.skillsOff || slices.ContainsFunc(s.disabled, func(name string) bool { return strings.EqualFold(name, skill.Key) }):
		return agent.Disabled
	case skill.Frontmatter["name"] == "", skill.Frontmatter["description"] == "":
		return agent.Unloadable
	}
	return agent.Offered
}

// isTrusted follows the most specific rule. A folder with none counts as
// trusted: the program would have asked and saved the answer, or refused to
// start, unless it was told to skip the check.
func isTrusted(host agent.Host, cwd string) bool {
	if host.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return true
	}
	trusted, longest := true, 0
	for written, level := range host.ReadJSON(paths.Join(configDir(host), "trustedFolders.json")).Fields() {
		dir := paths.Clean(written)
		if level.Is("TRUST_PARENT") {
			dir = cmp.Or(paths.Parent(dir), dir)
		}
		distrusts := level.Is("DO_NOT_TRUST")
		if _, covers := paths.Within(dir, cwd); covers && (len(dir) > longest || len(dir) == longest && distrusts) {
			trusted, longest = !distrusts, len(dir)
		}
	}
	return trusted
}

// extensionRoots puts the extension that is loaded last first, since it wins.
func extensionRoots(host agent.Host, cwd string) (roots []agent.Root) {
	extensions := geminifamily.ReadExtensions(host, configDir(host))
	for _, entry := range slices.Backward(extensions.Entries) {
		dir := paths.Join(extensions.Dir, entry)
		install := host.ReadJSON(dir + "/.gemini-extension-install.json")
		if install.Get("type").Is("link") {
			dir = cmp.Or(paths.Resolve(extensions.Dir, install.Get("source").Str()), dir)
		}
		name := host.ReadJSON(dir + "/gemini-extension.json").Get("name").Str()
		if name != "" && extensions.Enabled(name, cwd) {
			roots = append(roots, agent.Root{Dir: dir + "/skills", Scope: schema.ScopePlugin})
		}
	}
	return roots
}

func pluginsIn(host agent.Host, dir string) []agent.Plugin {
	name := host.ReadJSON(dir + "/gemini-extension.json").Get("name").Str()
	if name == "" {
		return nil
	}
	return []agent.Plugin{{Name: name, Roots: []agent.Root{{Dir: dir + "/skills", Scope: schema.ScopePlugin}}}}
}
