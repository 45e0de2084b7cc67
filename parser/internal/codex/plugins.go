package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/manifest"
	"github.com/skilltail/skilltail/schema"
)

// pluginManifests are the places that a plugin's manifest may have. The first that exists counts.
var pluginManifests = []string{".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"}

// pluginRoots returns where the plugin at dir keeps its skills. What its manifest declares replaces skills/.
func pluginRoots(host agent.Host, name, dir string) (roots []agent.Root) {
	declared := manifest.First(host, dir, pluginManifests)
	prefix := cmp.Or(declared.Get("name").Str(), name) + ":"
	for _, rel := range skillPaths(declared.Get("skills")) {
		roots = append(roots, agent.Root{Dir: paths.Resolve(dir, rel), Scope: schema.ScopePlugin, Prefix: prefix, MayBeSkill: true})
	}
	return roots
}

func pluginsIn(host agent.Host, dir string) []agent.Plugin {
	name := manifest.First(host, dir, pluginManifests).Get("name").Str()
	if name == "" {
		return nil
	}
	roots := pluginRoots(host, name, dir)
	for i := range roots {
		roots[i].Groups = true
	}
	return []agent.Plugin{{Name: name, Roots: roots}}
}

// skillPaths ignores, as Codex does, a path that doesn't start with ./ or doesn't lead below the plugin's folder.
func skillPaths(field jsonl.Value) []string {
	valid := slices.DeleteFunc(manifest.Written(field), func(rel string) bool {
		return !strings.HasPrefix(rel, "./") || rel == "./" || slices.Contains(strings.Split(rel, "/"), "..")
	})
	if len(valid) == 0 {
		return []string{"skills"}
	}
	return valid
}

// newestRelease passes over the older folders in a plugin's cache, which are no rivals.
func newestRelease(host agent.Host, dir string) (newest string) {
	entries, _ := host.Disk.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); host.Disk.IsDir(paths.Join(dir, name)) && sortable(name) > sortable(newest) {
			newest = name
		}
	}
	return newest
}

// sortable pads the parts of a version, so that 1.10 sorts after 1.9.
func sortable(version string) string {
	var padded strings.Builder
	for part := range strings.SplitSeq(version, ".") {
		padded.WriteString(strings.Repeat("0", max(0, 12-len(part))) + part)
	}
	return padded.String()
}
