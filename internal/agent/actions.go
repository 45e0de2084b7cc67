package agent

import (
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

// Sink receives a transcript's actions, in file order.
//
// Everything is idempotent by id, so a parser needn't remember what it gave. It
// must leave out the history that its file marks as copied, by a fork or into a
// subagent. Unmarked copies are found by Record.ID. Paths are passed as they
// were written.
type Sink interface {
	// Begin says whose the following actions are. It must come first, and again
	// for each record.
	Begin(Record)
	// Forget discards what the current thread has given so far, for a parser
	// that only now learns that it was copied history.
	Forget()
	// AddDirs names folders that the user added to the session.
	AddDirs(dirs []string)
	// Prompt is what a person typed, a typed command included. It is never a
	// summary or an injected body. In a subagent it is ignored.
	Prompt(text string)
	// Expanded is Prompt for an agent that records a typed skill as its bare
	// body, followed by what else was typed. The id is the record's.
	Expanded(id, text string)
	// Injected is text that a hook put before the model. Any skill in it is in
	// use. The id is the record's.
	Injected(id, text string)
	// Reply is the model's text for the user.
	Reply(text Text)
	// ReplyString is Reply for a JSON string, most of which then need no decoding.
	ReplyString(text jsonl.Value)
	// Usage counts one model request. Given again at once, it replaces the
	// earlier count; given again later, it is ignored.
	Usage(Usage)
	// Listing is the skills that were offered to the model.
	Listing(Listing)
	// Call is a tool call that may touch files. It counts once its Result is in.
	Call(Call)
	// Result ends the Call or the pending Load with the same id, if there is one.
	Result(Result)
	// Load adds a skill load, or fills in the one with the same id.
	Load(Load)
	// Compacted says that the thread's history was replaced by a summary, so
	// the skills that it loaded are no longer before the model.
	Compacted()
	// Restored names a skill that the agent put back after the latest
	// compaction. That is no new use.
	Restored(name string)
	// Rewound marks a call that the user took back. It did run, so it still counts.
	Rewound(callID string)
	// SkillDir says that a folder is a skill, without its being a use.
	SkillDir(dir string)
	// Unreadable reports a record that the parser needs but can't understand.
	// The cause must not quote the record.
	Unreadable(cause string)
	// Unattributed reports a call that seems to concern a skill, where the
	// parser can't tell which or how.
	Unattributed(cause string)
	// Misfit is a call that the parser can't follow. Models do make malformed
	// calls, which the agent refuses, so it is reported only if its Result is a success.
	Misfit(Misfit)
}

// Misfit is a call that lacks an argument, or is of an unknown tool.
type Misfit struct {
	// ID is the call's. With none, no result can clear it.
	ID string
	// Cause must not quote the call.
	Cause string
	// OfSkill is set where it would be Unattributed, and not Unreadable.
	OfSkill bool
}

// Text gives a text that is costly to decode and seldom needed. It is called,
// if at all, before the Sink's method returns. Nil is the empty text.
type Text func() string

// String decodes the text.
func (t Text) String() string {
	if t == nil {
		return ""
	}
	return t()
}

// Record says where and when actions happened. Only Session is required: an
// empty field keeps its last value in that thread.
type Record struct {
	// Session is the top-level session's id, in a subagent too.
	Session string
	// Thread is a subagent's own id, and empty at the top level.
	Thread string
	Time   time.Time
	// Turn is the id of the prompt that is being answered. It keeps turns apart
	// in a hook log or a transcript that has no times.
	Turn string
	// Cwd is where relative paths start. A thread's first is its start folder.
	Cwd    string
	Branch string
	// Remote is the URL of the start folder's repository, where the agent records it.
	Remote string
	// Version is the agent's.
	Version string
	Model   string

	// The fields below tell of this record alone.

	// ID is the agent's own id for the record, where a copy in another file has
	// the same id and time. The record then counts in only one of them. It is
	// never decoded, and is good only until Begin returns.
	ID jsonl.Value
	// Forked is when the session was made from another, where the record shows it.
	Forked time.Time
	// Relayed is set for a subagent's record in its parent's file. It counts only
	// as long as the subagent's own file has not been read.
	Relayed bool
}

// Usage is the tokens of one model request.
type Usage struct {
	ID string
	// Input includes Cached.
	Input, Cached, Output int64
}

// Listing is a list of skills as the model got it.
type Listing struct {
	Skills []Listed
	// Addition is set where it extends an earlier list.
	Addition bool
}

// Listed is one entry of a Listing.
type Listed struct {
	// Name is the one that the agent knows the skill by.
	Name string
	// Dir is its folder, if the list tells.
	Dir       string
	Described bool
}

// Op is what a tool does.
type Op uint8

// The operations. Tools that give names only, such as a glob, have none.
const (
	// Read shows the files in Paths to the model.
	Read Op = iota + 1
	// Search shows matching lines from the files or folders in Paths. With no
	// Paths it searches the working folder.
	Search
	// Write creates or replaces the files in Paths.
	Write
	// Edit changes the existing files in Paths.
	Edit
	// Delete removes the files in Paths.
	Delete
	// Bash runs Command in a POSIX shell.
	Bash
	// PowerShell runs Command in PowerShell.
	PowerShell
	// Cmd runs Command in cmd.exe.
	Cmd
)

// Call is a tool call. Several calls may share an id, as the commands of one
// script or the files of one patch do. They then share their Result, and count
// as one tool call.
type Call struct {
	// ID is the agent's own id for the call. It must be the same on a reread.
	ID      string
	Op      Op
	Paths   []string
	Command string
	// Dir is the call's own working folder, if it has one. It may be relative
	// to the record's.
	Dir string
	// Found is set for a Read whose Paths are the files that a search of Dir
	// showed lines of, where the agent lists those itself.
	Found bool
	// Partial is set where more commands may run than Command holds.
	Partial bool
}

// Status is how a call or a load ended.
type Status uint8

// The statuses.
const (
	// Pending waits for a Result.
	Pending Status = iota
	// Done is success.
	Done
	// Failed is an error, and for a shell command an exit status other than 0.
	Failed
	// Denied is a refusal by a hook, a rule or a person. Nothing ran.
	Denied
	// Unseen is a shell command that ran, but whose output the model never got.
	// Its scripts and writes count, and its reads don't.
	Unseen
	// Unstarted is a shell command that ended in an error before any of it ran.
	Unstarted
	// Skipped withdraws a Call that never ran, or that counts under another id.
	Skipped
)

// Result is the end of a call.
type Result struct {
	ID     string
	Status Status
	// Output is needed for searches and shell commands. It is the tool's own
	// output, without the agent's wrapping. A search's lines that name their
	// file start with its path and a colon, relative to the working folder.
	Output Text
	// Source, if set, is the JSON value that all of Output comes from. It lets
	// most outputs be ruled out without being decoded.
	Source jsonl.Value
}

// MayHold is false only if the output holds none of the words.
func (r Result) MayHold(words []string) bool {
	if r.Source.Exists() {
		return r.Source.MayHold(words)
	}
	output := r.Output.String()
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(output, word) })
}

// Load is the agent putting a skill's instructions before the model.
type Load struct {
	// ID is the tool call's id, or for a typed skill the record's.
	ID string
	// Via is left empty to fill in a load only if there is one.
	Via schema.Via
	// Name is as it was called or typed, without a leading / or $.
	Name string
	// Dir is the skill's folder, if the transcript tells. Otherwise the copy is
	// worked out from Name.
	Dir string
	// Scope is a hint, for a copy that is not on disk. ScopeBundled with no Dir
	// is final.
	Scope  schema.Scope
	Status Status
	// Folderless is set where the instructions came from no folder, so from a
	// command's file or a built-in.
	Folderless bool
	// IfInstalled is set where Name may as well be a built-in command. The load
	// then counts only if such a skill is known.
	IfInstalled bool
	// AnyCase is set where the agent finds Name in any letter case.
	AnyCase bool
	// BeforePrompt is set for a typed skill that is recorded ahead of the prompt
	// that it was typed in.
	BeforePrompt bool
}
