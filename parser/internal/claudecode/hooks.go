package claudecode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

// maxOpenCalls is far more than run at once.
const maxOpenCalls = 64

// claim knows Claude Code's payloads from their imitators' by having no time
// and no turn, and for certain by the transcript's place.
func claim(payload jsonl.Value) (string, agent.Certainty) {
	id := payload.Get("session_id").Str()
	transcript := strings.ReplaceAll(payload.Get("transcript_path").Str(), `\`, "/")
	switch {
	case !payload.Get("hook_event_name").IsString() || strings.Contains(transcript, "/chats/"):
		return "", agent.NotMine
	case payload.Get("conversation_id").Exists(): // Cursor runs these hooks too, with payloads of its own
		return "", agent.NotMine
	case strings.Contains(transcript, "/projects/") && strings.HasSuffix(transcript, "/"+id+".jsonl"):
		return id, agent.Certain
	case payload.Get("timestamp").Exists() || payload.Get("turn_id").Exists():
		return "", agent.NotMine
	}
	return id, agent.Plausible
}

// hookParser passes on no compaction. Claude Code puts invoked skills back after
// one, and no payload says which.
type hookParser struct {
	// Open holds the calls seen before they ran. A payload from after a command
	// has the folder that it ended in, so it must not be followed a second time.
	Open []string `json:"open,omitempty"`
	// Typed numbers the typed skills, which have no id.
	Typed int `json:"typed,omitempty"`
	// Prompts numbers the turns, for releases that give them no id.
	Prompts int `json:"prompts,omitempty"`
}

// turnOf returns "" for a payload that is in the same turn as the one before.
func (p *hookParser) turnOf(payload jsonl.Value) string {
	id := payload.Get("prompt_id").Str()
	if id != "" || !payload.Get("hook_event_name").Is("UserPromptSubmit") {
		return id
	}
	p.Prompts++
	return strconv.Itoa(p.Prompts)
}

func (p *hookParser) Parse(payload jsonl.Value, sink agent.Sink) {
	sink.Begin(agent.Record{
		Session: payload.Get("session_id").Str(), Thread: payload.Get("agent_id").Str(), Time: payload.Get("timestamp").Time(),
		Cwd: payload.Get("cwd").Str(), Model: payload.Get("model").Str(), Turn: p.turnOf(payload),
	})
	id := payload.Get("tool_use_id").Str()
	switch payload.Get("hook_event_name").Str() {
	case "UserPromptSubmit":
		prompt(textOf(payload.Get("prompt")), sink)
	case "UserPromptExpansion":
		p.expansion(payload, sink)
	case "Stop":
		sink.Reply(payload.Get("last_assistant_message").Str)
	case "PreToolUse":
		p.call(payload, sink)
	case "PostToolUse":
		response := payload.Get("tool_response")
		p.call(payload, sink)
		sink.Result(agent.Result{ID: id, Status: agent.Done, Output: func() string {
			return cmp.Or(textOf(response), response.Get("content").Str(), response.Get("stdout").Str()+"\n"+response.Get("stderr").Str())
		}})
	case "PostToolUseFailure":
		p.call(payload, sink)
		sink.Result(agent.Result{ID: id, Status: agent.Failed, Output: payload.Get("error").Str})
	case "PermissionDenied":
		p.call(payload, sink)
		sink.Result(agent.Result{ID: id, Status: agent.Denied})
	case "PostToolBatch":
		// This alone shows the calls that were refused or never started.
		for call := range payload.Get("tool_calls").Items() {
			p.call(call, sink)
			output := textOf(call.Get("tool_response"))
			sink.Result(agent.Result{ID: call.Get("tool_use_id").Str(), Status: statusOf(output), Output: func() string { return output }})
		}
	}
}

func (p *hookParser) call(payload jsonl.Value, sink agent.Sink) {
	id := payload.Get("tool_use_id").Str()
	if !slices.Contains(p.Open, id) {
		p.Open = append(p.Open[max(0, len(p.Open)+1-maxOpenCalls):], id)
		toolCall(id, payload.Get("tool_name").Str(), payload.Get("tool_input"), sink)
	}
}

func statusOf(output string) agent.Status {
	switch {
	case isDenial(output):
		return agent.Denied
	case strings.HasPrefix(output, "<tool_use_error>"), strings.HasPrefix(output, "Exit code "), strings.HasPrefix(output, "File does not exist"):
		return agent.Failed
	}
	return agent.Done
}

func (p *hookParser) expansion(payload jsonl.Value, sink agent.Sink) {
	if kind := payload.Get("expansion_type"); kind.Exists() && !kind.Is("slash_command") {
		return
	}
	scopes := map[string]schema.Scope{
		"policySettings": schema.ScopeManaged, "userSettings": schema.ScopePersonal, "projectSettings": schema.ScopeProject,
		"plugin": schema.ScopePlugin, "bundled": schema.ScopeBundled,
	}
	name := payload.Get("command_name").Str()
	p.Typed++
	sink.Prompt(payload.Get("prompt").Str())
	sink.Load(agent.Load{
		ID: "typed " + cmp.Or(payload.Get("prompt_id").Str(), strconv.Itoa(p.Typed)) + " " + name, Via: schema.ViaUser,
		Name: name, Scope: scopes[payload.Get("command_source").Str()], Status: agent.Done,
	})
}
