// Package manifest reads what is common to several agents' plugin.json and marketplace.json.
package manifest

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// First returns the first of a plugin's files that exists. The value doesn't exist if none does.
func First(host agent.Host, pluginDir string, files []string) jsonl.Value {
	for _, file := range files {
		if values := host.ReadJSON(paths.Join(pluginDir, file)); values.Exists() {
			return values
		}
	}
	return jsonl.Value{}
}

// Written returns the paths of a field that holds one path or a list of them.
func Written(field jsonl.Value) []string {
	if field.IsString() {
		return []string{field.Str()}
	}
	return field.Strs()
}

// Paths resolves the paths of such a field. One that leaves the plugin's folder is dropped.
func Paths(pluginDir string, field jsonl.Value) (resolved []string) {
	for _, rel := range Written(field) {
		path := paths.Resolve(pluginDir, rel)
		if _, inside := paths.Within(pluginDir, path); inside {
			resolved = append(resolved, path)
		}
	}
	return resolved
}

// Entry returns what a marketplace says of one plugin. The value doesn't exist if it says nothing.
func Entry(marketplace jsonl.Value, name string) jsonl.Value {
	for entry := range marketplace.Get("plugins").Items() {
		if entry.Get("name").Is(name) {
			return entry
		}
	}
	return jsonl.Value{}
}
