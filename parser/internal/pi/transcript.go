package pi

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
)

type parser struct {
	pifamily.Header
	// Inherited is the latest offered list in a fork's copied history. It holds
	// from the fork's first own message, unless that brings another.
	Inherited *agent.Listing `json:"inherited,omitempty"`
	// Timed is set while the messages are from a version that records how long a tool ran.
	Timed bool `json:"timed,omitempty"`
	// Searches holds the path of each grep that awaits its result, by the call's id.
	Searches map[string]string `json:"searches,omitempty"`
}

// newParser takes the session's id from the file's name, TIME_ID.jsonl, in case the header is damaged.
func newParser(_ agent.Host, file string) agent.Parser {
	name := strings.TrimSuffix(path.Base(file), ".jsonl")
	_, id, _ := strings.Cut(name, "_")
	return &parser{Header: pifamily.Header{Session: cmp.Or(id, name)}}
}

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	kind := record.Get("type")
	switch {
	case kind.Is("session"):
		p.header(record, sink)
	case p.Copied(record):
		p.inherit(record)
	case kind.Is("message"):
		p.entry(record, sink)
	case kind.Is("custom_message"):
		sink.Begin(p.Record(record))
		sink.Injected(pifamily.EntryID(record), pifamily.Text(record.Get("content")).String())
	case kind.Is("compaction"), kind.Is("branch_summary"), kind.Is("usage"):
		sink.Begin(p.Record(record))
		pifamily.Usage(pifamily.EntryID(record), record.Get("usage"), sink)
		if kind.Is("compaction") {
			sink.Compacted()
		}
	}
}

func (p *parser) header(record jsonl.Value, sink agent.Sink) {
	header := pifamily.ReadHeader(record)
	if header.Session == "" {
		sink.Unreadable("a session's header has no id")
		header.Session = p.Session
	}
	*p = parser{Header: header}
	sink.Begin(p.Record(record))
}

func (p *parser) inherit(record jsonl.Value) {
	if list, ok := offeredIn(record.Get("message")); ok {
		p.Inherited = &list
	}
}

func (p *parser) entry(record jsonl.Value, sink agent.Sink) {
	message := record.Get("message")
	if p.Cwd == "" {
		p.Cwd = statedCwd(message)
	}
	at := p.Record(record)
	sink.Begin(at)
	if list, ok := offeredIn(message); ok {
		sink.Listing(list)
	} else if p.Inherited != nil {
		sink.Listing(*p.Inherited)
	}
	p.Inherited = nil
	p.message(pifamily.EntryID(record), message, sink)
	if message.Get("toolName").Is("subagent") {
		subagents(at, message, sink)
	}
}

func (p *parser) message(id string, message jsonl.Value, sink agent.Sink) {
	role := message.Get("role")
	switch {
	case role.Is("assistant"):
		p.Timed = message.Get("durationMs").Exists()
		p.Searches = nil
		pifamily.Answer(id, message, sink, func(call pifamily.ToolCall) { p.call(call, sink) })
	case role.Is("toolResult"):
		p.result(id, message, sink)
	case role.Is("user"):
		typed(id, message.Get("content"), sink)
	case role.Is("bashExecution"):
		ranByHand(id, message, sink)
	case role.Is("custom"), role.Is("hookMessage"):
		sink.Injected(id, pifamily.Text(message.Get("content")).String())
	case !role.IsString():
		sink.Unreadable("a message has no role")
	}
}

// subagents reads the result of the extension that pi ships as its example of
// subagents. They keep no file, so their messages are only here.
func subagents(parent agent.Record, result jsonl.Value, sink agent.Sink) {
	number := 0
	for run := range result.Get("details", "results").Items() {
		number++
		thread := result.Get("toolCallId").Str() + "/" + strconv.Itoa(number)
		var child parser
		position := 0
		for message := range run.Get("messages").Items() {
			position++
			sink.Begin(agent.Record{
				Session: parent.Session,
				Thread:  thread,
				Time:    cmp.Or(message.Get("timestamp").Time(), parent.Time),
				Model:   message.Get("model").Str(),
			})
			child.message(thread+"/"+strconv.Itoa(position), message, sink)
		}
	}
}

// offeredIn returns the list in a system message, if it tells of one. The first
// such message has every section of the prompt, and later ones those that changed.
func offeredIn(message jsonl.Value) (agent.Listing, bool) {
	if !message.Get("role").Is("system") {
		return agent.Listing{}, false
	}
	sections := message.Get("sections")
	for name, section := range sections.Fields() {
		if name == "skills" {
			list, found := pifamily.Listing(section.Str())
			return list, found || !section.Exists()
		}
	}
	if list, found := pifamily.Listing(pifamily.Text(message.Get("content")).String()); found {
		return list, true
	}
	isWhole := sections.Get("preamble").Exists() && sections.Get("cwd").Exists()
	return agent.Listing{}, isWhole
}

// statedCwd returns the folder that a system message names, or "".
func statedCwd(message jsonl.Value) string {
	section := message.Get("sections", "cwd").Str()
	return strings.TrimSuffix(strings.TrimPrefix(section, "<cwd>\n"), "\n</cwd>")
}
