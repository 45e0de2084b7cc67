// Package session is the only place that judges. It folds a transcript's
// actions into a small State, and turns a State into events.
//
// Folding is idempotent: reading any part of a transcript again changes
// nothing. That one property absorbs replayed history, moved and rewritten
// files, and restarts. The package does no I/O of its own; it asks its World.
//
// It has four ways in:
//   - A [Recorder] folds actions into a [State]. Start at recorder.go.
//   - [State.Judge] turns a State into a [Report]. Start at judge.go.
//   - [Assess] judges an inventory with no transcript, for doctor, explain and the library.
//   - A [Lookout] judges an action before it happens, for the guard.
//
// The last three share their rules: loads.go says which copy a name loads,
// shadows.go which copy wins, listing.go what the model is told of, and
// contests.go which copies compete. A [Menu] says what a prompt asks for.
package session

import (
	"cmp"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/lineage"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Resolver knows the skills on a disk. A *skills.Finder is one.
type Resolver interface {
	// Inventory returns what an agent finds from cwd and the added folders.
	Inventory(a *agent.Agent, cwd string, added []string) *skills.Inventory
	// Locate returns the skill that file lies in.
	Locate(inv *skills.Inventory, named []string, file string) (skills.Hit, bool)
	// Named returns the copy in a folder that a transcript calls a skill.
	Named(inv *skills.Inventory, dir string) skills.Copy
	// Profile returns what a copy says of its job, or nil where it has gone.
	Profile(c *skills.Copy) *intent.Profile
	// Quoted returns the copies whose bodies a text holds.
	Quoted(inv *skills.Inventory, text string) []*skills.Copy
	// Opening returns the copy whose body a text starts with, or nil, and the rest of the text.
	Opening(inv *skills.Inventory, text string) (*skills.Copy, string)
	// RootWords and MayBeInRoot rule out most texts and paths without a look at the disk.
	RootWords() []string
	MayBeInRoot(file string) bool
}

// World is everything outside the transcript that a judgement depends on.
type World struct {
	Skills Resolver
	// Agents holds those whose sessions may be judged.
	Agents []*agent.Agent
	// Disk expands a shell command's globs.
	Disk shell.FS
	// Policy gives the policy in force in a repository.
	Policy func(repoRoot string) *policy.Policy
	// Archive, if set, lets sessions keep the policy files that leave the disk.
	Archive Archive
	Now     func() time.Time
	// Overhear, if set, is given each typed prompt. It may be called from several goroutines at once.
	Overhear func(Overheard)

	menus menus
}

// ReadingVersion must rise with any release that finds more, or something else,
// in the same transcript: a change to a parser, to the matcher or to folding.
// A collector then reads each transcript once more. That replaces what was
// matched in texts, and adds the loads and touches that were missed.
const ReadingVersion = 1

// State is all that is remembered of one session. It is stored as JSON, and
// holds paths, but no prompt, reply, command or file content.
type State struct {
	Agent string `json:"agent"`
	ID    string `json:"id"`
	// Inventory is shared by many sessions, so whoever stores a State stores it apart.
	Inventory     *skills.Inventory `json:"-"`
	InventoriedAt time.Time         `json:"inventoried_at"`
	// Transcript holds the threads read from transcripts, by subagent id, with
	// "" for the top level. HookLog holds those read from hook logs, which count
	// only as long as there is no transcript.
	Transcript map[string]*thread `json:"transcript,omitempty"`
	HookLog    map[string]*thread `json:"hook_log,omitempty"`
	// SkillDirs holds the folders that only the transcript calls skills.
	SkillDirs []string `json:"skill_dirs,omitempty"`
	Hooked    hooked   `json:"hooked,omitzero"`
	JudgedBy  judgedBy `json:"judged_by,omitzero"`
	// Copied holds, by thread, the records of the transcript that count elsewhere.
	Copied map[string]lineage.Spans `json:"copied,omitempty"`

	// emptied holds threads as they were, between SetCopied and KeepObserved.
	emptied map[string]*thread
	mu      sync.Mutex
}

// AwaitsParent reports whether only subagents of the session have been read.
func (s *State) AwaitsParent() bool {
	threads, _ := s.threads()
	return threads[""] == nil
}

// threads returns the threads that count, and where they were read from.
func (s *State) threads() (map[string]*thread, schema.Source) {
	if len(s.Transcript) > 0 && (s.Transcript[""] != nil || s.HookLog[""] == nil) {
		return s.Transcript, schema.SourceTranscript
	}
	return s.HookLog, schema.SourceHookLog
}

// thread is the top level of a session, or one subagent.
type thread struct {
	Started time.Time `json:"started,omitzero"`
	// Ended is the latest time seen, and Now the current record's.
	Ended time.Time `json:"ended,omitzero"`
	Now   time.Time `json:"now,omitzero"`
	// Guessed is set where no record had a time, and Started is only the time of
	// a file that was written some time before.
	Guessed  bool   `json:"guessed,omitempty"`
	Sequence int    `json:"sequence"`
	StartDir string `json:"start_dir,omitempty"`
	Cwd      string `json:"cwd,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Version  string `json:"version,omitempty"`
	Model    string `json:"model,omitempty"`
	// Remote is the name of the recorded remote, never its URL, which may hold a password.
	Remote string `json:"remote,omitempty"`
	// Relayed is set for a subagent that is known only from its parent's file.
	Relayed bool `json:"relayed,omitempty"`

	// Turns holds the ids of the turns so far, where records have no times.
	Turns []string `json:"turns,omitempty"`

	// Loads and Touches are keyed by the id of the row that they become.
	Loads   map[string]*load  `json:"loads,omitempty"`
	Touches map[string]*touch `json:"touches,omitempty"`
	// Waiting holds the calls whose result hasn't come, by call id.
	Waiting map[string][]call `json:"waiting,omitempty"`
	Misfits map[string]misfit `json:"misfits,omitempty"`
	// Delegated holds the skills that a subagent was started with.
	Delegated []skills.Copy `json:"delegated,omitempty"`
	// Rewound holds the ids of the calls that were taken back.
	Rewound   []string `json:"rewound,omitempty"`
	FirstEdit *moment  `json:"first_edit,omitempty"`
	Tokens    tokens   `json:"tokens"`
	Listing   *listing `json:"listing,omitempty"`
	Matches   matches  `json:"matches"`
	// FirstPrompt, Asks and Compactions are kept for the top level only.
	FirstPrompt time.Time    `json:"first_prompt,omitzero"`
	Asks        askList      `json:"asks,omitempty"`
	Compactions []compaction `json:"compactions,omitempty"`
}

// matches is what the policy's patterns found in texts that can't be kept.
// Under another policy it is void, and the transcript must be read again. Under
// another ReadingVersion it holds until the transcript is.
type matches struct {
	Policy         string `json:"policy,omitempty"`
	ReadingVersion int    `json:"reading_version,omitempty"`
	// Asked holds the lower-case names of the contests that a prompt asked for.
	Asked []string `json:"asked,omitempty"`
	// Named holds the contests' members that the latest reply named.
	Named   []string  `json:"named,omitempty"`
	ReplyAt time.Time `json:"reply_at,omitzero"`
	Conduct conduct   `json:"conduct,omitzero"`
}

// listing says which installed skills the model was not fully told about.
type listing struct {
	Bare     []string `json:"bare,omitempty"`
	Unlisted []string `json:"unlisted,omitempty"`
	// Chosen holds the folders that it gave for the names that several copies have.
	Chosen []string `json:"chosen,omitempty"`
}

// moment places an action. Timestamps are not in file order, so within a
// thread file order decides, and only between threads does time.
type moment struct {
	At     time.Time `json:"at"`
	Latest time.Time `json:"latest"`
	// Thread breaks ties between threads. Sequence can't, since it runs on when a
	// file is read again, and so differs between a collector and a scan.
	Thread   string `json:"thread,omitempty"`
	Sequence int    `json:"sequence"`
}

// moment returns the place of the next action of the thread with this id.
func (t *thread) moment(id string) moment {
	t.Sequence++
	return moment{At: t.Now, Latest: t.Ended, Thread: id, Sequence: t.Sequence}
}

func (m moment) compare(other moment) int {
	return cmp.Or(m.Latest.Compare(other.Latest), cmp.Compare(m.Thread, other.Thread), cmp.Compare(m.Sequence, other.Sequence))
}

// load is the agent loading a skill by name.
type load struct {
	moment
	Name   string       `json:"name,omitempty"`
	Via    schema.Via   `json:"via"`
	Status agent.Status `json:"status"`
	// Copy is set where the transcript says which copy it was.
	Copy        *skills.Copy `json:"copy,omitempty"`
	Scope       schema.Scope `json:"scope,omitempty"`
	Folderless  bool         `json:"folderless,omitempty"`
	IfInstalled bool         `json:"if_installed,omitempty"`
	// Injected is set where a hook read the copy, whichever one the agent prefers.
	Injected bool `json:"injected,omitempty"`
	// BeforePrompt is as in agent.Load, and Prompted is then that prompt's time.
	BeforePrompt bool      `json:"before_prompt,omitempty"`
	Prompted     time.Time `json:"prompted,omitzero"`
}

// touch is a tool call reading, running or writing files of one skill.
type touch struct {
	moment
	// Copy has the version of that moment.
	Copy skills.Copy `json:"copy"`
	Via  schema.Via  `json:"via,omitempty"`
	Part schema.Part `json:"part,omitempty"`
	// Why is set for a failure, and Change for a write.
	Why    schema.Why    `json:"why,omitempty"`
	Change schema.Change `json:"change,omitempty"`
	// Incidental is set for a hit in a search that was not aimed at the skill.
	Incidental bool `json:"incidental,omitempty"`
	// Read holds the size of each resource that was read, by its path in the skill.
	Read map[string]int64 `json:"read,omitempty"`
	// File is the first script that was run.
	File        string `json:"file,omitempty"`
	FileVersion string `json:"file_version,omitempty"`
}

// call is a tool call that waits for its result.
type call struct {
	moment
	Op agent.Op `json:"op"`
	// Accesses holds those that may concern a skill.
	Accesses []shell.Access `json:"accesses,omitempty"`
	// Edits is set where it would change any file of the repository.
	Edits bool `json:"edits,omitempty"`
	// Found is as in agent.Call, and Aimed holds the skills that the call singles out.
	Found bool     `json:"found,omitempty"`
	Aimed []string `json:"aimed,omitempty"`
}

// put sets a key, and makes the map first if there is none.
func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// HasActions reports whether anything but the hook's own log tells of the session.
func (s *State) HasActions() bool { return len(s.Transcript)+len(s.HookLog) > 0 }

// CloneUnread returns a second state to fold the same files into. It is only for
// a state with no actions, and no more of the hook's own log may follow.
func (s *State) CloneUnread() *State {
	return &State{Agent: s.Agent, ID: s.ID, Inventory: s.Inventory, InventoriedAt: s.InventoriedAt, Hooked: s.Hooked}
}
