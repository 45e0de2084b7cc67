package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Recorder folds the actions of one file into the sessions that they belong
// to. Several recorders may work at once, also on one session. Each must be
// closed.
type Recorder struct {
	World *World
	Agent *agent.Agent
	// Open returns a session's state, new or as it was left.
	Open func(agentName, id string) *State
	// FromHookLog is set where the actions come from hook payloads.
	FromHookLog bool
	// Undated gives the time of a session whose records have none, and whether
	// it is the time that they were written, give or take a moment.
	Undated func(*State) (at time.Time, exact bool)
	// Warn receives the cause of each record that can't be understood, and of
	// each skill call that can't be attributed.
	Warn func(cause string, unattributed bool)

	// Analyses, if set, spares following the same command again.
	Analyses *Analyses

	// Begun counts the records that the parser has understood.
	Begun int

	state    *State
	threadID string
	thread   *thread
	policy   *policy.Policy
	rawCwd   string
	// reply is the latest, if findNamed hasn't seen it yet.
	reply string
}

var _ agent.Sink = (*Recorder)(nil)

// Close lets other recorders have the current session.
func (r *Recorder) Close() {
	if r.state != nil {
		r.findNamed()
		if r.thread != nil && len(r.thread.Waiting) == 0 {
			r.thread.Waiting = nil // an emptied map keeps its room
		}
		r.state.mu.Unlock()
	}
	r.state, r.thread = nil, nil
}

// AgentVersion returns the version that wrote the current record, if known.
func (r *Recorder) AgentVersion() string {
	if r.thread == nil {
		return ""
	}
	return r.thread.Version
}

// Begin implements agent.Sink. After a record with no session, actions are
// dropped.
func (r *Recorder) Begin(record agent.Record) {
	r.Begun++
	if r.state == nil || r.state.ID != record.Session || r.state.Agent != r.Agent.Name {
		if r.Close(); record.Session == "" {
			return
		}
		r.state = r.Open(r.Agent.Name, record.Session)
		r.state.mu.Lock()
	}
	if r.thread == nil || r.threadID != record.Thread {
		r.enterThread(record.Thread)
	}
	t := r.thread
	if year := record.Time.Year(); year > 1970 && year < 2148 {
		t.advance(record.Time.Truncate(time.Millisecond))
	} else if r.FromHookLog && t.Started.IsZero() {
		at, exact := r.Undated(r.state)
		t.advance(at)
		t.Guessed = !exact
	}
	if record.Cwd != "" && record.Cwd != r.rawCwd {
		r.rawCwd = record.Cwd
		t.Cwd = cmp.Or(paths.Resolve(t.Cwd, record.Cwd), t.Cwd)
		t.StartDir = cmp.Or(t.StartDir, t.Cwd)
	}
	t.Branch = cmp.Or(t.Branch, record.Branch)
	t.Version = cmp.Or(record.Version, t.Version)
	t.Model = cmp.Or(t.Model, record.Model)

	if inv := r.state.Inventory; inv == nil || inv.Cwd != t.StartDir && t.StartDir != "" && (inv.Cwd == "" || r.leadsSession()) {
		r.takeInventory(t.StartDir, nil)
	}
	if r.policy == nil {
		r.policy = r.World.Policy(r.state.Inventory.Repo.Root)
		if t.Matches.Policy != r.policy.Fingerprint {
			t.Matches = matches{Policy: r.policy.Fingerprint}
		}
	}
}

func (t *thread) advance(now time.Time) {
	t.Now = now
	if t.Started.IsZero() {
		t.Started = now
	}
	if now.After(t.Ended) {
		t.Ended = now
	}
}

func (r *Recorder) enterThread(id string) {
	r.findNamed()
	threads := &r.state.Transcript
	if r.FromHookLog {
		threads = &r.state.HookLog
	}
	if (*threads)[id] == nil {
		put(threads, id, new(thread))
	}
	r.threadID, r.thread, r.policy, r.rawCwd = id, (*threads)[id], nil, ""
	// A subagent whose records name no folder works in its parent's.
	if top := (*threads)[""]; top != nil && r.thread.Cwd == "" {
		r.thread.Cwd = top.StartDir
	}
}

// leadsSession reports whether the current thread's start folder is the session's.
func (r *Recorder) leadsSession() bool {
	threads, _ := r.state.threads()
	return threads[""] == r.thread
}

func (r *Recorder) takeInventory(cwd string, added []string) {
	r.findNamed()
	r.state.Inventory = r.World.Skills.Inventory(r.Agent, cwd, added)
	r.state.InventoriedAt = r.World.Now().UTC()
	r.policy = nil
}

// Forget implements agent.Sink.
func (r *Recorder) Forget() {
	if r.thread != nil {
		*r.thread, r.reply = thread{}, ""
		r.enterThread(r.threadID)
		r.Close()
	}
}

// AddDirs implements agent.Sink. Folders that are added once the model has
// answered were not there at the session's start, and stay out of its inventory.
func (r *Recorder) AddDirs(dirs []string) {
	if r.thread == nil || !r.leadsSession() || r.thread.Model != "" {
		return
	}
	inv, inForce := r.state.Inventory, r.policy
	added := slices.Clone(inv.Added)
	for _, dir := range dirs {
		if dir = r.resolve(dir); dir != "" && !slices.Contains(added, dir) {
			added = append(added, dir)
		}
	}
	if len(added) > len(inv.Added) {
		r.takeInventory(inv.Cwd, added)
		r.policy = inForce
	}
}

func (r *Recorder) resolve(path string) string {
	return paths.ResolveHome(r.thread.Cwd, r.state.Inventory.Home, path)
}

// Usage implements agent.Sink.
func (r *Recorder) Usage(usage agent.Usage) {
	if r.thread != nil {
		r.thread.Tokens.add(usage)
	}
}

// Rewound implements agent.Sink.
func (r *Recorder) Rewound(callID string) {
	t := r.thread
	if t == nil || slices.Contains(t.Rewound, callID) {
		return
	}
	isUse := t.Loads[callID] != nil
	for id := range t.Touches {
		isUse = isUse || callOf(id) == callID
	}
	if isUse {
		t.Rewound = append(t.Rewound, callID)
	}
}

// Unreadable implements agent.Sink.
func (r *Recorder) Unreadable(cause string) { r.Warn(cause, false) }

// Unattributed implements agent.Sink.
func (r *Recorder) Unattributed(cause string) { r.Warn(cause, true) }

// Listing implements agent.Sink. The first full list counts, with its additions.
func (r *Recorder) Listing(list agent.Listing) {
	if r.thread == nil {
		return
	}
	described := make(map[string]bool, len(list.Skills))
	for _, skill := range list.Skills {
		described[skill.Name] = skill.Described
		if dir := r.resolve(skill.Dir); dir != "" {
			r.noteSkillDir(dir)
		}
	}
	t := r.thread
	if t.Listing == nil && !list.Addition {
		t.Listing = new(listing)
		for _, c := range r.state.Inventory.Copies {
			t.Listing.Unlisted = append(t.Listing.Unlisted, c.Key)
		}
	} else if t.Listing == nil || !list.Addition {
		return
	}
	t.Listing.Unlisted = slices.DeleteFunc(t.Listing.Unlisted, func(key string) bool {
		whole, listed := described[key]
		if listed && !whole {
			t.Listing.Bare = append(t.Listing.Bare, key)
		}
		return listed
	})
	t.Listing.Unlisted = append([]string(nil), t.Listing.Unlisted...) // usually few are left
}

// noteSkillDir remembers a skill's folder if nothing else would tell that it is one.
func (r *Recorder) noteSkillDir(dir string) {
	if r.state.Inventory.At(dir) != nil || paths.Parent(dir) == "" {
		return
	}
	if hit, ok := r.locate(dir + "/" + skills.InstructionsFile); !ok || hit.Rel != skills.InstructionsFile {
		r.state.SkillDirs = append(r.state.SkillDirs, dir)
	}
}

func (r *Recorder) locate(file string) (skills.Hit, bool) {
	return r.World.Skills.Locate(r.state.Inventory, r.state.SkillDirs, file)
}

// SkillDir implements agent.Sink.
func (r *Recorder) SkillDir(dir string) {
	if r.thread == nil {
		return
	}
	if c := r.namedCopy(dir); c != nil && !slices.ContainsFunc(r.thread.Delegated, func(d skills.Copy) bool { return d.Is(c) }) {
		r.thread.Delegated = append(r.thread.Delegated, *c)
	}
}

func (r *Recorder) namedCopy(dir string) *skills.Copy {
	if dir = r.resolve(dir); dir == "" {
		return nil
	}
	r.noteSkillDir(dir)
	c := r.asOf(r.World.Skills.Named(r.state.Inventory, dir), r.thread.Now)
	return &c
}

// asOf gives a copy the version that it had at t: today's if the folder hasn't
// changed since, else the one in the session's inventory if that was already in
// place and the session hadn't written to it, else none.
func (r *Recorder) asOf(c skills.Copy, t time.Time) skills.Copy {
	if c.Version = c.VersionAt(t); c.Version != "" {
		return c
	}
	for _, earlier := range r.thread.Touches {
		if earlier.Change != "" && earlier.Copy.Is(&c) {
			return c
		}
	}
	if seen := r.state.Inventory.At(c.Dir); seen != nil && seen.VersionAt(t) != "" {
		c.Version, c.Cost = seen.Version, seen.Cost
	}
	return c
}

// Load implements agent.Sink.
func (r *Recorder) Load(action agent.Load) {
	if r.thread == nil {
		return
	}
	r.findNamed()
	l := r.thread.Loads[action.ID]
	if l == nil {
		if action.Via == "" {
			return
		}
		if action.ID == "" || action.Name == "" && action.Dir == "" {
			r.Unattributed("a skill was loaded, but the record doesn't say which or by what call")
			return
		}
		l = &load{moment: r.thread.moment(), Via: action.Via, IfInstalled: action.IfInstalled}
		put(&r.thread.Loads, action.ID, l)
	}
	l.Name, l.Scope = cmp.Or(l.Name, action.Name), cmp.Or(l.Scope, action.Scope)
	l.Status = cmp.Or(l.Status, action.Status)
	l.IfInstalled = l.IfInstalled && action.IfInstalled
	if !l.IfInstalled {
		r.thread.step(false)
	}
	l.Folderless = l.Folderless || action.Folderless
	if l.Copy == nil {
		l.Copy = r.namedCopy(action.Dir)
	}
}
