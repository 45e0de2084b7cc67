package privacy

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// maxLinks ends links that lead to each other.
const maxLinks = 16

// Rules says which repositories are sent: those that are included, or all if
// none is, less those that are excluded. A doubt counts against sending, so an
// exclude rule matches more loosely than an include rule.
type Rules struct {
	Include, Exclude []Rule

	host    agent.Host
	aliases sshAliases
}

// Rule is one pattern. It also matches all below what it names, in any letter case.
type Rule struct {
	Pattern string

	// whole is the setting that the pattern came first in, as a folder: its commas
	// and brackets may be part of a name.
	whole string
	// folders holds the lower-case globs that it means on today's disk.
	folders []string
}

// NewRules reads include and exclude settings, as people typed them.
func NewRules(host agent.Host, include, exclude []string) (*Rules, error) {
	r := &Rules{host: host}
	var err error
	if r.Include, err = r.parse(include); err != nil {
		return nil, fmt.Errorf("include: %w", err)
	}
	if r.Exclude, err = r.parse(exclude); err != nil {
		return nil, fmt.Errorf("exclude: %w", err)
	}
	r.Refresh()
	return r, nil
}

func (r *Rules) parse(settings []string) (rules []Rule, err error) {
	for _, typed := range settings {
		globs, err := ParsePatterns(typed)
		if err != nil {
			return nil, err
		}
		whole := folderForm(strings.TrimSpace(typed))
		if !isFolder(whole) {
			whole = ""
		} else if len(globs) > 1 && r.host.Disk.IsDir(r.absolute(whole)) {
			globs = []string{whole}
		}
		for _, glob := range globs {
			rules = append(rules, Rule{Pattern: glob, whole: whole})
			whole = ""
		}
	}
	return rules, nil
}

// Any reports whether there is a rule.
func (r *Rules) Any() bool { return len(r.Include)+len(r.Exclude) > 0 }

// Refresh looks again at the links and the SSH aliases that patterns go through.
func (r *Rules) Refresh() {
	if !r.Any() {
		return
	}
	r.aliases = readSSHAliases(r.host, paths.Join(r.host.Home, ".ssh/config"), maxIncludes)
	for i := range r.Include {
		if rule := &r.Include[i]; isFolder(rule.Pattern) {
			rule.folders = r.folderGlobs(rule.Pattern, rule.whole)
		}
	}
	for i := range r.Exclude {
		rule := &r.Exclude[i]
		glob := rule.Pattern
		if !isFolder(glob) {
			glob = "~/" + glob
		}
		rule.folders = r.folderGlobs(glob, rule.whole)
		rule.folders = append(rule.folders, r.linkedFrom(glob, rule.folders)...)
	}
}

func (r *Rules) absolute(folder string) string {
	if strings.HasPrefix(folder, "//") {
		return folder
	}
	return paths.ResolveHome("", r.host.Home, folder)
}

// folderGlobs returns a glob and a plain folder, each as written and with links resolved.
func (r *Rules) folderGlobs(glob, folder string) (globs []string) {
	add := func(dir, below string) {
		for _, dir := range []string{dir, r.resolve(dir, maxLinks)} {
			globs = append(globs, strings.ToLower(path.Join(literal(dir), below)))
		}
	}
	base, below := doublestar.SplitPattern(glob + "/**")
	add(r.absolute(base), strings.TrimSuffix(below, "**"))
	if folder != "" {
		add(r.absolute(folder), "")
	}
	return globs
}

// linkedFrom returns where the links lead that lie directly in a glob's folder and match it.
func (r *Rules) linkedFrom(glob string, forms []string) (globs []string) {
	base, _ := doublestar.SplitPattern(glob + "/**")
	dir := r.absolute(base)
	entries, _ := r.host.Disk.ReadDir(dir) // the folder needn't exist
	for _, entry := range entries {
		link := paths.Join(dir, entry.Name())
		if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 && coversAny(forms, link) {
			globs = append(globs, strings.ToLower(literal(r.resolve(link, maxLinks))))
		}
	}
	return globs
}

// resolve follows the links in a path as far as they go, even to a folder that is gone.
func (r *Rules) resolve(dir string, linksLeft int) string {
	if target, err := r.host.Disk.Real(dir); err == nil {
		return target
	}
	if paths.Parent(dir) == "" || linksLeft == 0 {
		return dir
	}
	parent := r.resolve(paths.Parent(dir), linksLeft)
	if local, err := r.host.Disk.Local(parent); err == nil {
		if target, err := os.Readlink(filepath.Join(local, path.Base(dir))); err == nil {
			return r.resolve(paths.Resolve(parent, target), linksLeft-1)
		}
	}
	return paths.Join(parent, path.Base(dir))
}

// Ruling is what the rules make of a repository.
type Ruling struct {
	// Included and Excluded hold the patterns that match it.
	Included, Excluded []string
	Allowed            bool
}

// Judge applies the rules. ExcludedBefore holds the patterns that matched the
// same session earlier. They hold while they are rules, whatever has become of a
// link or an alias.
func (r *Rules) Judge(origin skills.Origin, excludedBefore []string) Ruling {
	if !r.Any() {
		return Ruling{Allowed: true}
	}
	var ruling Ruling
	for _, rule := range r.Include {
		if origin.Known && r.includes(rule, origin) {
			ruling.Included = append(ruling.Included, rule.Pattern)
		}
	}
	for _, rule := range r.Exclude {
		if slices.Contains(excludedBefore, rule.Pattern) || r.excludes(rule, origin) {
			ruling.Excluded = append(ruling.Excluded, rule.Pattern)
		}
	}
	ruling.Allowed = origin.Known && len(ruling.Excluded) == 0 && (len(r.Include) == 0 || len(ruling.Included) > 0)
	return ruling
}

// includes matches a repository's folders, or its own name with or without the host.
func (r *Rules) includes(rule Rule, origin skills.Origin) bool {
	if isFolder(rule.Pattern) {
		return coversAny(rule.folders, origin.Folders...)
	}
	glob, name := strings.ToLower(rule.Pattern), strings.ToLower(origin.Name)
	_, hostless, _ := strings.Cut(name, "/")
	return covers(glob, name) || covers(r.aliases.resolve(glob), r.aliases.resolve(name)) ||
		hostless != "" && !namesHost(glob) && covers(glob, hostless)
}

// excludes also matches what a repository is a fork or a clone of, and any part of a name.
func (r *Rules) excludes(rule Rule, origin skills.Origin) bool {
	if coversAny(rule.folders, origin.Folders...) || coversAny(rule.folders, origin.Related...) {
		return true
	}
	if isFolder(rule.Pattern) {
		return false
	}
	typed := strings.ToLower(rule.Pattern)
	if len(origin.Folders) > 0 && covers(typed, strings.ToLower(path.Base(origin.Folders[0]))) {
		return true
	}
	glob := r.aliases.resolve(typed)
	return slices.ContainsFunc(append([]string{origin.Name}, origin.Related...), func(name string) bool {
		if paths.IsAbs(name) {
			return false
		}
		name = strings.ToLower(name)
		resolved := r.aliases.resolve(name)
		if covers("**/"+typed, name) || covers(glob, resolved) {
			return true
		}
		// An alias that no config explains, such as github-work or github.com-work, may be any host.
		host, hostless, _ := strings.Cut(resolved, "/")
		ruleHost, below, _ := strings.Cut(glob, "/")
		mayBeAlias := !strings.Contains(host, ".") || strings.Contains(host, ruleHost)
		return mayBeAlias && namesHost(glob) && below != "" && hostless != "" && covers(below, hostless)
	})
}

func namesHost(glob string) bool {
	first, _, _ := strings.Cut(glob, "/")
	return strings.Contains(first, ".")
}

// covers reports whether a glob matches a subject, or something that it lies below.
func covers(glob, subject string) bool {
	return doublestar.MatchUnvalidated(glob, subject) || doublestar.MatchUnvalidated(path.Join(glob, "**"), subject)
}

func coversAny(globs []string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		folder = path.Clean(strings.ToLower(folder))
		return slices.ContainsFunc(globs, func(glob string) bool { return covers(glob, folder) })
	})
}

// literal returns the glob that matches only text.
func literal(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(text)
}
