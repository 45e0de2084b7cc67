package kimicli

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/kimifamily"
	"github.com/skilltail/skilltail/schema"
)

// flowState follows a flow skill, each of whose steps is logged like a typed prompt.
type flowState uint8

const (
	noFlow flowState = iota
	betweenSteps
	inStep
)

// parser reads one wire.jsonl.
type parser struct {
	place
	// Typed is the skill that this turn's prompt calls. It counts once the model
	// is asked, which a name that Kimi CLI doesn't know never leads to.
	Typed *agent.Load `json:"typed,omitempty"`
	Flow  flowState   `json:"flow,omitempty"`
	// Split holds, by thread, the call whose arguments are not whole yet.
	Split map[string]*splitCall `json:"split,omitempty"`

	host agent.Host
	file string
}

func newParser(host agent.Host, file string) agent.Parser { return &parser{host: host, file: file} }

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	message := record.Get("message")
	if record.Get("type").Is("metadata") {
		return
	}
	at := timeOf(record.Get("timestamp"))
	if at.IsZero() || !message.Get("type").IsString() {
		sink.Unreadable("a record has no timestamp or no message.type")
		return
	}

	// Records have no id. A fork keeps their times, whose microseconds do as well.
	id := strconv.FormatInt(at.UnixMicro(), 10)
	if p.Session == "" {
		p.place = placeOf(p.host, p.file)
		p.Session = cmp.Or(p.Session, "wire-"+id)
	}
	where := agent.Record{
		Session: p.Session, Thread: p.Thread, Time: at, Cwd: p.Cwd, Forked: p.Forked, ID: jsonl.Parse([]byte(`"` + id + `"`)),
	}

	// A parent repeats what its subagent does, for as long as it waits for it.
	for message.Get("type").Is("SubagentEvent") {
		relay := message.Get("payload")
		where.Thread = cmp.Or(relay.Get("agent_id").Str(), relay.Get("parent_tool_call_id").Str(), relay.Get("task_tool_call_id").Str(), "subagent")
		where.Relayed = true
		message = relay.Get("event")
	}
	sink.Begin(where)

	kind := message.Get("type").Str()
	payload := message.Get("payload")
	switch kind {
	case "ToolCall":
		p.call(where.Thread, payload, sink)
	case "ToolCallPart":
		p.continueCall(where.Thread, payload.Get("arguments_part").Str(), sink)
	case "ToolResult":
		p.result(where.Thread, payload, sink)
	case "ContentPart":
		if payload.Get("type").Is("text") {
			sink.Reply(payload.Get("text").Str)
		}
	case "StatusUpdate":
		if usage := payload.Get("token_usage"); usage.Exists() {
			sink.Usage(usageOf(id, usage))
		}
	case "CompactionEnd":
		sink.Compacted()
	default:
		if where.Thread == "" {
			p.turn(id, kind, payload, sink)
		}
	}
}

// turn handles the records that start and end the top level's turns and steps.
func (p *parser) turn(id, kind string, payload jsonl.Value, sink agent.Sink) {
	switch kind {
	case "TurnBegin":
		if p.Flow == betweenSteps {
			p.Flow = inStep
		} else {
			p.prompt(id, kimifamily.Text(payload.Get("user_input")), sink)
		}
	case "SteerInput":
		kimifamily.Wording.Give(kimifamily.Text(payload.Get("user_input")), sink)
	case "StepBegin":
		if p.Typed != nil {
			sink.Load(*p.Typed)
			p.Typed = nil
		}
	case "TurnEnd":
		if p.Flow == inStep {
			p.Flow = betweenSteps
		} else {
			p.Flow = noFlow
		}
	case "StepInterrupted":
		p.Flow = noFlow
	}
}

func (p *parser) prompt(id, text string, sink agent.Sink) {
	p.Typed = nil
	p.Flow = noFlow
	text = strings.TrimSpace(text)
	line, isSkill := strings.CutPrefix(text, "/skill:")
	if !isSkill {
		if line, isSkill = strings.CutPrefix(text, "/flow:"); isSkill {
			p.Flow = betweenSteps
		}
	}
	name := line
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		name = line[:end]
	}
	if !isSkill || !isCommandName(name) {
		kimifamily.Wording.Give(text, sink)
		if text == "/clear" || text == "/reset" {
			sink.Compacted()
		}
		return
	}
	sink.Prompt("/" + line)
	p.Typed = &agent.Load{ID: id, Via: schema.ViaUser, Name: name, Status: agent.Done}
}

// isCommandName is false for what Kimi CLI sends to the model as plain text.
func isCommandName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-:"
	return name != "" && strings.Trim(name, allowed) == ""
}

func usageOf(id string, usage jsonl.Value) agent.Usage {
	cached := usage.Get("input_cache_read").Int()
	return agent.Usage{
		ID:     id,
		Input:  usage.Get("input_other").Int() + usage.Get("input_cache_creation").Int() + cached,
		Cached: cached,
		Output: usage.Get("output").Int(),
	}
}

// timeOf returns Unix seconds with a fraction, or the zero time for anything else.
func timeOf(seconds jsonl.Value) time.Time {
	const latest = 1 << 36 // keeps the microseconds in range
	value, err := strconv.ParseFloat(string(seconds.Raw()), 64)
	if err != nil || value <= 0 || value > latest {
		return time.Time{}
	}
	return time.UnixMicro(int64(value*1e6 + 0.5)).UTC()
}
