package session

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// observedWithin is how close to a session's start its inventory must have
// been taken to count as observed.
const observedWithin = 5 * time.Minute

// Report is the judgement of one session. Its paths are absolute, and its row
// ids are plain hashes of some, so it must be reduced before it leaves the machine.
type Report struct {
	schema.Context
	schema.Rows
	// Home and RepoRoot are what the paths are reduced against.
	Home, RepoRoot string
	// Bare holds the names that the agent listed without a description, where
	// the transcript has the listing. It stays on the machine.
	Bare []string `json:"-"`
}

// event is a load or a touch, with its copy known.
type event struct {
	touch
	id                string
	subagent, rewound bool
	// calledAs is the name that a load asked for.
	calledAs string
	// loaded is set for a load by name, and stated where the transcript itself
	// says which copy answered.
	loaded, stated bool
}

func (e *event) isUse() bool { return e.Why == "" && e.Change == "" }

// judgement is one session being judged.
type judgement struct {
	inv     *skills.Inventory
	policy  *policy.Policy
	threads map[string]*thread
	// top is the top-level thread, or else the earliest subagent's.
	top    *thread
	ended  time.Time
	events []*event
	// installed holds the copies that were there at the session's start, winner
	// first, with their versions of that time.
	installed []*skills.Copy
	contests  []*contest
	report    Report
}

// Judge returns the session's events under a policy, which must be the one
// that it was recorded under. It returns false for a session with no dated
// record of its own.
func (s *State) Judge(world *World) (Report, bool) {
	threads, source := s.threads()
	if !s.HasActions() {
		threads = s.Hooked.threadsOfDecisions()
	}
	j := judgement{inv: s.Inventory, threads: threads, top: threads[""]}
	var total tokenCount
	for _, id := range slices.Sorted(maps.Keys(threads)) {
		t := threads[id]
		if threads[""] == nil && (j.top == nil || t.Started.Before(j.top.Started)) {
			j.top = t
		}
		if t.Ended.After(j.ended) {
			j.ended = t.Ended
		}
		total.Input += t.Tokens.Total.Input
		total.Cached += t.Tokens.Total.Cached
		total.Output += t.Tokens.Total.Output
	}
	if j.top == nil || j.top.Started.IsZero() || j.inv == nil {
		return Report{}, false
	}
	j.policy = world.Policy(j.inv.Repo.Root)
	j.report = Report{Home: j.inv.Home, RepoRoot: j.inv.Repo.Root, Context: schema.Context{
		Agent: s.Agent, Session: s.ID, StartedAt: j.top.Started, Repo: j.inv.Repo.Name,
		Branch: j.top.Branch, Model: j.top.Model, Evidence: schema.EvidenceInferred,
	}}
	if s.InventoriedAt.Sub(j.top.Started).Abs() <= observedWithin && !j.top.Guessed || s.snapshotPrecedes(j.top.Started) {
		j.report.Evidence = schema.EvidenceObserved
	}
	j.report.Sessions = []schema.Session{{
		Row: schema.Row{ID: s.ID}, Cwd: cmp.Or(j.top.StartDir, j.inv.Cwd), EndedAt: j.ended, AgentVersion: j.top.Version, Source: source,
		InputTokens: total.Input, CachedTokens: total.Cached, OutputTokens: total.Output,
	}}
	if j.top.Listing != nil {
		j.report.Bare = j.top.Listing.Bare
	}
	j.gatherEvents()
	j.findInstalled()
	j.contests = findContests(j.policy, j.installed, j.usedCopies())
	j.addActivity()
	j.addShadows()
	j.addListing(&j.report.Sessions[0])
	j.addVerdicts()
	j.addDecisions(&s.Hooked)
	j.addChecks()
	return j.report, true
}

// gatherEvents merges the threads, and works out the copy behind each load.
func (j *judgement) gatherEvents() {
	loads := map[*event]*load{}
	for threadID, t := range j.threads {
		for id, touched := range t.Touches {
			j.events = append(j.events, &event{touch: *touched, id: threadID + "\x00" + id, subagent: threadID != "", rewound: slices.Contains(t.Rewound, callOf(id))})
		}
		for id, l := range t.Loads {
			if l.Status != agent.Pending {
				e := &event{touch: touch{moment: l.moment, Via: l.Via, Part: schema.PartInstructions}, id: threadID + "\x00" + id, subagent: threadID != "", loaded: true, calledAs: l.Name}
				e.rewound = slices.Contains(t.Rewound, id)
				j.events, loads[e] = append(j.events, e), l
			}
		}
	}
	slices.SortFunc(j.events, func(a, b *event) int { return cmp.Or(a.compare(b.moment), cmp.Compare(a.id, b.id)) })

	lastLoaded := map[string]skills.Copy{}
	j.events = slices.DeleteFunc(j.events, func(e *event) bool {
		if e.At.IsZero() {
			e.At = j.top.Started
		}
		l := loads[e]
		if l == nil {
			return false
		}
		known := j.identify(e, l, lastLoaded)
		switch l.Status {
		case agent.Failed:
			e.Why = schema.WhyError
		case agent.Denied:
			e.Why = schema.WhyDenied
		default:
			lastLoaded[l.Name] = e.Copy
		}
		// Where all copies are listed, a bare name that fits several loads none.
		ambiguous := j.inv.Clash == agent.AllListed && l.Copy == nil && !j.namesOne(l.Name)
		return l.IfInstalled && (!known || ambiguous)
	})
}

// namesOne reports whether exactly one loadable copy goes by key.
func (j *judgement) namesOne(key string) bool {
	return len(slices.DeleteFunc(slices.Clone(j.inv.WithKey(key)), func(c *skills.Copy) bool { return !c.Loadable() })) == 1
}

// identify sets the copy that answered a load, and reports whether any such
// skill is known. What the transcript says overrules predicted precedence.
func (j *judgement) identify(e *event, l *load, lastLoaded map[string]skills.Copy) bool {
	bare := bareName(l.Name)
	earlier, repeated := lastLoaded[l.Name]
	switch {
	case l.Copy != nil:
		e.Copy, e.stated = *l.Copy, true
		if e.Copy.Scope == schema.ScopeUnknown {
			e.Copy.Scope = cmp.Or(l.Scope, schema.ScopeUnknown)
		}
		e.Copy.Key = cmp.Or(e.Copy.Key, j.keyOfVanished(&e.Copy, l.Name))
		return true
	case l.Scope == schema.ScopeBundled:
		e.Copy, e.stated = skills.Copy{Name: bare, Key: l.Name, Scope: schema.ScopeBundled}, true
		return true
	case repeated:
		e.Copy = earlier
		return true
	}
	for _, id := range slices.Sorted(maps.Keys(j.threads)) {
		if i := slices.IndexFunc(j.threads[id].Delegated, func(c skills.Copy) bool { return c.Key == l.Name || c.Name == bare }); i >= 0 {
			e.Copy, e.stated = j.threads[id].Delegated[i], true
			return true
		}
	}
	for _, accept := range []func(*skills.Copy) bool{
		func(c *skills.Copy) bool { return l.Folderless && !c.HasFolder() && !c.AbsentUntil(j.ended) },
		func(c *skills.Copy) bool { return c.Scope == l.Scope },
		func(c *skills.Copy) bool { return !c.AbsentUntil(j.ended) },
		// Times can mislead, but a body that came from no folder didn't come from this one.
		func(c *skills.Copy) bool { return !l.Folderless || !c.HasFolder() },
	} {
		if c := j.inv.Answering(l.Name, accept); c != nil {
			e.Copy, e.stated = *c, l.Folderless && !c.HasFolder()
			e.Copy.Version = c.VersionAt(e.At)
			return true
		}
	}
	e.Copy = skills.Copy{Name: cmp.Or(bare, l.Name), Scope: cmp.Or(l.Scope, schema.ScopeUnknown)}
	return false
}

// keyOfVanished returns the name that the agent knew a loaded copy by, where
// the copy lay in one of its roots but is not in the inventory.
func (j *judgement) keyOfVanished(c *skills.Copy, calledAs string) string {
	if c.Dir == "" {
		return calledAs
	}
	for _, root := range j.inv.Roots {
		if paths.Parent(c.Dir) == root.Dir {
			if len(j.inv.WithKey(calledAs)) > 0 && j.inv.Answering(c.Name, func(*skills.Copy) bool { return true }) == nil {
				return calledAs
			}
			return root.Prefix + c.Name
		}
	}
	return ""
}

func (j *judgement) usedCopies() (copies []*skills.Copy) {
	for _, e := range j.events {
		if e.isUse() && !slices.ContainsFunc(copies, e.Copy.Is) {
			copies = append(copies, &e.Copy)
		}
	}
	return copies
}

func (j *judgement) wasUsed(c *skills.Copy) bool {
	return slices.ContainsFunc(j.events, func(e *event) bool { return e.isUse() && e.Copy.Is(c) })
}

// findInstalled trusts the transcript over the disk: a copy that was loaded was
// there, whatever has become of it.
func (j *judgement) findInstalled() {
	for _, c := range j.inv.Copies {
		if c.AbsentUntil(j.ended) && !j.wasUsed(&c) {
			continue
		}
		c.Version = c.VersionAt(j.top.Started)
		j.installed = append(j.installed, &c)
	}
	for _, e := range j.events {
		if !e.stated || !e.isUse() || e.Copy.Key == "" || slices.ContainsFunc(j.installed, e.Copy.Is) {
			continue
		}
		if !slices.ContainsFunc(j.events, func(w *event) bool { return w.Change != "" && w.Copy.Is(&e.Copy) && w.compare(e.moment) < 0 }) {
			j.installed = append(j.installed, &e.Copy)
		}
	}
}

func rowOf(key string) schema.Row {
	sum := sha256.Sum256([]byte(key))
	return schema.Row{ID: hex.EncodeToString(sum[:8])}
}

// addActivity adds the uses, failures and writes.
func (j *judgement) addActivity() {
	exists := map[string]bool{}
	for i, e := range j.events {
		row, c := rowOf(e.id), &e.Copy
		switch {
		case e.Why != "":
			failure := schema.Failure{Row: row, At: e.At, Skill: c.Name, Via: e.Via, Part: e.Part, Why: e.Why, Subagent: e.subagent}
			if c.Real != "" {
				failure.Dir, failure.File, failure.FileVersion = c.Dir, e.File, e.FileVersion
			}
			j.report.Failures = append(j.report.Failures, failure)
		case e.Change != "":
			change := e.Change
			if change == schema.ChangeCreated && exists[c.Dir] {
				change = schema.ChangeEdited
			}
			exists[c.Dir] = change == schema.ChangeCreated || exists[c.Dir] && change != schema.ChangeDeleted
			j.report.Writes = append(j.report.Writes, schema.Write{Row: row, At: e.At, Skill: c.Name, Dir: c.Dir, Scope: c.Scope, Change: change, Subagent: e.subagent})
		default:
			exists[c.Dir] = true
			j.report.Uses = append(j.report.Uses, schema.Use{
				Row: row, At: e.At, Skill: c.Name, Dir: c.Dir, Scope: c.Scope, Version: c.Version, Via: e.Via, Part: e.Part,
				Subagent: e.subagent, Rewound: e.rewound, Target: c.Target(),
				Tokens: e.tokens(), File: e.File, FileVersion: e.FileVersion, Changed: j.changedBefore(i), ForEdit: j.readForEdit(i),
				OtherRelease: slices.ContainsFunc(j.installed, func(other *skills.Copy) bool { return isOtherRelease(c, other) && !c.Is(other) }),
			})
		}
	}
}
