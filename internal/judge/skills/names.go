package skills

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// namesOf returns the Name, Key and Alias of the copy at dir. Declared is its frontmatter's name, or "".
func (s *survey) namesOf(root agent.Root, dir, declared string) (name, key, alias string) {
	name = path.Base(dir)
	isRoot := dir == root.Dir
	if root.Commands {
		name = strings.TrimSuffix(name, ".md")
	} else if isRoot && root.Name != "" {
		name = cmp.Or(declared, root.Name)
	}
	if isRoot {
		declared = cmp.Or(declared, root.Key)
	}
	declared = cmp.Or(declared, name)
	switch {
	case s.layout.ByDeclaredName && s.clashing[declared]:
		return name, root.ClashPrefix + declared, ""
	case s.layout.ByDeclaredName, isRoot && !root.Commands:
		return name, root.Prefix + declared, ""
	case isRoot:
		return name, root.Prefix + cmp.Or(root.Key, name), ""
	case root.Commands:
		rel, _ := paths.Within(root.Dir, strings.TrimSuffix(dir, ".md"))
		return name, root.Prefix + strings.ReplaceAll(rel, "/", ":"), ""
	case root.AliasPrefix != "":
		return name, root.Prefix + name, root.AliasPrefix + name
	case declared != name:
		return name, root.Prefix + name, root.Prefix + declared
	}
	return name, root.Prefix + name, ""
}

// findClashing returns the names that take their root's ClashPrefix. It looks at
// every root, so that a name is the same in a narrowed inventory.
func (s *survey) findClashing() map[string]bool {
	if !slices.ContainsFunc(s.layout.Roots, func(root agent.Root) bool { return root.ClashPrefix != "" }) {
		return nil
	}
	firstPrefix := map[string]string{}
	clashing := map[string]bool{}
	trial := survey{Finder: s.Finder, inv: new(Inventory), layout: s.layout}
	trial.walk(func(root agent.Root, dir string, _ fs.DirEntry) bool {
		declared, isSkill := trial.declaredIn(root, dir)
		if !isSkill {
			return false
		}
		_, key, _ := trial.namesOf(root, dir, declared)
		first, taken := firstPrefix[key]
		if !taken {
			firstPrefix[key] = root.ClashPrefix
		} else if first != "" && root.ClashPrefix != "" && root.ClashPrefix != first {
			clashing[key] = true
		}
		return true
	})
	return clashing
}

// declaredIn is declaredName for any root. A command's file is read only where its name counts.
func (s *survey) declaredIn(root agent.Root, dir string) (name string, isSkill bool) {
	if !root.Commands {
		return s.declaredName(dir)
	}
	if !s.layout.ByDeclaredName {
		return "", true
	}
	return strings.TrimSpace(s.readDocument(dir).Fields["name"]), true
}
