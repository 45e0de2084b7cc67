package qwen

import (
	"cmp"
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/geminifamily"
	"github.com/skilltail/skilltail/schema"
)

// claim tells Qwen's payloads from Claude Code's by their time, and from Gemini
// CLI's by their permission mode and their transcript's name.
func claim(payload jsonl.Value) (string, agent.Certainty) {
	session := payload.Get("session_id").Str()
	if session == "" || !payload.Get("hook_event_name").IsString() || !payload.Get("timestamp").IsString() {
		return "", agent.NotMine
	}
	dir, file := path.Split(strings.ReplaceAll(payload.Get("transcript_path").Str(), "\\", "/"))
	switch {
	case payload.Get("tool_call_id").Exists(), path.Base(dir) == "chats" && file == session+".jsonl":
		return session, agent.Certain
	case payload.Get("permission_mode").Exists():
		return session, agent.Plausible
	}
	return "", agent.NotMine
}

// hookParser needs no memory, as each payload repeats its call.
type hookParser struct{}

func (*hookParser) Parse(payload jsonl.Value, sink agent.Sink) {
	cwd := payload.Get("cwd").Str()
	sink.Begin(agent.Record{
		Session: payload.Get("session_id").Str(), Thread: payload.Get("agent_id").Str(),
		Time: payload.Get("timestamp").Time(), Cwd: cwd, Model: payload.Get("model").Str(),
	})
	switch payload.Get("hook_event_name").Str() {
	case "UserPromptSubmit":
		text := payload.Get("submitted_prompt")
		if !text.IsString() {
			text = payload.Get("prompt")
		}
		// The event fires again after each round of tools, with no text.
		if baseDir(text) == "" && text.Str() != "" {
			geminifamily.Wording.Give(text.Str(), sink)
		}
	case "UserPromptExpansion":
		name := payload.Get("command_name").Str()
		sink.Prompt("/" + name + " " + payload.Get("command_args").Str())
		if dir := baseDir(payload.Get("prompt")); dir != "" {
			sink.Load(agent.Load{ID: name + "@" + payload.Get("timestamp").Str(), Via: schema.ViaUser, Name: name, Dir: dir, Status: agent.Done})
		}
	case "PostCompact":
		sink.Compacted()
	case "PreToolUse":
		hookCall(payload, cwd, sink)
	case "PostToolUse", "PostToolUseFailure":
		end := hookCall(payload, cwd, sink)
		end.failure, end.output = payload.Get("error"), payload.Get("tool_response", "llmContent")
		if end.output.IsArray() {
			end.output = end.output.First().Get("text")
		}
		end.give(sink)
	case "PostToolBatch": // the only event after a denial or a call of an unknown skill
		for call := range payload.Get("tool_calls").Items() {
			end, summary := hookCall(call, cwd, sink), call.Get("tool_response")
			response := summary.Get("response_parts").First().Get("functionResponse", "response")
			end.output, end.failure = response.Get("output"), response.Get("error")
			end.errorType, end.execution, end.status = summary.Get("error_type"), summary.Get("execution_status"), call.Get("status")
			end.give(sink)
		}
	case "Stop":
		if reply := payload.Get("last_assistant_message"); reply.IsString() {
			sink.Reply(reply.Str)
		}
	}
}

// hookCall gives a call under the id that is the same in all its events.
func hookCall(call jsonl.Value, cwd string, sink agent.Sink) ending {
	end := ending{id: cmp.Or(call.Get("tool_call_id").Str(), call.Get("tool_use_id").Str()), tool: call.Get("tool_name").Str()}
	toolCall(end.id, end.tool, call.Get("tool_input"), cwd, sink)
	return end
}
