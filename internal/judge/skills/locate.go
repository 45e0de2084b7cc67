package skills

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Hit is a path inside a skill.
type Hit struct {
	// Copy has the version and times of the folder as it is now.
	Copy Copy
	// Rel is the path inside the skill: "." for its folder, and SKILL.md for a
	// command's file.
	Rel string
	// File is the file at Rel, and zero if the skill has none there.
	File File
}

// IsInstructions reports whether the path is SKILL.md or the whole skill.
func (h Hit) IsInstructions() bool {
	return h.Rel == "." || strings.EqualFold(h.Rel, InstructionsFile)
}

type shape struct {
	agent.Shape
	segments []string
	// folder is the last fixed part, between slashes.
	folder string
}

// Locate returns the skill that file lies in. Named holds the folders that the
// session's transcript calls skills. The file needn't exist any more.
func (f *Finder) Locate(inv *Inventory, named []string, file string) (Hit, bool) {
	if c, rel := f.linkedTo(inv, file); c != nil {
		return f.hit(*c, rel), true
	}
	if hit, ok := f.locateAsWritten(inv, named, file); ok {
		return hit, true
	}
	dir := paths.Parent(file)
	if resolved := f.realDir(dir); resolved != dir {
		return f.locateAsWritten(inv, named, paths.Join(resolved, path.Base(file)))
	}
	return Hit{}, false
}

// realDir resolves links in dir, and returns a missing folder as it is.
func (f *Finder) realDir(dir string) string {
	// Most lead nowhere else. Those are kept as "", which spares callers comparing two copies of a path.
	return cmp.Or(f.realDirs.get(dir, func() string {
		if resolved, err := f.host.Disk.Real(dir); err == nil && resolved != dir {
			return resolved
		}
		return ""
	}), dir)
}

func (f *Finder) locateAsWritten(inv *Inventory, named []string, file string) (Hit, bool) {
	// Where one skill lies inside another, the inner one has the file.
	holder, inHolder := inv.Holding(file)
	var inner, inInner string
	for _, dir := range named {
		rel, ok := paths.Within(dir, file)
		if ok && len(dir) > len(inner) && (holder == nil || len(rel) < len(inHolder)) {
			inner = dir
			inInner = rel
		}
	}
	if inner != "" {
		return f.hit(f.Named(inv, inner), inInner), true
	}
	if holder != nil {
		return f.hit(*holder, inHolder), true
	}
	root, transient, ok := f.rootOf(inv, file)
	if !ok {
		return Hit{}, false
	}
	dir := f.skillBelow(root, file)
	if dir == "" {
		return Hit{}, false
	}
	rel, _ := paths.Within(dir, file)
	return f.hit(f.outsider(inv, root, dir, transient), rel), true
}

// hit brings the copy up to date. A folder that has gone keeps what is known of it.
func (f *Finder) hit(c Copy, rel string) Hit {
	var file File
	if folder := f.readFolder(c.Dir); folder != nil {
		c.setFolder(folder)
		if i := slices.IndexFunc(folder.files, func(other File) bool { return other.Rel == rel }); i >= 0 {
			file = folder.files[i]
		}
	}
	if rel == "." && !c.HasFolder() {
		rel = InstructionsFile
	}
	return Hit{c, rel, file}
}

// Named returns the copy in a folder that a transcript calls a skill.
func (f *Finder) Named(inv *Inventory, dir string) Copy {
	if c := cmp.Or(inv.At(dir), inv.At(f.realDir(dir))); c != nil {
		return f.hit(*c, ".").Copy
	}
	root, transient, ok := f.rootOf(inv, dir)
	if !ok {
		root.Scope = schema.ScopeUnknown
	}
	c := f.outsider(inv, root, dir, transient)
	if c.Scope == schema.ScopeUnknown && root.Base != "" {
		c.Scope = schema.ScopeProject // the agent loads from there, so it is an added folder
	}
	if c.Scope == schema.ScopeUnknown {
		f.claimForPlugin(&c)
	}
	return f.hit(c, ".").Copy
}

// outsider describes a skill that is not in the inventory.
func (f *Finder) outsider(inv *Inventory, root agent.Root, dir string, transient bool) Copy {
	if c := inv.At(f.realDir(dir)); c != nil {
		return *c
	}
	c := Copy{Name: path.Base(dir), Dir: dir, Scope: root.Scope}
	if root.Commands {
		c.Name = strings.TrimSuffix(c.Name, ".md")
	}
	if transient {
		c.Dir = ""
	}
	return c
}

// rootOf returns the innermost skills root above file: one of the session's
// own, or else one of any agent's shapes.
func (f *Finder) rootOf(inv *Inventory, file string) (root agent.Root, transient, ok bool) {
	for i := range inv.Roots {
		candidate := &inv.Roots[i]
		if rel, in := paths.Within(candidate.Dir, file); in && rel != "." && len(candidate.Dir) > len(root.Dir) {
			root, ok = *candidate, true
		}
	}
	if !slices.ContainsFunc(f.rootNames, func(name string) bool { return strings.Contains(file, name) }) {
		return root, false, ok
	}
	for _, s := range f.shapes {
		if !strings.Contains(file, s.segments[0]) && s.segments[0] != "*" {
			continue
		}
		if base, dir, found := s.find(file); found && len(dir) > len(root.Dir) {
			root, transient, ok = agent.Root{Dir: dir, Scope: s.Scope, Commands: s.Commands}, s.Transient, true
			if s.Scope == "" {
				root.Base, root.Scope = base, f.outsiderScope(inv, base)
			}
		}
	}
	return root, transient, ok
}

// outsiderScope also knows the root of another repository, or of a worktree
// that the session moved into.
func (f *Finder) outsiderScope(inv *Inventory, base string) schema.Scope {
	if f.isPluginFolder(base) {
		return schema.ScopePlugin
	}
	scope := inv.scopeAt(base)
	if scope == schema.ScopeUnknown && f.Repo(base).IsGit && f.Repo(base).Root == base ||
		scope == schema.ScopeNested && path.Base(paths.Parent(base)) == "worktrees" {
		return schema.ScopeProject
	}
	return scope
}

// find returns the last root of this shape above file, and the folder before it.
func (s shape) find(file string) (base, dir string, ok bool) {
	parts := strings.Split(file, "/")
	for start := len(parts) - len(s.segments) - 1; start > 0; start-- {
		ok = true
		for i, want := range s.segments {
			ok = ok && (want == "*" || want == parts[start+i])
		}
		if ok {
			return paths.Clean(strings.Join(parts[:start], "/") + "/"), strings.Join(parts[:start+len(s.segments)], "/"), true
		}
	}
	return "", "", false
}

// skillBelow returns the folder of the skill that holds file, or "". The disk
// decides where it can, and otherwise the shape ROOT/NAME/… does.
func (f *Finder) skillBelow(root agent.Root, file string) string {
	rel, _ := paths.Within(root.Dir, file)
	if root.Commands {
		if path.Ext(file) != ".md" || strings.ContainsAny(rel, "*?") {
			return ""
		}
		return file
	}
	names := strings.Split(rel, "/")
	dir := root.Dir
	for i, name := range names {
		dir += "/" + name
		info, err := f.host.Disk.Stat(dir)
		switch isLast := i == len(names)-1; {
		case strings.ContainsAny(name, "*?"): // a glob that found nothing
			return ""
		case err == nil && info.IsDir() && f.readFolder(dir) != nil:
			return dir
		case i > 0 && isLast && strings.EqualFold(name, InstructionsFile):
			return paths.Parent(dir)
		case err == nil:
		case isLast && (i > 0 || path.Ext(name) != ""):
			return ""
		case strings.EqualFold(names[len(names)-1], InstructionsFile) && root.Groups:
			return paths.Parent(file)
		default:
			return dir
		}
	}
	return ""
}
