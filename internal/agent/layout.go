package agent

import (
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Place is where a session started.
type Place struct {
	Cwd string
	// RepoRoot is Cwd where there is no repository.
	RepoRoot string
	// Added holds folders that the user added to the session.
	Added []string
}

// UpToRoot returns the folders from Cwd up to RepoRoot, nearest first.
func (p Place) UpToRoot() (dirs []string) {
	for dir := p.Cwd; dir != ""; dir = paths.Parent(dir) {
		if dirs = append(dirs, dir); dir == p.RepoRoot {
			break
		}
	}
	return dirs
}

// Clash is what an agent does with two skills of one name.
type Clash uint8

// The ways to settle a clash.
const (
	// FirstWins hides every copy but the one in the earliest root.
	FirstWins Clash = iota
	// AllListed offers the copies side by side, so there are no shadows.
	AllListed
	// Unpredictable hides all copies but one, and only a transcript tells which.
	Unpredictable
)

// Layout is where one session's agent looks for skills.
type Layout struct {
	// Roots are in order of precedence, winner first. They need not exist.
	Roots []Root
	// Bundled names the skills that are built in and have no folder. They rank
	// below every root that is not BelowBundled.
	Bundled []string
	Clash   Clash
	// ByDeclaredName is set where a skill is known by its frontmatter's name
	// rather than by its folder's.
	ByDeclaredName bool
	// Standing, if set, says how settings and frontmatter restrict a skill.
	Standing func(Installed) Standing
	// Deferred, if set, picks the skills that are listed only once the session's work calls for them.
	Deferred func(Installed) bool
	// MaxListedText is how many characters of a skill's text a listing keeps, and 0 for all.
	MaxListedText int
}

// Root is a folder that holds skills.
type Root struct {
	Dir string
	// Scope is ScopeProject for a root anywhere in a repository. The inventory
	// turns that into nested below the repository's root.
	Scope schema.Scope
	// Base is the folder that a project root belongs to, such as the one that
	// holds .claude.
	Base string
	// Prefix stands before the names of its skills, such as "toolbox:".
	Prefix string
	// ClashPrefix stands before a name only if other such roots have it too, and no earlier root without one does.
	ClashPrefix string `json:",omitempty"`
	// AliasPrefix gives each of its skills a second name, which reaches it even when it is hidden.
	AliasPrefix string `json:",omitempty"`
	// MayBeSkill is set where Dir may itself be one skill, or one command's file.
	// That skill is known by its frontmatter's name.
	MayBeSkill bool `json:",omitempty"`
	// Name, if set, stands in for Dir's own name where Dir is the skill. A plugin's folder may be named after its release.
	Name string `json:",omitempty"`
	// Key, if set, is what the agent knows that one skill by, after Prefix, unless its frontmatter decides.
	Key string `json:",omitempty"`
	// BelowBundled is set where the built-in skills win. Such roots come last.
	BelowBundled bool `json:",omitempty"`
	// Groups is set where skills are also found in folders of folders.
	Groups bool
	// Commands is set where each .md file is a skill. With Groups, its folders
	// become prefixes: web/lint.md is known as web:lint.
	Commands bool
	// Untrusted is set where the agent skips the root for lack of trust.
	Untrusted bool
}

// Plugin is one that a folder offers, and that need not be installed.
type Plugin struct {
	Name string
	// Roots are what installing it would add to a layout. One that a marketplace only points to has none.
	Roots []Root
}

// ProjectRoot returns the root at base/rel in a repository.
func ProjectRoot(base, rel string) Root {
	return Root{Dir: paths.Join(base, rel), Scope: schema.ScopeProject, Base: base}
}

// Installed describes a skill to Layout.Standing.
type Installed struct {
	// Key is the name that the agent knows it by.
	Key       string
	Dir, Real string
	Scope     schema.Scope
	// Frontmatter holds the top-level keys whose values are scalars, or lists of them, which are joined by commas.
	Frontmatter map[string]string
	// StrictYAML is set where the frontmatter is valid YAML as it stands.
	StrictYAML bool
	// LinkedFile is set where SKILL.md itself is a link.
	LinkedFile bool
}

// Standing is how far an agent makes a skill available.
type Standing string

// The standings. A Disabled or Unloadable copy hides nothing and is not hidden.
// An Untrusted one loses to any other.
const (
	Offered    Standing = ""
	NameOnly   Standing = "name-only"
	UserOnly   Standing = "user-only"
	Disabled   Standing = "disabled"
	Unloadable Standing = "unloadable"
	Untrusted  Standing = "untrusted"
)

// Shape recognises a skills root by the end of its path.
type Shape struct {
	// Suffix is the root's last folders, with * for any one: ".claude/skills".
	Suffix string
	// Scope is empty where it follows from the folder before the suffix, as
	// personal, project or nested.
	Scope schema.Scope
	// Commands is as in Root.
	Commands bool
	// Transient is set where the agent unpacks bundled skills. Their folder is
	// not reported.
	Transient bool
}
