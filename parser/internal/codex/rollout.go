package codex

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

const uuidLength = 36

// recordTypes are those that are read, and then the two of the first releases.
var recordTypes = []string{"response_item", "event_msg", "turn_context", "token_usage_record", "session_meta", "compacted", "function_call", "message"}

// parser reads one rollout, which is the transcript of one thread.
type parser struct {
	// Thread is this rollout's id, and Session the top-level thread's. They
	// come from the file's name until Introduced is set by a session_meta.
	Thread     string `json:"thread,omitempty"`
	Session    string `json:"session,omitempty"`
	Introduced bool   `json:"introduced,omitempty"`
	// Delegated is set where an agent writes the prompts.
	Delegated bool `json:"delegated,omitempty"`

	// Derived is set for a fork or a subagent, which may start with a copy of its
	// parent's history. OwnFrom is the first ordinal after it, if that is stated.
	// Otherwise InCopy says whether the current turn is the parent's.
	Derived bool  `json:"derived,omitempty"`
	OwnFrom int64 `json:"own_from,omitempty"`
	InCopy  bool  `json:"in_copy,omitempty"`

	// Shell runs the commands that name no other.
	Shell agent.Op `json:"shell,omitempty"`
	// UsageRecords is set once tokens come in records of their own.
	UsageRecords bool `json:"usage_records,omitempty"`

	Calls   []openCall `json:"calls,omitempty"`
	Scripts []script   `json:"scripts,omitempty"`
	Unshown []unshown  `json:"unshown,omitempty"`
	// Misfits holds the ids of the unanswered calls of unknown tools, and of exec with no script.
	Misfits []string `json:"misfits,omitempty"`

	// paginated is set for a record in the layout that has an event for each command.
	paginated bool
}

func newParser(_ agent.Host, file string) agent.Parser {
	const idStart = len("rollout-2006-01-02T15-04-05-")
	p := new(parser)
	if name := path.Base(file); strings.HasPrefix(name, "rollout-") && len(name) > idStart+uuidLength {
		p.Thread = name[idStart : idStart+uuidLength]
		p.Session = p.Thread
	}
	return p
}

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	kind, payload := record.Get("type").Among(recordTypes), record.Get("payload")
	if kind == "function_call" || kind == "message" {
		sink.Unreadable("the rollout is in the format of Codex's first releases, which is not supported")
		return
	}
	if kind == "" {
		return
	}
	at := agent.Record{Time: record.Get("timestamp").Time()}
	switch {
	case !payload.IsObject():
		sink.Unreadable("a record has no payload")
		return
	case kind == "session_meta":
		if !p.introduce(payload, sink) {
			return
		}
		at.Branch, at.Version = payload.Get("git", "branch").Str(), payload.Get("cli_version").Str()
		at.Cwd = p.enter(payload.Get("cwd"))
		at.Remote = payload.Get("git", "repository_url").Str()
	case p.Session == "":
		sink.Unreadable("a record comes before any session_meta")
		return
	case p.isCopy(record, payload):
		return
	case kind == "turn_context":
		at.Cwd, at.Model = p.enter(payload.Get("cwd")), payload.Get("model").Str()
	}
	if at.Session = p.Session; p.Thread != p.Session {
		at.Thread = p.Thread
	}
	sink.Begin(at)
	p.paginated = record.Get("ordinal").Exists()
	switch kind {
	case "response_item":
		p.responseItem(record, payload, sink)
	case "event_msg":
		p.event(payload, sink)
	case "compacted":
		sink.Compacted() // the new history keeps the prompts, and no skill's body
	case "token_usage_record":
		p.UsageRecords = true
		id := payload.Get("response_id").Str()
		if id == "" {
			id = record.Get("timestamp").Str()
		}
		sink.Usage(usage(id, payload.Get("usage")))
	}
}

// introduce reads a session_meta, and reports whether it is this thread's. The
// first wins: a later one with another id is the parent's.
func (p *parser) introduce(meta jsonl.Value, sink agent.Sink) bool {
	id := meta.Get("id").Str()
	if id == "" {
		sink.Unreadable("a session_meta has no id")
		return false
	}
	if p.Introduced && id != p.Thread {
		p.Derived = true
		return false
	}
	if !p.Introduced {
		subagent := meta.Get("source", "subagent")
		parent := cmp.Or(meta.Get("parent_thread_id").Str(), subagent.Get("thread_spawn", "parent_thread_id").Str())
		p.Introduced, p.Thread, p.Session = true, id, cmp.Or(meta.Get("session_id").Str(), parent, id)
		p.Delegated = subagent.Exists()
		p.Derived = parent != "" || meta.Get("forked_from_id").Exists()
		p.OwnFrom = meta.Get("subagent_history_start_ordinal").Int()
	}
	p.InCopy = false
	return true
}

// enter returns a working folder, which also tells the system's usual shell.
func (p *parser) enter(cwd jsonl.Value) string {
	dir := paths.FromFileURL(cwd.Str())
	if p.Shell == 0 {
		p.Shell = usualShell(dir)
	}
	return dir
}

func usualShell(dir string) agent.Op {
	if paths.IsWindows(paths.Clean(dir)) {
		return agent.PowerShell
	}
	return agent.Bash
}

// isCopy recognises a parent's history. Copies get new timestamps but keep
// their turn's id, which tells when the turn began.
func (p *parser) isCopy(record, payload jsonl.Value) bool {
	if !p.Derived {
		return false
	}
	if ordinal := record.Get("ordinal"); p.OwnFrom > 0 && ordinal.Exists() {
		return ordinal.Int() < p.OwnFrom
	}
	turn := cmp.Or(payload.Get("turn_id").Str(), payload.Get("internal_chat_message_metadata_passthrough", "turn_id").Str(),
		payload.Get("metadata", "turn_id").Str())
	if began := timeOfID(turn); began != "" {
		p.InCopy = began < timeOfID(p.Thread)
	} else if payload.Get("type").Is("task_started") {
		p.InCopy = false
	}
	return p.InCopy || record.Get("metadata", "inherited_user_message").Bool()
}

// timeOfID returns the part of a version 7 UUID that sorts by time, or "".
func timeOfID(id string) string {
	if len(id) != uuidLength || id[14] != '7' {
		return ""
	}
	return id[:13]
}

func usage(id string, counts jsonl.Value) agent.Usage {
	return agent.Usage{ID: id, Input: counts.Get("input_tokens").Int(), Cached: counts.Get("cached_input_tokens").Int(), Output: counts.Get("output_tokens").Int()}
}

func (p *parser) responseItem(record, item jsonl.Value, sink agent.Sink) {
	switch kind := item.Get("type"); {
	case kind.Is("message"):
		p.message(record, item, sink)
	case kind.Is("function_call"), kind.Is("custom_tool_call"), kind.Is("local_shell_call"):
		p.toolCall(item, sink)
	case kind.Is("function_call_output"), kind.Is("custom_tool_call_output"):
		p.toolOutput(item, sink)
	}
}

func (p *parser) event(event jsonl.Value, sink agent.Sink) {
	item := event.Get("item")
	switch kind, itemKind := event.Get("type"), item.Get("type"); {
	case kind.Is("token_count"):
		// A count is repeated when only the rate limits change. Its running total identifies it.
		if info := event.Get("info"); info.Exists() && !p.UsageRecords {
			total := usage("", info.Get("total_token_usage"))
			sink.Usage(usage(strconv.FormatInt(total.Input+total.Output, 10), info.Get("last_token_usage")))
		}
	case kind.Is("task_started"), kind.Is("task_complete"), kind.Is("turn_aborted"):
		p.endScripts(sink)
		p.endCalls(sink)
	case kind.Is("user_message"):
		p.prompt(event.Get("message"), sink)
	case kind.Is("exec_command_end"):
		p.commandEnded(event.Get("call_id").Str(), event, sink)
	case kind.Is("patch_apply_end"):
		patchEnded(event.Get("call_id").Str(), event, sink)
	case !kind.Is("item_completed"):
	case itemKind.Is("UserMessage"):
		p.prompt(item.Get("content"), sink)
	case itemKind.Is("CommandExecution"):
		p.commandEnded(item.Get("id").Str(), item, sink)
	case itemKind.Is("FileChange"):
		patchEnded(item.Get("id").Str(), item, sink)
	case !itemKind.IsString():
		sink.Unreadable("an item_completed event has no item.type")
	}
}
