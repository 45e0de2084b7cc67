package session

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// This file folds the loads that a transcript shows only by a skill's text.

// announcement finds a quoted name that is called a skill, and the frontmatter
// that follows it. It gives the name as called, and as declared.
var announcement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("['\"`]([a-z0-9:-]{1,128})['\"`] skill\\b.*\\s+---\\r?\\nname: ([a-z0-9-]+)\\s")
})

// Injected implements agent.Sink.
func (r *Recorder) Injected(id, text string) {
	if r.thread == nil {
		return
	}
	r.findNamed()

	// A load that no prompt or call led to starts no turn, so it doesn't go through Load.
	add := func(name string, l load) {
		key := id + " " + name
		if r.thread.Loads[key] == nil {
			l.moment = r.thread.moment(r.threadID)
			l.Via = schema.ViaPreload
			l.Status = agent.Done
			put(&r.thread.Loads, key, &l)
			r.standouts().addLoad(&l)
		}
	}
	quoted := r.World.Skills.Quoted(r.state.Inventory, text)
	for _, c := range quoted {
		add(c.Name, load{Name: c.Key, Copy: r.namedCopy(c.Dir), Injected: true})
	}

	// A skill that has since changed or gone is known only if the hook says which it is.
	// The pattern is slow, and no match goes past the last line that declares a name.
	last := strings.LastIndex(text, "\nname: ")
	if last < 0 {
		return
	}
	if end := strings.IndexByte(text[last+1:], '\n'); end >= 0 {
		text = text[:last+1+end+1]
	}
	for _, match := range announcement().FindAllStringSubmatch(text, -1) {
		called := match[1]
		declared := match[2]
		isQuoted := slices.ContainsFunc(quoted, func(c *skills.Copy) bool { return goesBy(c, declared) || goesBy(c, called) })
		if bareName(called) == declared && !isQuoted {
			add(declared, load{Name: called, Injected: true})
		}
	}
}

// Expanded implements agent.Sink.
func (r *Recorder) Expanded(id, text string) {
	if r.thread == nil || r.threadID != "" {
		return
	}
	c, arguments := r.World.Skills.Opening(r.state.Inventory, text)
	switch earlier := r.thread.Loads[id]; {
	case c != nil:
		r.Prompt(strings.TrimSpace("/" + c.Key + " " + arguments))
		r.Load(agent.Load{ID: id, Via: schema.ViaUser, Name: c.Key, Dir: c.Dir, Status: agent.Done})
	case earlier != nil: // the skill has changed since the first reading
		r.Prompt("/" + earlier.Name)
	default:
		r.Prompt(text)
	}
}
