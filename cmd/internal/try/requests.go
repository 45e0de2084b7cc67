package try

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// prompts holds what past prompts would have asked for, and none of their words.
type prompts struct {
	mu    sync.Mutex
	heard map[promptID]*prompt
}

// promptID is the same for a prompt that is read twice, or that a fork has copied.
type promptID struct {
	atMillis int64
	text     uint64
}

var textSeed = maphash.MakeSeed()

type sessionID struct{ agent, id string }

type prompt struct {
	sessions []sessionID
	// requested names the installed skills that it is a request for, and fits holds the new ones that it asks for.
	requested []string
	fits      []*Skill
}

// Overhear is for the World of the machine that the history is read on. It matches
// a prompt again, against the skills that its session would have had.
func (t *Trial) Overhear(heard session.Overheard) {
	a := agent.Named(t.after.Agents, heard.Agent)
	_, inProject := paths.Within(t.options.Project, heard.Inventory.Cwd)
	isReached := heard.Inventory.Home == t.after.Host.Home && (inProject || t.options.Into != schema.ScopeProject)
	if a == nil || !isReached {
		return
	}
	p := new(prompt)
	for _, c := range heard.Reading.Requested() {
		p.requested = append(p.requested, c.Name)
	}

	// A rival's words count too, as in a declared contest.
	inventory := t.after.Skills.Inventory(a, heard.Inventory.Cwd, heard.Inventory.Added)
	reading := heard.Against(t.after.World.Menu(inventory, t.after.Policies.For(inventory.Repo.Root)))
	for _, fit := range reading.Fits {
		skill := t.skills[t.inSource(fit.Copy)]
		if skill == nil || !skill.isNew {
			continue
		}
		if fit.Grade == intent.Asked || fit.Grade == intent.Plausible && t.rivalsAny(skill, p.requested) {
			p.fits = appendNew(p.fits, skill)
		}
	}
	t.prompts.add(promptID{heard.At.UnixMilli(), maphash.String(textSeed, heard.Text)}, sessionID{heard.Agent, heard.Session}, p)
}

func (t *Trial) rivalsAny(skill *Skill, installed []string) bool {
	return slices.ContainsFunc(t.report.Rivals, func(r Rival) bool { return r.skill == skill && slices.Contains(installed, r.Installed) })
}

func (ps *prompts) add(id promptID, in sessionID, p *prompt) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.heard == nil {
		ps.heard = map[promptID]*prompt{}
	}
	if ps.heard[id] == nil {
		ps.heard[id] = p
	}
	ps.heard[id].sessions = appendNew(ps.heard[id].sessions, in)
}

// addRequests counts only the history's sessions, since earlier ones are overheard too.
func (t *Trial) addRequests(history []session.Report) {
	counted := map[sessionID]bool{}
	for i := range history {
		counted[sessionID{history[i].Agent, history[i].Session}] = true
	}
	var matched []*prompt
	for _, p := range t.prompts.heard {
		if slices.ContainsFunc(p.sessions, func(id sessionID) bool { return counted[id] }) {
			matched = append(matched, p)
		}
	}
	if len(matched) == 0 {
		return
	}
	t.report.Prompts = len(matched)
	t.report.Contested = new(0)
	for _, skill := range t.skills {
		skill.Requests = &Requests{From: map[string]int{}}
	}
	for _, p := range matched {
		if len(p.fits) > 0 && len(p.requested) > 0 {
			*t.report.Contested++
		}
		for _, skill := range p.fits {
			skill.Requests.add(p.requested)
		}
	}
}

func (r *Requests) add(requested []string) {
	r.Fits++
	if len(requested) > 0 {
		r.Contested++
	}
	for _, name := range requested {
		r.From[name]++
	}
}
