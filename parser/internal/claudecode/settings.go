package claudecode

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

const defaultMaxListedText = 1536

// settings is what all the settings files together say about skills.
type settings struct {
	// plugins says by "plugin@marketplace" whether each is enabled.
	plugins   map[string]bool
	overrides map[string]string
	// pluginsOnly is set where the organisation allows no personal or project skills.
	pluginsOnly   bool
	bundledOff    bool
	syncOff       bool
	maxListedText int
}

func readSettings(host agent.Host, place agent.Place) settings {
	s := settings{plugins: map[string]bool{}, overrides: map[string]string{}, maxListedText: defaultMaxListedText}
	for _, file := range ownSettingsFiles(host, place) {
		s.merge(host.ReadJSON(file))
	}
	for _, file := range managedSettingsFiles(host) {
		values := host.ReadJSON(file)
		s.merge(values)
		if locked := values.Get("strictPluginOnlyCustomization"); locked.Exists() {
			s.pluginsOnly = locked.Bool() || slices.Contains(locked.Strs(), "skills")
		}
	}
	s.bundledOff = s.bundledOff || isYes(host.Getenv("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"))
	return s
}

// ownSettingsFiles returns the user's and the project's, the weakest first. The
// shared file counts only in the start folder, but a local one in all of a repository's worktrees.
func ownSettingsFiles(host agent.Host, place agent.Place) []string {
	files := []string{paths.Join(configDir(host), "settings.json")}
	if place.Cwd == "" {
		return files
	}
	files = append(files, paths.Join(place.Cwd, ".claude/settings.json"))
	for _, base := range slices.Compact([]string{place.Cwd, mainCheckout(host, place.RepoRoot)}) {
		files = append(files, paths.Join(base, ".claude/settings.local.json"))
	}
	return files
}

// mainCheckout returns the repository that a worktree belongs to, or else root.
func mainCheckout(host agent.Host, root string) string {
	gitDir, isLinked := strings.CutPrefix(string(host.ReadSettings(paths.Join(root, ".git"))), "gitdir: ")
	checkout, _, isWorktree := strings.Cut(paths.Resolve(root, strings.TrimSpace(gitDir)), "/.git/worktrees/")
	if isLinked && isWorktree {
		return checkout
	}
	return root
}

// managedSettingsFiles returns the organisation's, the weakest first.
func managedSettingsFiles(host agent.Host) (files []string) {
	for _, dir := range managedDirs {
		files = append(files, dir+"/managed-settings.json")
		dropIns, _ := host.Disk.ReadDir(dir + "/managed-settings.d") // most machines have none
		for _, entry := range dropIns {
			if name := entry.Name(); path.Ext(name) == ".json" && !strings.HasPrefix(name, ".") {
				files = append(files, dir+"/managed-settings.d/"+name)
			}
		}
	}
	return files
}

func (s *settings) merge(values jsonl.Value) {
	for id, enabled := range values.Get("enabledPlugins").Fields() {
		s.plugins[id] = enabled.Bool()
	}
	for name, override := range values.Get("skillOverrides").Fields() {
		s.overrides[name] = override.Str()
	}
	if off := values.Get("disableBundledSkills"); off.Exists() {
		s.bundledOff = off.Bool()
	}
	if on := values.Get("syncClaudeAiSkills"); on.Exists() {
		s.syncOff = !on.Bool()
	}
	s.maxListedText = cmp.Or(int(values.Get("skillListingMaxDescChars").Int()), s.maxListedText)
}

// dropsBundled spares plugin-authoring, which comes from a built-in plugin.
func (s *settings) dropsBundled(name string) bool {
	return s.overrides[name] == "off" || s.bundledOff && name != "plugin-authoring"
}

func (s *settings) standing(skill agent.Installed) agent.Standing {
	override := s.overrides[skill.Key]
	if skill.Scope == schema.ScopePlugin {
		override = ""
	}
	switch {
	case override == "off", s.pluginsOnly && skill.Scope != schema.ScopePlugin && skill.Scope != schema.ScopeManaged:
		return agent.Disabled
	case override == "user-invocable-only", isYes(skill.Frontmatter["disable-model-invocation"]):
		return agent.UserOnly
	case override == "name-only":
		return agent.NameOnly
	}
	return agent.Offered
}

func isYes(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(strings.TrimSpace(value)))
}
