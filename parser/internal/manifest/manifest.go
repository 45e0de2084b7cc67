// Package manifest reads what is common to several agents' plugin.json and marketplace.json.
package manifest

import (
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Paths resolves a field that holds one path or a list of them. One that leaves the plugin's folder is dropped.
func Paths(pluginDir string, field jsonl.Value) (resolved []string) {
	written := field.Strs()
	if field.IsString() {
		written = []string{field.Str()}
	}
	for _, rel := range written {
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
