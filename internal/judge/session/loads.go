package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// answer is the copy behind a load by name.
type answer struct {
	copy skills.Copy
	// known is false where no skill goes by the name. The copy is then a stand-in.
	known bool
	// stated is set where the agent's record leaves no doubt of the copy.
	stated bool
}

// predictLoad returns the copy that an agent loads for a name. The guard asks
// before a load and the judgement after it, so the two can't disagree. wasThere
// tells the copies that were installed by then.
func predictLoad(inv *skills.Inventory, request agent.Load, wasThere func(*skills.Copy) bool) answer {
	bare := bareName(request.Name)
	if request.Scope == schema.ScopeBundled {
		builtIn := skills.Copy{Name: bare, Key: request.Name, Scope: schema.ScopeBundled}
		return answer{copy: builtIn, known: true, stated: true}
	}

	// Try the request's hints, the strongest first. Among equals, precedence decides.
	bothFolderless := func(c *skills.Copy) bool { return request.Folderless && !c.HasFolder() }
	for _, accept := range []func(*skills.Copy) bool{
		func(c *skills.Copy) bool { return bothFolderless(c) && wasThere(c) },
		func(c *skills.Copy) bool { return c.Scope == request.Scope },
		wasThere,
		// Times can mislead, but a body that came from no folder didn't come from this one.
		func(c *skills.Copy) bool { return !request.Folderless || !c.HasFolder() },
	} {
		if c := inv.Answering(request.Name, accept); c != nil {
			return answer{copy: *c, known: true, stated: bothFolderless(c)}
		}
	}
	standIn := skills.Copy{Name: cmp.Or(bare, request.Name), Scope: cmp.Or(request.Scope, schema.ScopeUnknown)}
	return answer{copy: standIn}
}

func anyCopy(*skills.Copy) bool { return true }

// isAmbiguous reports whether a name alone picks no copy: where an agent lists
// all copies, it must be the key of exactly one.
func isAmbiguous(inv *skills.Inventory, name string) bool {
	if inv.Clash != agent.AllListed {
		return false
	}
	loadable := 0
	for _, c := range inv.WithKey(name) {
		if c.Loadable() {
			loadable++
		}
	}
	return loadable != 1
}

// identify returns the copy that answered a load, with its version at that
// time. What the transcript says overrules the prediction.
func (j *judgement) identify(l *load, at time.Time, lastLoaded map[string]skills.Copy) answer {
	// The record may name the folder.
	if l.Copy != nil {
		c := *l.Copy
		if c.Scope == schema.ScopeUnknown {
			c.Scope = cmp.Or(l.Scope, scopeByName(&c, l.Name))
		}
		if c.Key == "" {
			c.Key = j.keyOfVanished(&c, l.Name)
		}
		return answer{copy: c, known: true, stated: true}
	}

	// An earlier load of the name, or the start of a subagent, may have named it. A redacted name matches none.
	if l.Scope != schema.ScopeBundled && l.Name != "" {
		if earlier, repeated := lastLoaded[l.Name]; repeated {
			return answer{copy: earlier, known: true}
		}
		if c := j.delegatedAs(l.Name); c != nil {
			return answer{copy: *c, known: true, stated: true}
		}
	}

	// Otherwise the agent's rules decide.
	request := agent.Load{Name: l.Name, Scope: l.Scope, Folderless: l.Folderless}
	found := predictLoad(j.inv, request, func(c *skills.Copy) bool { return !c.AbsentUntil(j.ended) })
	found.copy = found.copy.AsOf(at)
	return found
}

// scopeByName is for a copy that lies in no known root. Only a plugin puts a prefix before such a folder's name.
func scopeByName(c *skills.Copy, calledAs string) schema.Scope {
	if strings.HasSuffix(calledAs, ":"+c.Name) {
		return schema.ScopePlugin
	}
	return schema.ScopeUnknown
}

// delegatedIn returns the copies that subagents were started with, the first of each name.
func delegatedIn(threads map[string]*thread) (copies []*skills.Copy) {
	seen := map[[2]string]bool{}
	for _, id := range slices.Sorted(maps.Keys(threads)) {
		for _, c := range threads[id].Delegated {
			if names := [2]string{c.Key, c.Name}; !seen[names] {
				seen[names] = true
				copies = append(copies, &c)
			}
		}
	}
	return copies
}

// delegatedAs returns the copy of a name that a subagent was started with, or nil.
func (j *judgement) delegatedAs(name string) *skills.Copy {
	for _, c := range j.delegated {
		if c.Key == name || c.Name == bareName(name) {
			return c
		}
	}
	return nil
}

// keyOfVanished returns the name that the agent knew a loaded copy by, where
// the copy lay in one of its roots but is not in the inventory.
func (j *judgement) keyOfVanished(c *skills.Copy, calledAs string) string {
	if c.Dir == "" {
		return calledAs
	}
	for _, root := range j.inv.Roots {
		if paths.Parent(c.Dir) == root.Dir {
			if len(j.inv.WithKey(calledAs)) > 0 && j.inv.Answering(c.Name, anyCopy) == nil {
				return calledAs
			}
			return root.Prefix + c.Name
		}
	}
	return ""
}

// bareName drops a plugin's or a subfolder's prefix.
func bareName(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }
