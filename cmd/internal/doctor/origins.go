package doctor

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// lockFiles are where the npm installer `skills` notes the source of each skill.
// One that is missing or malformed only leaves those sources unknown.
type lockFiles struct{ personal, project jsonl.Value }

func (x *examination) readLockFiles() lockFiles {
	host := x.machine.Host
	dir := paths.Join(host.Home, ".agents")
	if state := host.Getenv("XDG_STATE_HOME"); state != "" {
		dir = paths.Join(state, "skills")
	}
	return lockFiles{
		personal: host.ReadJSON(paths.Join(dir, ".skill-lock.json")),
		project:  host.ReadJSON(paths.Join(cmp.Or(x.report.Repo, x.report.Dir), "skills-lock.json")),
	}
}

// origins returns each entry's; see entry.origins.
func (x *examination) origins() [][]string {
	locks := x.readLockFiles()
	holders := map[string]bool{}
	for _, e := range x.entries {
		holders[e.linkedCollection()] = true
	}
	origins := make([][]string, len(x.entries))
	for i, e := range x.entries {
		origins[i] = e.origins(locks, holders)
		if author := x.pluginAuthor(e); author != "" {
			origins[i] = append(origins[i], "author "+author)
		}
	}
	return origins
}

// pluginDepth is how far below its plugin a skill may lie, as in skills/group/name.
const pluginDepth = 3

// pluginAuthor returns who wrote the skill's plugin, or "". One author's collection is often cut into
// many plugins. Their marketplace is no sign of that, since it may list anyone's.
func (x *examination) pluginAuthor(e *entry) string {
	if e.Scope != schema.ScopePlugin {
		return ""
	}
	host := x.machine.Host
	dir := e.copy.Real
	for range pluginDepth + 1 {
		if manifests := paths.Join(dir, ".claude-plugin"); host.Disk.IsDir(manifests) {
			return cmp.Or(
				host.ReadJSON(paths.Join(manifests, "plugin.json")).Get("author", "name").Str(),
				host.ReadJSON(paths.Join(manifests, "marketplace.json")).Get("owner", "name").Str(),
			)
		}
		dir = paths.Parent(dir)
	}
	return ""
}

// origins returns every sign of the collection that a skill came from. Sharing
// a skills folder is none, since people fill theirs from everywhere. Holders are
// the folders that skills link into, which may be skills themselves.
func (e *entry) origins(locks lockFiles, holders map[string]bool) (signs []string) {
	add := func(kind, value string) {
		if value != "" {
			signs = append(signs, kind+" "+value)
		}
	}
	switch {
	case e.Scope == schema.ScopePlugin:
		if plugin, _, found := strings.Cut(e.copy.Key, ":"); found {
			add("plugin", plugin)
		}
		add("folder", paths.Parent(e.copy.Real))
	case e.copy.InRepository():
		add("source", locks.project.Get("skills", e.DeclaredName, "source").Str())
	default:
		add("source", locks.personal.Get("skills", e.DeclaredName, "source").Str())
	}
	add("folder", e.linkedCollection())
	if holders[e.copy.Real] {
		add("folder", e.copy.Real)
	}

	// Installers that copy may sign the folder's name or the description.
	if prefix, found := strings.CutSuffix(e.Name, "-"+e.DeclaredName); found {
		add("mark", prefix)
	}
	if groups := signature().FindStringSubmatch(e.Description); groups != nil {
		add("mark", groups[1])
	}
	return signs
}

// signature matches one word in brackets after a description's last sentence.
var signature = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.\s+\(([\w-]+)\)$`) })

// linkedCollection returns the folder of skills into which the skill, or its
// SKILL.md, is a link. It is "" for a store such as ~/.agents/skills.
func (e *entry) linkedCollection() string {
	target := e.copy.Target()
	if e.copy.Source != "" {
		target = paths.Parent(e.copy.Source)
	}
	if target == "" {
		return ""
	}
	collection := paths.Parent(target)
	owner := paths.Parent(collection)
	if name, _ := paths.Within(paths.Parent(owner), owner); strings.HasPrefix(name, ".") {
		return ""
	}
	return collection
}
