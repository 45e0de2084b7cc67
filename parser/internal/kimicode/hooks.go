package kimicode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/kimifamily"
	"github.com/skilltail/skilltail/schema"
)

// subagentThread stands for all subagents, which payloads don't tell apart.
const subagentThread = "subagent"

func claim(payload jsonl.Value) (string, agent.Certainty) {
	session := payload.Get("session_id").Str()
	if session == "" || !payload.Get("hook_event_name").IsString() || payload.Get("transcript_path").Exists() {
		return "", agent.NotMine
	}
	client := payload.Get("client_type")
	if strings.HasPrefix(client.Str(), "kimi") || client.IsString() && strings.HasPrefix(session, "session_") {
		return session, agent.Certain
	}
	return "", agent.NotMine
}

// hookParser makes up for what payloads lack. They have no time, so it numbers the
// turns. Nothing marks a subagent's call, so it takes for one any call that is
// made while the parent waits for a running subagent.
type hookParser struct {
	Turns int `json:"turns,omitempty"`
	// Awaited holds the open calls that wait for subagents, and Running counts those.
	Awaited []string `json:"awaited,omitempty"`
	Running int      `json:"running,omitempty"`
	// Open holds the calls that have begun. One may end after its subagent has.
	Open []openCall `json:"open,omitempty"`

	host agent.Host
}

type openCall struct {
	ID     string `json:"id"`
	Thread string `json:"thread,omitempty"`
}

func (p *hookParser) Parse(payload jsonl.Value, sink agent.Sink) {
	event := payload.Get("hook_event_name").Str()
	if event == "UserPromptSubmit" || opensWithSkill(payload) {
		p.Turns++
		if !payload.Get("is_steer").Bool() {
			p.Awaited = nil
		}
	}
	record := agent.Record{Session: payload.Get("session_id").Str(), Cwd: payload.Get("cwd").Str()}
	if p.Turns > 0 {
		record.Turn = strconv.Itoa(p.Turns)
	}
	sink.Begin(record)
	switch event {
	case "UserPromptSubmit":
		p.prompt(payload.Get("prompt"), sink)
	case "TurnStarted":
		if load, arguments, isTyped := p.typedSkill(payload.Get("prompt").Str(), 0); isTyped && opensWithSkill(payload) {
			sink.Prompt(command(load.Name, arguments))
			sink.Load(load)
		}
	case "SubagentStart":
		p.Running++
	case "SubagentStop":
		p.Running = max(0, p.Running-1)
	case "PostCompact":
		sink.Compacted()
	case "PreToolUse":
		p.call(payload, record, sink)
	case "PostToolUse":
		sink.Result(success(p.end(payload, record, sink), payload.Get("tool_output")))
	case "PostToolUseFailure":
		id := p.end(payload, record, sink)
		sink.Result(failure(id, payload.Get("tool_name").Str(), payload.Get("error", "message")))
	}
}

// opensWithSkill knows the only payload that a prompt of the form "/skill:NAME …" gives.
func opensWithSkill(payload jsonl.Value) bool {
	return payload.Get("hook_event_name").Is("TurnStarted") && payload.Get("origin_kind").Is("skill_activation")
}

// prompt gives what was typed. Each skill that it names has put a part before it.
func (p *hookParser) prompt(content jsonl.Value, sink agent.Sink) {
	texts := kimifamily.Texts(content)
	if content.IsString() {
		texts = []string{content.Str()}
	}
	var loads []agent.Load
	for len(texts) > 1 {
		load, _, isTyped := p.typedSkill(texts[0], len(loads))
		if !isTyped {
			break
		}
		loads = append(loads, load)
		texts = texts[1:]
	}
	kimifamily.Wording.Give(strings.Join(texts, "\n"), sink)
	for _, load := range loads {
		sink.Load(load)
	}
}

// typedSkill reads the nth skill of a turn from the tag that its text opens with.
func (p *hookParser) typedSkill(text string, nth int) (load agent.Load, arguments string, ok bool) {
	_, element, found := strings.Cut(text, "\n\n<skill-loaded ")
	if !found || !strings.HasPrefix(text, `User activated the skill "`) {
		return load, "", false
	}
	tag, _, _ := strings.Cut(element, ">")
	attribute := func(name string) string {
		_, rest, _ := strings.Cut(" "+tag, " "+name+`="`)
		value, _, _ := strings.Cut(rest, `"`)
		return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&quot;", `"`, "&amp;", "&").Replace(value)
	}
	load = agent.Load{
		ID:  "typed-" + strconv.Itoa(p.Turns) + "-" + strconv.Itoa(nth),
		Via: schema.ViaUser, Name: attribute("name"), Scope: scopeOf(attribute("source")), Status: agent.Done,
	}
	// A flat skill's folder is its root, which doesn't name the copy.
	if dir := paths.Resolve("", attribute("dir")); dir != "" && kimifamily.IsSkill(p.host, dir) {
		load.Dir = dir
	}
	return load, attribute("args"), true
}

// call gives a payload's call in the thread that it began in, and returns its id.
func (p *hookParser) call(payload jsonl.Value, record agent.Record, sink agent.Sink) string {
	id := payload.Get("tool_call_id").Str()
	tool := payload.Get("tool_name").Str()
	input := payload.Get("tool_input")
	if i := slices.IndexFunc(p.Open, func(open openCall) bool { return open.ID == id }); i >= 0 {
		record.Thread = p.Open[i].Thread
	} else {
		if p.Running > 0 && len(p.Awaited) > 0 {
			record.Thread = subagentThread
		}
		p.Open = appendBounded(p.Open, openCall{ID: id, Thread: record.Thread})
		if (tool == "Agent" || tool == "AgentSwarm") && !input.Get("run_in_background").Bool() {
			p.Awaited = appendBounded(p.Awaited, id)
		}
	}
	sink.Begin(record)
	toolCall(id, tool, input, sink)
	return id
}

// end is call for a payload that also has the result.
func (p *hookParser) end(payload jsonl.Value, record agent.Record, sink agent.Sink) string {
	id := p.call(payload, record, sink)
	p.Open = slices.DeleteFunc(p.Open, func(open openCall) bool { return open.ID == id })
	p.Awaited = slices.DeleteFunc(p.Awaited, func(awaited string) bool { return awaited == id })
	return id
}
