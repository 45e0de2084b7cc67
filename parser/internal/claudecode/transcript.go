package claudecode

import (
	"cmp"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

// harnessModel marks a message that no model wrote, such as an API error.
const harnessModel = "<synthetic>"

type parser struct {
	// A fork starts with its parent's history under its own session id.
	// CopiedUntil is the time of the last record known to be such a copy, InCopy
	// is set until the first that is not, and Answered once the model has
	// answered in this very session.
	CopiedUntil time.Time `json:"copied_until,omitzero"`
	InCopy      bool      `json:"in_copy,omitempty"`
	Answered    bool      `json:"answered,omitempty"`
	// OpenedAt is when a prompt was queued, if that was before Conversing, which
	// is set from the first message on.
	OpenedAt   time.Time `json:"opened_at,omitzero"`
	Conversing bool      `json:"conversing,omitempty"`

	// Typed is a typed command whose next record will tell what it was.
	Typed typedCommand `json:"typed,omitzero"`
	// ShellID is the id of a person's !command whose output comes next.
	ShellID string `json:"shell_id,omitempty"`
	// Mentions is set after a prompt with an @. Files are also attached for
	// other reasons, such as after a compaction, and those are no new use.
	Mentions bool `json:"mentions,omitempty"`
	// CompactedAt is the time of the latest compaction.
	CompactedAt time.Time `json:"compacted_at,omitzero"`

	// record is the current one's envelope.
	record agent.Record
	// last spares decoding the fields that records repeat.
	last struct{ session, cwd, branch, version, model, agent, message jsonl.Repeated }
}

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	var handle func(*parser, jsonl.Value, agent.Sink)
	switch kind := record.Get("type"); {
	case kind.Is("assistant"):
		handle = (*parser).assistant
	case kind.Is("user"):
		handle = (*parser).user
	case kind.Is("attachment"):
		handle = (*parser).attachment
	case kind.Is("system"):
		handle = (*parser).system
	case kind.Is("progress") && isRelay(record):
		p.readEnvelope(record)
		if p.record.Session != "" && !p.isCopy(record, sink) {
			p.relay(record, sink)
		}
		return
	case record.Get("message").Exists() && record.Get("uuid").Exists():
		sink.Unreadable("a message has a type that this release doesn't know")
		return
	default:
		if kind.Is("queue-operation") {
			p.noteQueued(record)
		}
		if p.record.Session == "" && kind.IsString() {
			sink.Begin(agent.Record{}) // a file of bookkeeping alone is understood, and is no session
		}
		return
	}
	if p.readEnvelope(record); p.record.Session == "" {
		if record.Get("message").Exists() {
			sink.Unreadable("a message has no sessionId")
		}
		return
	}
	if !p.isCopy(record, sink) {
		sink.Begin(p.record)
		handle(p, record, sink)
	}
}

func (p *parser) readEnvelope(record jsonl.Value) {
	r := &p.record
	r.Session = p.last.session.Str(record.Get("sessionId"))
	r.Time = record.Get("timestamp").Time()
	r.ID = record.Get("uuid")
	r.Forked = p.forkedAt(record)
	p.Conversing = true
	r.Cwd = p.last.cwd.Str(record.Get("cwd"))
	r.Branch = p.last.branch.Str(record.Get("gitBranch"))
	r.Version = p.last.version.Str(record.Get("version"))
	if r.Model = p.last.model.Str(record.Get("message", "model")); r.Model == harnessModel {
		r.Model = ""
	}
	if record.Get("isSidechain").Bool() {
		r.Thread = cmp.Or(p.last.agent.Str(record.Get("agentId")), "sidechain")
	} else {
		r.Thread = ""
	}
}

func (p *parser) assistant(record jsonl.Value, sink agent.Sink) {
	p.Typed, p.Mentions = typedCommand{}, false
	message := record.Get("message")
	if usage := message.Get("usage"); usage.Exists() {
		cached := usage.Get("cache_read_input_tokens").Int()
		id := p.last.message.Str(message.Get("id"))
		if id == "" {
			id = p.recordID(record)
		}
		sink.Usage(agent.Usage{
			ID:     id,
			Input:  usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int() + cached,
			Cached: cached,
			Output: usage.Get("output_tokens").Int(),
		})
	}
	content, isReply := message.Get("content"), !message.Get("model").Is(harnessModel)
	if content.IsString() && isReply {
		sink.ReplyString(content)
	} else if !content.IsString() && !content.IsArray() {
		sink.Unreadable("an assistant record has no message.content")
	}
	for block := range content.Items() {
		switch kind := block.Get("type"); {
		case kind.Is("text") && isReply:
			sink.ReplyString(block.Get("text"))
		case kind.Is("tool_use"):
			toolCall(block.Get("id").Str(), block.Get("name").Str(), block.Get("input"), sink)
		case block.Get("input").Exists():
			agent.UnknownTool("", block.Get("name").Str(), block.Get("input"), sink)
		}
	}
}

// recordID identifies what has no call id. Tool calls never use it, because one
// call can stand under several uuids.
func (p *parser) recordID(record jsonl.Value) string {
	if uuid := record.Get("uuid").Str(); uuid != "" {
		return uuid
	}
	return p.record.Time.Format(time.RFC3339Nano)
}

func (p *parser) attachment(record jsonl.Value, sink agent.Sink) {
	attachment := record.Get("attachment")
	switch kind := attachment.Get("type"); {
	case kind.Is("skill_listing"):
		sink.Listing(listing(attachment))
	case kind.Is("environment"):
		sink.AddDirs(attachment.Get("snapshot", "additionalWorkingDirectories").Strs())
	case kind.Is("file") && p.Mentions:
		id := p.recordID(record)
		sink.Call(agent.Call{ID: id, Op: agent.Read, Paths: []string{attachment.Get("filename").Str()}})
		sink.Result(agent.Result{ID: id, Status: agent.Done})
	case kind.Is("unknown_command_fallback"):
		p.Typed = typedCommand{}
		sink.Load(agent.Load{ID: p.recordID(record), Via: schema.ViaUser, Name: attachment.Get("commandName").Str(), Status: agent.Failed})
	case kind.Is("queued_command") && attachment.Get("commandMode").Is("prompt") && isFromPerson(attachment):
		prompt(textOf(attachment.Get("prompt")), sink)
	case (kind.Is("hook_additional_context") || kind.Is("hook_success")) && opensContext(attachment.Get("hookEvent")):
		content := attachment.Get("content")
		sink.Injected(p.recordID(record), cmp.Or(content.Str(), strings.Join(content.Strs(), "\n")))
	case kind.Is("invoked_skills"):
		p.restore(attachment.Get("skills"), sink)
	}
}

// opensContext knows the events whose hooks' output goes before the model as instructions.
func opensContext(event jsonl.Value) bool {
	return event.Is("SessionStart") || event.Is("SubagentStart") || event.Is("UserPromptSubmit")
}

// restore names the skills that a compaction kept. Their record follows the
// boundary but is dated before it, so it is given the boundary's time.
func (p *parser) restore(skills jsonl.Value, sink agent.Sink) {
	if p.record.Time.Before(p.CompactedAt) {
		p.record.Time = p.CompactedAt
		sink.Begin(p.record)
	}
	for skill := range skills.Items() {
		sink.Restored(skill.Get("name").Str())
	}
}

// listing takes the names from their own list, since a name may hold a colon
// and a description a newline. Over budget, a line is just "- name".
func listing(attachment jsonl.Value) agent.Listing {
	bare := map[string]bool{}
	list := agent.Listing{Addition: attachment.Get("isInitial").Exists() && !attachment.Get("isInitial").Bool()}
	names := attachment.Get("names")
	for line := range strings.SplitSeq(attachment.Get("content").Str(), "\n") {
		entry, isEntry := strings.CutPrefix(line, "- ")
		if !isEntry {
			continue
		}
		entry, _, described := strings.Cut(entry, ": ")
		name, _, _ := strings.Cut(entry, " (")
		if bare[name] = !described; !names.IsArray() {
			list.Skills = append(list.Skills, agent.Listed{Name: name, Described: described})
		}
	}
	for _, name := range names.Strs() {
		list.Skills = append(list.Skills, agent.Listed{Name: name, Described: !bare[name]})
	}
	return list
}
