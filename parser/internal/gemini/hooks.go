package gemini

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/geminifamily"
	"github.com/skilltail/skilltail/schema"
)

// maxOpenCalls bounds the state where a log has no AfterTool payloads.
const maxOpenCalls = 64

func claim(payload jsonl.Value) (string, agent.Certainty) {
	session, transcript := payload.Get("session_id").Str(), strings.ReplaceAll(payload.Get("transcript_path").Str(), `\`, "/")
	if session == "" {
		return "", agent.NotMine
	}
	switch payload.Get("hook_event_name").Str() {
	case "BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress":
		return session, agent.Certain
	case "SessionStart", "SessionEnd", "Notification":
		if strings.Contains(transcript, "/.gemini/tmp/") {
			return session, agent.Certain
		}
		if transcript == "" && payload.Get("timestamp").Exists() {
			return session, agent.Plausible
		}
	}
	return "", agent.NotMine
}

// hookParser makes up for what payloads lack. They have no call id, so the two
// of a call are paired by their input. Nor do they mark a subagent's calls, a
// typed skill or a denial, which all follow from the order of events.
type hookParser struct {
	// Started and OpeningAt are Unix milliseconds.
	Started int64 `json:"started,omitempty"`
	// Open holds the calls with a BeforeTool and no AfterTool yet.
	Open []openCall `json:"open,omitempty"`
	// LastAfter identifies the latest AfterTool, and is empty in a log with none.
	LastAfter string `json:"last_after,omitempty"`
	// Prompted is set after the first BeforeAgent, and Idle between later turns.
	Prompted bool `json:"prompted,omitempty"`
	Idle     bool `json:"idle,omitempty"`
	// Opening is a skill load that is all the session has done. Only if a
	// BeforeAgent follows was it typed: the log may just lack those.
	Opening   *agent.Load `json:"opening,omitempty"`
	OpeningAt int64       `json:"opening_at,omitempty"`
	// Undated counts the calls in payloads that have no timestamp.
	Undated int `json:"undated,omitempty"`
}

type openCall struct {
	ID string `json:"id"`
	// Input is a hash of the tool's name and arguments.
	Input     uint64 `json:"input"`
	Thread    string `json:"thread,omitempty"`
	Delegates bool   `json:"delegates,omitempty"`
}

func (p *hookParser) Parse(payload jsonl.Value, sink agent.Sink) {
	record := agent.Record{Session: payload.Get("session_id").Str(), Time: payload.Get("timestamp").Time(), Cwd: payload.Get("cwd").Str()}
	if p.Started <= 0 {
		p.Started = record.Time.UnixMilli()
	}
	sink.Begin(record)
	switch event := payload.Get("hook_event_name").Str(); event {
	case "BeforeTool", "AfterTool":
		p.tool(payload, event == "AfterTool", record, sink)
	case "BeforeAgent":
		p.retypeOpening(record, sink)
		p.endTurn(record, sink)
		p.Prompted, p.Idle = true, false
		typed, _, _ := strings.Cut(payload.Get("prompt").Str(), attachmentsStart)
		geminifamily.Wording.Give(typed, sink)
	case "AfterAgent":
		p.endTurn(record, sink)
		if reply := payload.Get("prompt_response"); reply.IsString() {
			sink.Reply(reply.Str)
		}
	case "SessionEnd":
		p.endTurn(record, sink)
	case "AfterModel":
		p.Opening, record.Model = nil, payload.Get("llm_request", "model").Str()
		sink.Begin(record)
		// The event fires for each chunk of an answer, and the last has the total.
		if response := payload.Get("llm_response"); response.Get("candidates").First().Get("finishReason").Exists() {
			usage := response.Get("usageMetadata")
			sink.Usage(agent.Usage{
				ID: payload.Get("timestamp").Str(), Input: usage.Get("promptTokenCount").Int(), Cached: usage.Get("cachedContentTokenCount").Int(),
				Output: usage.Get("candidatesTokenCount").Int() + usage.Get("thoughtsTokenCount").Int(),
			})
		}
	}
}

func (p *hookParser) tool(payload jsonl.Value, after bool, record agent.Record, sink agent.Sink) {
	response := payload.Get("tool_response")
	call := toolCall{
		name: payload.Get("tool_name").Str(), cwd: record.Cwd, args: payload.Get("tool_input"),
		output: response.Get("llmContent"), display: response.Get("returnDisplay"), typed: p.Idle,
	}
	if call.name == "" || after && !response.Exists() {
		sink.Unreadable("a tool's payload has no tool_name or no tool_response")
		return
	}
	open, first := p.openCallOf(call, payload.Get("timestamp").Str()), p.LastAfter == ""
	if after {
		if p.LastAfter == open.ID {
			return
		}
		p.LastAfter, call.status = open.ID, agent.Done
		if failure := response.Get("error"); failure.Exists() {
			call.status = statusOfError(cmp.Or(failure.Get("message").Head(300), failure.Head(300)))
		}
		open = p.close(open)
	} else if !slices.ContainsFunc(p.Open, func(c openCall) bool { return c.ID == open.ID }) {
		p.Open = append(p.Open[max(0, len(p.Open)+1-maxOpenCalls):], open)
	}
	call.id, record.Thread, p.Opening = open.ID, open.Thread, nil
	sink.Begin(record)
	if !call.give(sink) || call.name != skillTool {
		return
	}
	if load := call.load(); call.typed {
		sink.Prompt("/" + load.Name)
	} else if after && first && !p.Prompted && len(p.Open) == 0 {
		p.Opening, p.OpeningAt = &load, record.Time.UnixMilli()
	}
}

// openCallOf describes a call as if it began now. While a call of the subagent
// tool is open, any other is taken for that subagent's.
func (p *hookParser) openCallOf(call toolCall, timestamp string) openCall {
	if timestamp == "" {
		p.Undated++
		timestamp = strconv.Itoa(p.Undated)
	}
	open := openCall{Input: hashOf(call.name + string(call.args.Raw())), Delegates: call.name == subagentTool}
	open.ID = timestamp + "/" + strconv.FormatUint(open.Input, 36)
	for _, earlier := range p.Open {
		if earlier.Delegates && !open.Delegates {
			open.Thread = earlier.ID
		}
	}
	return open
}

// close returns the latest open call with the same input, or else call itself.
func (p *hookParser) close(call openCall) openCall {
	for i, open := range slices.Backward(p.Open) {
		if open.Input == call.Input {
			p.Open = slices.Delete(p.Open, i, i+1)
			return open
		}
	}
	return call
}

// endTurn takes the calls that never ended as denied, provided that the log
// shows the ends of calls at all.
func (p *hookParser) endTurn(record agent.Record, sink agent.Sink) {
	if p.LastAfter != "" {
		for _, open := range p.Open {
			sink.Begin(agent.Record{Session: record.Session, Thread: open.Thread})
			sink.Result(agent.Result{ID: open.ID, Status: agent.Denied})
		}
		sink.Begin(record)
	}
	p.Open, p.Opening, p.Idle = nil, nil, p.Prompted
}

// retypeOpening gives the session so far again, with its one load as typed.
func (p *hookParser) retypeOpening(record agent.Record, sink agent.Sink) {
	if p.Opening == nil {
		return
	}
	sink.Forget()
	for _, at := range []int64{p.Started, p.OpeningAt} {
		sink.Begin(agent.Record{Session: record.Session, Time: time.UnixMilli(at).UTC(), Cwd: record.Cwd})
	}
	p.Opening.Via = schema.ViaUser
	giveLoad(*p.Opening, sink)
	sink.Prompt("/" + p.Opening.Name)
}
