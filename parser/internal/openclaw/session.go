package openclaw

import (
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/harness"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
)

// session turns one session's entries into actions. A file's parser has only the
// header, and the rest is what a database adds.
type session struct {
	pifamily.Header

	// thread is a subagent's own id, and Session is then its topmost ancestor's.
	thread       string
	version      string
	versionSince time.Time
	// offered is the list of skills, and mustList is set until it has been given.
	offered  agent.Listing
	mustList bool
	// seq is the current entry's, and answeredAt that of the model's latest message.
	seq, answeredAt int64
	// held has that message's masked calls by id, until their results come.
	held map[string]heldCall
	// repeats reports whether the current prompt has been stored before.
	repeats func(prompt jsonl.Value) bool
}

// Parse implements agent.Parser for the releases that kept a file for each session.
func (s *session) Parse(record jsonl.Value, sink agent.Sink) {
	if record.Get("type").Is("session") {
		s.Header = pifamily.ReadHeader(record)
	}
	if s.Session != "" {
		s.give(record, sink)
	} else if record.Get("type").Is("message") {
		sink.Unreadable("a message comes before the session's header")
	}
}

func (s *session) give(entry jsonl.Value, sink agent.Sink) {
	if s.Copied(entry) {
		return
	}
	record, message := s.Record(entry), entry.Get("message")
	record.Thread = s.thread
	if !record.Time.Before(s.versionSince) {
		record.Version = s.version
	}
	if isEcho(message) {
		return
	}
	sink.Begin(record)

	switch kind, role := entry.Get("type"), message.Get("role"); {
	case !kind.IsString():
		sink.Unreadable("an entry has no type")
	case kind.Is("compaction"), kind.Is("reset"):
		sink.Compacted()
	case !kind.Is("message"):
	case role.Is("user"):
		s.prompt(message, sink)
	case role.Is("assistant"):
		s.answer(entry, record, sink)
	case role.Is("toolResult"):
		if result, ok := pifamily.Result(message, sink); ok {
			refined := refine(result, message.Get("toolName").Str(), message.Get("details"))
			s.release(result, refined.Status, record, sink)
			sink.Result(refined)
		}
	case role.Is("custom") && message.Get("customType").Is("openclaw.nested-tool.v1"):
		s.nested(message.Get("details"), sink)
	case role.Is("custom") && hasPrefix(message.Get("customType"), "openclaw.nested-tool."):
		sink.Unreadable("a nested tool call is in a newer format")
	case !role.IsString():
		sink.Unreadable("a message has no role")
	}
}

// isEcho is true of OpenClaw's own notes of what it delivered, which no model wrote.
func isEcho(message jsonl.Value) bool {
	model := message.Get("model")
	return message.Get("provider").Is("openclaw") && (model.Is("delivery-mirror") || model.Is("gateway-injected"))
}

func (s *session) answer(entry jsonl.Value, record agent.Record, sink agent.Sink) {
	// The list is stored by the time that the model answers, though perhaps not with the header.
	if s.mustList {
		s.mustList = false
		sink.Listing(s.offered)
	}
	clear(s.held)
	s.answeredAt = s.seq

	// An entry that is appended again gets a new id, but its message keeps its time.
	id, message := pifamily.EntryID(entry), entry.Get("message")
	if requested := message.Get("timestamp").Int(); requested != 0 {
		id = strconv.FormatInt(requested, 10) + message.Get("responseId").Str()
	}
	pifamily.Answer(id, message, sink, func(call pifamily.ToolCall) {
		if !s.hold(call, record) {
			s.call(call, sink)
		}
	})
}

// wording is what OpenClaw writes as the user, where no field marks it.
var wording = sync.OnceValue(func() *harness.Wording {
	return &harness.Wording{
		Notes: []*regexp.Regexp{
			regexp.MustCompile(`(?s)<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|$)`),
		},
		Openings: []string{"[OpenClaw ", "[Subagent Context]", "[cron:", "A new session was started via /new or /reset"},
	}
})

// prompt passes on a typed skill as mere text. OpenClaw only tells the model to
// read that skill, so the read is the use.
func (s *session) prompt(message jsonl.Value, sink agent.Sink) {
	content, origin := message.Get("content"), message.Get("provenance", "kind")
	switch {
	case !content.IsString() && !content.IsArray():
		sink.Unreadable("a user message has no content")
	case origin.Exists() && !origin.Is("external_user"): // another session's, or a timer's
	case string(message.Get("display").Raw()) == "false":
	case s.repeats != nil && s.repeats(message):
	default:
		wording().Give(pifamily.Text(content).String(), sink)
	}
}
