package openclaw

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/patch"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
)

func (s *session) call(call pifamily.ToolCall, sink agent.Sink) {
	if isMasked(call) {
		sink.Misfit(agent.Misfit{ID: call.ID, Cause: maskedCause, OfSkill: true})
	}
	onFile := func(op agent.Op) {
		if alias := call.Arguments.Get("file_path").Str(); alias != "" && call.Path() == "" {
			sink.Call(agent.Call{ID: call.ID, Op: op, Paths: []string{alias}})
		} else {
			call.OnFile(op, sink)
		}
	}
	switch call.Name {
	case "read":
		onFile(agent.Read)
	case "write":
		onFile(agent.Write)
	case "edit":
		onFile(agent.Edit)
	case "apply_patch":
		patch.Give(call.ID, call.Arguments.Get("input").Str(), sink)
	case "exec", "bash":
		if call.Arguments.Get("code").Exists() {
			return // a script of code mode, whose calls are stored as nested ones
		}
		shell := agent.Bash
		if paths.IsWindows(s.Cwd) {
			shell = agent.PowerShell
		}
		call.InShell(shell, call.Arguments.Get("workdir").Str(), sink)
	case "tool_call": // the inner call is stored as a nested one
	case "ls", "process", "tool_search", "tool_describe", "tool_search_code", "skill_workshop", "message", "web_fetch", "web_search",
		"memory_search", "sessions_spawn", "sessions_send":
	default:
		agent.UnknownTool(call.ID, call.Name, call.Arguments, sink)
	}
}

// nested gives a call that was made through another tool. One record has its result too.
func (s *session) nested(details jsonl.Value, sink agent.Sink) {
	call := pifamily.ToolCall{ID: details.Get("toolCallId").Str(), Name: details.Get("toolName").Str(), Arguments: details.Get("input")}
	if call.ID == "" || call.Name == "" {
		sink.Unreadable("a nested tool call has no id or no name")
		return
	}
	content := details.Get("result", "content")
	result := agent.Result{ID: call.ID, Status: agent.Done, Output: pifamily.Text(content), Source: content}
	if details.Get("isError").Bool() {
		result.Status = agent.Failed
	}
	refined := refine(result, call.Name, details.Get("result", "details"))
	s.endedCall(call, result, refined.Status, sink)
	sink.Result(refined)
}

// refine tells how a call ended from its details, since isError says too little.
func refine(result agent.Result, tool string, details jsonl.Value) agent.Result {
	switch status := details.Get("status"); {
	case status.Is("blocked") && (details.Get("deniedReason").Is("steering") || details.Get("deniedReason").Is("run-aborted")):
		result.Status = agent.Skipped // overtaken, and not refused
	case status.Is("blocked"), status.Is("error") && hasPrefix(details.Get("error"), "exec denied"):
		result.Status = agent.Denied
	case tool != "exec" && tool != "bash":
		if status.Is("error") {
			result.Status = agent.Failed
		}
	case status.Is("error"):
		result.Status = agent.Unstarted
	case status.Is("running"): // it goes on in the background
		result.Status = agent.Unseen
	case status.Is("approval-pending"), status.Is("approval-unavailable"):
		result.Status = agent.Skipped
	case status.Is("failed"), details.Get("exitCode").Int() != 0:
		result.Status = agent.Failed
	}
	return result
}

func hasPrefix(text jsonl.Value, prefix string) bool {
	return strings.HasPrefix(text.Head(100), prefix)
}
