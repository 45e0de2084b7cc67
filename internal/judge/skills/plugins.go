package skills

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// maxPluginDepth is how far above a skill its plugin's folder is looked for, as in PLUGIN/skills/GROUP/NAME.
const maxPluginDepth = 3

// claimForPlugin gives the scope plugin to a copy that lies in one. The settings
// don't lead to a plugin that was given on the command line, nor to an old release.
func (f *Finder) claimForPlugin(c *Copy) {
	for dir, depth := c.Dir, 0; dir != "" && depth <= maxPluginDepth; dir, depth = paths.Parent(dir), depth+1 {
		name := f.pluginName(dir)
		if name == "" && !f.isPluginFolder(dir) {
			continue
		}
		c.Scope = schema.ScopePlugin
		if dir == c.Dir {
			declared, _ := f.declaredName(dir)
			c.Name = cmp.Or(declared, name, c.Name)
		}
		return
	}
}

// pluginName returns the name in a folder's manifest, or "".
func (f *Finder) pluginName(dir string) (name string) {
	for _, manifest := range f.pluginManifests {
		name = cmp.Or(name, strings.TrimSpace(f.host.ReadJSON(paths.Join(dir, manifest)).Get("name").Str()))
	}
	return name
}

// isPluginFolder reports whether an agent installs plugins at dir. It doesn't look at the disk.
func (f *Finder) isPluginFolder(dir string) bool {
	root := paths.Join(dir, "skills")
	return slices.ContainsFunc(f.shapes, func(s shape) bool {
		if s.Scope != schema.ScopePlugin {
			return false
		}
		_, found, _ := s.find(root + "/name")
		return found == root
	})
}
