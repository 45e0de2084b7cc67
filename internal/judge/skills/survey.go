package skills

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// maxGroupDepth is how many folders may lie between a root and a skill.
const maxGroupDepth = 5

// Inventory returns the skills that the agent finds in a session started in
// cwd, which is empty if it isn't known.
func (f *Finder) Inventory(a *agent.Agent, cwd string, added []string) *Inventory {
	key := a.Name + "\x00" + cwd + "\x00" + strings.Join(added, "\x00")
	return f.inventories.get(key, func() *Inventory {
		s := f.newSurvey(a, cwd, added)
		s.walk(func(root agent.Root, dir string, _ fs.DirEntry) bool { return s.add(root, dir, s.readFolder(dir)) })
		s.addBundled()
		s.inv.Origin = new(f.Origin(cwd))
		return s.inv
	})
}

// homeOf returns the host's home, unless cwd lies in a home that is not on
// this disk, as in a transcript from another machine.
func (f *Finder) homeOf(cwd string) string {
	if _, ours := paths.Within(f.host.Home, cwd); !ours {
		if home := paths.HomeOf(cwd); home != "" && !f.host.Disk.IsDir(home) {
			return home
		}
	}
	return f.host.Home
}

// scopeAt returns the scope of a skills root that belongs to the folder base.
func (inv *Inventory) scopeAt(base string) schema.Scope {
	rel, inRepo := paths.Within(inv.Repo.Root, base)
	_, aboveRepo := paths.Within(base, inv.Repo.Root)
	switch {
	case base == inv.Home || base == paths.HomeOf(base):
		return schema.ScopePersonal
	case rel == "." || slices.Contains(inv.Added, base) || aboveRepo:
		return schema.ScopeProject
	case inRepo:
		return schema.ScopeNested
	}
	return schema.ScopeUnknown
}

// survey is one inventory being taken.
type survey struct {
	*Finder
	inv    *Inventory
	layout agent.Layout
	// clashing holds the names that take their root's ClashPrefix.
	clashing   map[string]bool
	hasBundled bool
}

// visitor is given each folder or command's file that may be a skill, and
// reports whether it is one. Entry is nil for a root itself.
type visitor func(root agent.Root, dir string, entry fs.DirEntry) bool

func (f *Finder) newSurvey(a *agent.Agent, cwd string, added []string) survey {
	inv := &Inventory{Cwd: cwd, Added: added, Home: f.homeOf(cwd), Repo: f.Repo(cwd), OmitsToolOutput: true}
	host := f.host
	if inv.Home != host.Home {
		// Someone else's session: our own skills and variables say nothing about it.
		host.Home, host.Getenv = inv.Home, func(string) string { return "" }
	}
	layout := a.Layout(host, agent.Place{Cwd: cwd, RepoRoot: inv.Repo.Root, Added: added})
	inv.Clash = layout.Clash
	s := survey{Finder: f, inv: inv, layout: layout}
	s.clashing = s.findClashing()
	return s
}

// walk notes the roots, and visits what they hold in order of precedence.
func (s *survey) walk(visit visitor) {
	// Roots may overlap, and then the first has the skill.
	found := map[string]bool{}
	for _, root := range s.layout.Roots {
		s.walkRoot(root, func(root agent.Root, dir string, entry fs.DirEntry) bool {
			found[dir] = found[dir] || visit(root, dir, entry)
			return found[dir]
		})
	}
}

func (s *survey) addBundled() {
	if s.hasBundled {
		return
	}
	s.hasBundled = true
	for _, name := range s.layout.Bundled {
		s.inv.Copies = append(s.inv.Copies, Copy{Name: name, Key: name, Scope: schema.ScopeBundled})
	}
}

func (s *survey) walkRoot(root agent.Root, visit visitor) {
	if root.Dir == "" || slices.ContainsFunc(s.inv.Roots, func(r agent.Root) bool { return r.Dir == root.Dir }) {
		return
	}
	if root.Base != "" {
		if scope := s.inv.scopeAt(root.Base); scope != schema.ScopeUnknown {
			root.Scope = scope
		}
		root.Untrusted = root.Untrusted && root.Scope != schema.ScopePersonal
	}
	s.inv.Roots = append(s.inv.Roots, root)
	switch {
	case root.MayBeSkill && root.Commands && path.Ext(root.Dir) == ".md":
		visit(root, root.Dir, nil)
	case root.MayBeSkill && !root.Commands && visit(root, root.Dir, nil):
	default:
		s.walkBelow(root, root.Dir, 0, visit)
	}
}

func (s *survey) walkBelow(root agent.Root, dir string, depth int, visit visitor) {
	entries, err := s.host.Disk.ReadDir(dir)
	if err != nil && !disk.IsMissing(err) {
		s.report(fault.Fault{File: dir, Cause: "skills can't be listed: " + disk.Cause(err).Error()})
	}
	for _, entry := range entries {
		name, child := entry.Name(), paths.Join(dir, entry.Name())
		if isLitter(name) || strings.HasPrefix(name, ".") {
			continue
		}
		isDir := entry.IsDir() || mayBeLink(entry) && s.leadsToFolder(child)
		switch {
		case root.Commands && !isDir && path.Ext(name) == ".md":
			visit(root, child, entry)
		case !isDir:
		case !root.Commands && visit(root, child, entry):
		case root.Groups && depth < maxGroupDepth:
			s.walkBelow(root, child, depth+1, visit)
		}
	}
}

// mayBeLink includes Windows's junctions.
func mayBeLink(entry fs.DirEntry) bool { return entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

// leadsToFolder reports a link that can't be followed, unless it only dangles.
func (s *survey) leadsToFolder(link string) bool {
	info, err := s.host.Disk.Stat(link)
	if err != nil && !disk.IsMissing(err) {
		s.report(fault.Fault{File: link, Cause: "the link can't be followed: " + disk.Cause(err).Error()})
	}
	return err == nil && info.IsDir()
}

// add reports whether dir is a skill, which it is unless its folder is nil.
func (s *survey) add(root agent.Root, dir string, folder *folder) bool {
	if folder == nil {
		return false
	}
	c := Copy{Dir: dir, Scope: root.Scope}
	c.Name, c.Key, c.Alias = s.namesOf(root, dir, folder.declaredName())
	c.setFolder(folder)
	c.ListedBytes = cutAt(Document{Fields: folder.fields}.listedText(), s.layout.MaxListedText)
	installed := agent.Installed{
		Key: c.Key, Dir: c.Dir, Real: c.Real, Scope: c.Scope,
		Frontmatter: folder.fields, StrictYAML: folder.strictYAML, LinkedFile: folder.linkedFile,
	}
	if s.layout.Standing != nil {
		c.Standing = s.layout.Standing(installed)
	}
	c.Deferred = s.layout.Deferred != nil && s.layout.Deferred(installed)
	if root.Untrusted && c.Loadable() {
		c.Standing = agent.Untrusted
	}
	if root.BelowBundled {
		s.addBundled()
	}
	s.inv.Copies = append(s.inv.Copies, c)
	return true
}

func (c *Copy) setFolder(folder *folder) {
	c.Real, c.Version, c.Oldest, c.Newest = folder.real, folder.version, folder.oldest, folder.newest
	c.Cost, c.Linked = folder.cost, folder.linked
	c.InstructionsVersion = folder.instructionsVersion
	c.Unversioned = folder.unversioned
	c.HasToolOutput = folder.hasToolOutput
	c.Source = folder.source
}
