package copilot

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// field reads a payload in either of its shapes. The spelling of the event in
// the hook's configuration chooses between them.
func field(payload jsonl.Value, camel, snake string) jsonl.Value {
	if value := payload.Get(camel); value.Exists() {
		return value
	}
	return payload.Get(snake)
}

// speaker returns a payload's top-level session and its subagent, if any. Inside
// a subagent the session id is the subagent's own.
func speaker(payload jsonl.Value) (session, thread string) {
	own := field(payload, "sessionId", "session_id").Str()
	if session = cmp.Or(field(payload, "parentAgentId", "parent_agent_id").Str(), own); session != own {
		thread = own
	}
	return session, thread
}

// claim goes by the time: other agents that send one always name a transcript
// of their own beside it.
func claim(payload jsonl.Value) (string, agent.Certainty) {
	session, _ := speaker(payload)
	stamp, transcript := payload.Get("timestamp"), payload.Get("transcript_path")
	camel := payload.Get("sessionId").IsString() && stamp.Int() > 0 && payload.Get("cwd").IsString()
	snake := payload.Get("hook_event_name").IsString() && stamp.Exists() && !payload.Get("permission_mode").Exists() &&
		(!transcript.Exists() || sessionOf(transcript.Str()) != "")
	if session == "" || !camel && !snake {
		return "", agent.NotMine
	}
	return session, agent.Certain
}

// hookParser tells events by their fields, as one shape doesn't name them.
type hookParser struct {
	// Open holds the ids of calls that have begun. Each is a digest of the call,
	// then the time that it began, because payloads have no call id.
	Open []string `json:"open,omitempty"`
}

func (p *hookParser) Parse(payload jsonl.Value, sink agent.Sink) {
	record := agent.Record{Time: payload.Get("timestamp").Time(), Cwd: payload.Get("cwd").Str()}
	record.Session, record.Thread = speaker(payload)
	sink.Begin(record)
	if text := payload.Get("prompt"); text.IsString() {
		wording.Give(text.Str(), sink)
	}
	tool, input := field(payload, "toolName", "tool_name").Str(), field(payload, "toolArgs", "tool_input")
	if tool == "" || strings.EqualFold(field(payload, "hookName", "hook_event_name").Str(), "permissionRequest") {
		return
	}
	if encoded := jsonl.Parse([]byte(input.Str())); encoded.IsObject() { // early releases
		input = encoded
	}
	if tool == "Bash" && paths.IsWindows(record.Cwd) {
		tool = "powershell"
	}

	digest := fnv.New64a()
	digest.Write([]byte(record.Thread + "\x00" + tool + "\x00"))
	digest.Write(input.Raw())
	call := strconv.FormatUint(digest.Sum64(), 36) + "@"
	id := call + strconv.FormatInt(record.Time.UnixMilli(), 10)

	outcome, failure := field(payload, "toolResult", "tool_result"), payload.Get("error")
	if !outcome.Exists() && !failure.Exists() {
		// Two like calls may begin in one millisecond.
		for slices.Contains(p.Open, id) {
			id += "+"
		}
		p.Open = remember(p.Open, id)
		toolCall(id, tool, input, sink)
		return
	}
	// The latest like call is the one: an earlier one may have been denied, and never ends.
	for i, open := range slices.Backward(p.Open) {
		if strings.HasPrefix(open, call) {
			id, p.Open = open, slices.Delete(p.Open, i, i+1)
			break
		}
	}
	toolCall(id, tool, input, sink)
	result := success(id, field(outcome, "textResultForLlm", "text_result_for_llm"))
	switch kind := field(outcome, "resultType", "result_type"); {
	case kind.Is("denied") || kind.Is("rejected"):
		result.Status = agent.Denied
	case !outcome.Exists():
		result.Status, result.Output = agent.Failed, failure.Str
	case !kind.Is("success"):
		result.Status = agent.Failed
	}
	sink.Result(result)
}
