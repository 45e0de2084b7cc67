package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/lineage"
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
	Warn func(cause string, kind Trouble)

	// Begun counts the records that the parser has understood.
	Begun int
	// Trails holds the marks of those records, in file order.
	Trails []*lineage.Trail

	state    *State
	threadID string
	thread   *thread
	// policy is nil until the next record looks it up.
	policy *policy.Policy
	// rawCwd is the latest folder as it was written, which spares resolving it again.
	rawCwd string
	// reply is the latest, if findNamed hasn't seen it yet.
	reply heldReply
	// version is the latest that a record named, whether or not that record counts.
	version string
	// trail and markedAt are the current record's, if it has a mark.
	trail    *lineage.Trail
	markedAt time.Time
	// trailsByThread finds those of Trails by session and thread.
	trailsByThread map[[2]string]*lineage.Trail
	// standoutsByThread holds only while the session is held.
	standoutsByThread map[*thread]*standouts
}

// Trouble is a kind of warning about a transcript.
type Trouble uint8

const (
	// UnreadableRecord is a record that is needed but can't be understood.
	UnreadableRecord Trouble = iota
	// UnattributedCall seems to concern a skill, but nothing tells which or how.
	UnattributedCall
)

var _ agent.Sink = (*Recorder)(nil)

// Close lets other recorders have the current session.
func (r *Recorder) Close() {
	if r.state != nil {
		r.findNamed()
		r.thread.dropWaitingRoom()
		r.state.Transcript[""].dropListRoom()
		r.state.mu.Unlock()
	}
	r.state = nil
	r.thread = nil
	clear(r.standoutsByThread)
}

// AgentVersion returns the version that wrote the current record, if known.
func (r *Recorder) AgentVersion() string {
	if r.thread == nil {
		return r.version
	}
	return r.thread.Version
}

// Begin implements agent.Sink. After a record with no session, or one that
// counts elsewhere, actions are dropped.
func (r *Recorder) Begin(record agent.Record) {
	r.Begun++
	r.version = cmp.Or(record.Version, r.version)

	// Move to the record's session and thread.
	if r.state == nil || r.state.ID != record.Session || r.state.Agent != r.Agent.Name {
		r.Close()
		if record.Session == "" {
			return
		}
		r.enterSession(record.Session)
	}
	if !r.admits(&record) {
		r.leaveThread()
		return
	}
	if r.thread == nil || r.threadID != record.Thread {
		r.enterThread(record.Thread)
	}
	r.thread.Relayed = record.Relayed

	// Take in when and where it was written.
	t := r.thread
	r.date(&record)
	if record.Cwd != "" && record.Cwd != r.rawCwd {
		r.rawCwd = record.Cwd
		t.Cwd = cmp.Or(paths.Resolve(t.Cwd, record.Cwd), t.Cwd)
		t.StartDir = cmp.Or(t.StartDir, t.Cwd)
	}
	t.Branch = cmp.Or(t.Branch, record.Branch)
	if t.Remote == "" && record.Remote != "" {
		t.Remote = skills.RemoteName(record.Remote)
	}
	t.Version = cmp.Or(record.Version, t.Version)
	t.Model = cmp.Or(t.Model, record.Model)

	// Have the skills and the policy of that place ready for the record's actions.
	if r.needsInventory() {
		r.takeInventory(t.StartDir, nil)
	}
	if r.policy == nil {
		r.policy = r.state.policyIn(r.World)
		if t.Matches.Policy != r.policy.Fingerprint || t.Matches.ReadingVersion != ReadingVersion {
			r.forgetMatches()
			r.forgetAsks()
		}
	}
}

// date moves the thread to a record's time, if that is believable. A hook log, or a
// transcript that names its turns, may have no times at all, and then starts when Undated says.
// Each later turn is put a millisecond on, so that they can be told apart.
func (r *Recorder) date(record *agent.Record) {
	t := r.thread
	const year1971, year2148 = 31536000, 5617123200
	if second := record.Time.Unix(); second >= year1971 && second < year2148 {
		at := record.Time.Round(0) // as it will be stored
		if at.Nanosecond()%int(time.Millisecond) != 0 {
			at = at.Truncate(time.Millisecond)
		}
		t.advance(at)
		return
	}
	top := r.state.HookLog[""]
	if !r.FromHookLog {
		if record.Turn == "" {
			return
		}
		top = r.state.Transcript[""]
	}
	if top != nil && top != t && len(top.Turns) > 0 {
		t.advance(top.Now) // a subagent works within its parent's turn
		return
	}
	if t.Started.IsZero() {
		at, exact := r.Undated(r.state)
		t.advance(at)
		t.Guessed = !exact
	}
	if record.Turn != "" && r.threadID == "" {
		if !slices.Contains(t.Turns, record.Turn) {
			t.Turns = append(t.Turns, record.Turn)
		}
		t.advance(t.Started.Add(time.Duration(slices.Index(t.Turns, record.Turn)) * time.Millisecond))
	}
}

// needsInventory reports whether the session has none, or one of the wrong folder.
func (r *Recorder) needsInventory() bool {
	inv := r.state.Inventory
	if inv == nil {
		return true
	}
	if start := r.thread.StartDir; start == "" || start == inv.Cwd {
		return false
	}
	return inv.Cwd == "" || r.leadsSession()
}

// enterSession holds a session until Close.
func (r *Recorder) enterSession(id string) {
	r.state = r.Open(r.Agent.Name, id)
	r.state.mu.Lock()
}

// advance moves the thread to the time of its current record.
func (t *thread) advance(now time.Time) {
	t.Now = now
	if t.Started.IsZero() {
		t.Started = now
	}
	if now.After(t.Ended) {
		t.Ended = now
	}
}

// enterThread makes a thread of the current session the current one, and starts it if it is new.
func (r *Recorder) enterThread(id string) {
	r.findNamed()
	r.thread.dropWaitingRoom()
	threads := &r.state.Transcript
	if r.FromHookLog {
		threads = &r.state.HookLog
	}
	if (*threads)[id] == nil {
		put(threads, id, new(thread))
	}
	r.threadID = id
	r.thread = (*threads)[id]
	r.policy = nil
	r.rawCwd = ""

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
	r.disown()
	if r.thread != nil {
		*r.thread = thread{}
		r.reply.drop()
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
	inv := r.state.Inventory
	added := slices.Clone(inv.Added)
	for _, dir := range dirs {
		dir = r.resolve(dir)
		if dir != "" && !slices.Contains(added, dir) {
			added = append(added, dir)
		}
	}
	if len(added) > len(inv.Added) {
		inForce := r.policy // the repository is the same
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

// Unreadable implements agent.Sink.
func (r *Recorder) Unreadable(cause string) { r.Warn(cause, UnreadableRecord) }

// Unattributed implements agent.Sink.
func (r *Recorder) Unattributed(cause string) { r.Warn(cause, UnattributedCall) }
