package skills

import (
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Copy is one installed copy of a skill. It holds none of the files' content.
type Copy struct {
	// Name is the folder's name, and for a linked folder the link's.
	Name string `json:"name"`
	// Key is the name that the agent knows it by, prefix included. It is empty
	// for a copy that is not in the agent's inventory.
	Key string `json:"key,omitempty"`
	// Alias is Key with the frontmatter's name, where that differs, or with the root's AliasPrefix.
	Alias string `json:"alias,omitempty"`
	// Dir is the folder, or a command's file. It is empty for most bundled skills.
	Dir string `json:"dir,omitempty"`
	// Real is Dir with links resolved, and empty if it is not on disk.
	Real string `json:"real,omitempty"`
	// Source is the file that SKILL.md leads to, where that alone is a link.
	Source   string         `json:"source,omitempty"`
	Scope    schema.Scope   `json:"scope"`
	Standing agent.Standing `json:"standing,omitempty"`
	Version  string         `json:"version,omitempty"`
	// Unversioned is why the folder can't be digested, such as the limit that it is past.
	Unversioned string `json:"unversioned,omitempty"`
	// InstructionsVersion is a digest of SKILL.md alone. It counts only while Version
	// or Unversioned is set.
	InstructionsVersion string `json:"instructions_version,omitempty"`
	// HasToolOutput is set if the folder holds a virtual environment or build output.
	HasToolOutput bool `json:"has_tool_output,omitempty"`
	// Oldest and Newest bound the modification times of the folder and its files.
	Oldest time.Time `json:"oldest,omitzero"`
	Newest time.Time `json:"newest,omitzero"`
	// Linked is when the newest link was made that leads to the folder or to a file of it.
	Linked time.Time `json:"linked,omitzero"`
	Cost   Cost      `json:"cost,omitzero"`
	// Deferred is set where the agent doesn't list it at a session's start, but may later.
	Deferred bool `json:"deferred,omitempty"`
	// ListedBytes is how much of its description the agent lists, and 0 for all of it.
	ListedBytes int `json:"listed_bytes,omitempty"`
}

// VersionAt returns the copy's version at t, or "" if it has changed since, or a
// link may have led elsewhere then.
func (c *Copy) VersionAt(t time.Time) string {
	if c.changedSince(t) {
		return ""
	}
	return c.Version
}

func (c *Copy) changedSince(t time.Time) bool { return c.Newest.After(t) || c.Linked.After(t) }

// AsOf returns the copy without what is known of its content, if that has changed since t.
func (c *Copy) AsOf(t time.Time) Copy {
	then := *c
	if c.changedSince(t) {
		then.Version = ""
		then.Unversioned = ""
	}
	return then
}

// Differs reports whether two copies are known to differ. Where a folder can't be
// digested, its SKILL.md may still show that.
func (c *Copy) Differs(other *Copy) bool {
	if c.Version != "" && other.Version != "" {
		return c.Version != other.Version
	}
	return c.knowsInstructions() && other.knowsInstructions() && c.InstructionsVersion != other.InstructionsVersion
}

func (c *Copy) knowsInstructions() bool {
	return c.InstructionsVersion != "" && (c.Version != "" || c.Unversioned != "")
}

// AbsentUntil reports whether the copy was installed only after t.
func (c *Copy) AbsentUntil(t time.Time) bool { return c.Oldest.After(t) }

// Loadable reports whether the agent takes the copy into account at all.
func (c *Copy) Loadable() bool { return c.Standing != agent.Disabled && c.Standing != agent.Unloadable }

// Is reports whether two copies are one folder, perhaps by different links.
func (c *Copy) Is(other *Copy) bool {
	if c.Dir == "" || other.Dir == "" {
		return c.Dir == other.Dir && c.Name == other.Name
	}
	return c.Dir == other.Dir || c.Real != "" && c.Real == other.Real
}

// Target returns where the copy's folder leads if it is, or lies behind, a link.
func (c *Copy) Target() string {
	if c.Real == c.Dir {
		return ""
	}
	return c.Real
}

// HasFolder is false for a command's file and for a built-in.
func (c *Copy) HasFolder() bool { return c.Dir != "" && !strings.HasSuffix(c.Dir, "/"+c.Name+".md") }

// InRepository reports whether the copy's scope is project or nested.
func (c *Copy) InRepository() bool {
	return c.Scope == schema.ScopeProject || c.Scope == schema.ScopeNested
}

// Inventory is the skills that one agent finds from one start folder. It is
// shared between sessions and must not be changed.
type Inventory struct {
	Cwd   string   `json:"cwd"`
	Added []string `json:"added,omitempty"`
	// Home is the home folder of whoever ran the session.
	Home  string      `json:"home"`
	Repo  Repo        `json:"repo"`
	Clash agent.Clash `json:"clash"`
	// Origin is nil in a narrowed inventory, and in one that release 1 took.
	Origin *Origin `json:"origin,omitempty"`
	// Roots are the folders that were searched, winner first.
	Roots []agent.Root `json:"roots"`
	// Copies are in the agent's order of precedence, winner first.
	Copies []Copy `json:"copies"`
	// OmitsToolOutput is false in an inventory that the first release stored, whose
	// versions cover virtual environments and build output.
	OmitsToolOutput bool `json:"omits_tool_output,omitempty"`

	indexOnce sync.Once
	byPath    map[string]*Copy
	byKey     map[string][]*Copy
	namesakes []*Copy
	// bySourceDir holds the copies that have a Source, by its folder.
	bySourceDir map[string][]*Copy
	linkedNames []string
	// mayBePath rules out most of what byPath lacks, by endingOf.
	mayBePath [256]bool
}

// endingOf is a digest of a path's length and last bytes, which costs far less than a map's.
func endingOf(dir string) byte {
	if len(dir) < 2 {
		return 0
	}
	return byte(len(dir))*37 + dir[len(dir)-1]*11 + dir[len(dir)-2]
}

func (inv *Inventory) index() {
	inv.indexOnce.Do(func() {
		inv.byPath, inv.byKey = map[string]*Copy{}, map[string][]*Copy{}
		inv.bySourceDir = map[string][]*Copy{}
		for i := range inv.Copies {
			c := &inv.Copies[i]
			if dir := paths.Parent(c.Source); dir != "" {
				inv.bySourceDir[dir] = append(inv.bySourceDir[dir], c)
			}
			inv.byKey[c.Key] = append(inv.byKey[c.Key], c)
			if c.Dir != "" && inv.byPath[c.Dir] == nil {
				inv.byPath[c.Dir] = c
			}
		}
		for i := range inv.Copies {
			c := &inv.Copies[i]
			if c.Real != "" && inv.byPath[c.Real] == nil {
				inv.byPath[c.Real] = c
			}
			if len(inv.byKey[c.Key]) > 1 {
				inv.namesakes = append(inv.namesakes, c)
			}
			inv.noteLinks(c)
		}
		for dir := range inv.byPath {
			inv.mayBePath[endingOf(dir)] = true
		}
		slices.Sort(inv.linkedNames)
		inv.linkedNames = slices.Compact(inv.linkedNames)
	})
}

func (inv *Inventory) noteLinks(c *Copy) {
	if target := c.Target(); target != "" {
		inv.linkedNames = append(inv.linkedNames, path.Base(target))
	}
	if c.Source != "" {
		inv.linkedNames = append(inv.linkedNames, path.Base(c.Source), path.Base(paths.Parent(c.Source)))
	}
}

// LinkedNames returns the names of the folders and files that copies are links to.
// The caller must not change them.
func (inv *Inventory) LinkedNames() []string {
	inv.index()
	return inv.linkedNames
}

// At returns the copy whose folder, or whose link's target, is dir.
func (inv *Inventory) At(dir string) *Copy {
	inv.index()
	if !inv.mayBePath[endingOf(dir)] {
		return nil
	}
	return inv.byPath[dir]
}

// Comparable gives a copy that was read now a version that can be compared with
// the inventory's, or none.
func (inv *Inventory) Comparable(c Copy) Copy {
	if inv.OmitsToolOutput || !c.HasToolOutput || c.Version == "" {
		return c
	}
	c.Version = ""
	if seen := inv.At(c.Dir); seen != nil && seen.Real == c.Real && !c.Newest.After(seen.Newest) {
		c.Version = seen.Version
	}
	return c
}

// WithKey returns the copies that the agent knows by one name, winner first.
func (inv *Inventory) WithKey(key string) []*Copy {
	inv.index()
	return inv.byKey[key]
}

// Namesakes returns the copies that share their key with another, in order of precedence.
func (inv *Inventory) Namesakes() []*Copy {
	inv.index()
	return inv.namesakes
}

// Holding returns the copy that path lies in, and path's place inside it.
func (inv *Inventory) Holding(path string) (*Copy, string) {
	for dir := path; dir != ""; dir = paths.Parent(dir) {
		if c := inv.At(dir); c != nil {
			rel, _ := paths.Within(dir, path)
			return c, rel
		}
	}
	return nil, ""
}

// Answering returns the copy that the agent loads when name is called, among
// those that accept allows, or nil.
func (inv *Inventory) Answering(name string, accept func(*Copy) bool) *Copy {
	for _, matches := range []func(*Copy) bool{
		func(c *Copy) bool { return c.Key == name && c.Loadable() && c.Standing != agent.Untrusted },
		func(c *Copy) bool { return c.Key == name },
		func(c *Copy) bool { return c.Alias == name },
		func(c *Copy) bool { return c.Name == name || strings.HasSuffix(c.Key, ":"+name) },
	} {
		for i := range inv.Copies {
			if c := &inv.Copies[i]; name != "" && matches(c) && accept(c) {
				return c
			}
		}
	}
	return nil
}
