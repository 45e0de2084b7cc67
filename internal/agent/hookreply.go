package agent

import (
	"cmp"
	"encoding/json"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// HookReply is the answer to a hook in the form that several agents share.
type HookReply struct {
	Decision      string       `json:"decision,omitempty"`
	Reason        string       `json:"reason,omitempty"`
	SystemMessage string       `json:"systemMessage,omitempty"`
	Specific      HookSpecific `json:"hookSpecificOutput,omitzero"`
}

// HookSpecific is the part of a reply whose meaning depends on the event.
type HookSpecific struct {
	Event      string `json:"hookEventName,omitempty"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
	Context    string `json:"additionalContext,omitempty"`
}

// EncodeReply returns a struct of strings as a line of JSON, or nil if it is empty.
func EncodeReply[T comparable](reply T) []byte {
	var empty T
	if reply == empty {
		return nil
	}
	line, _ := json.Marshal(reply) // strings always encode
	return append(line, '\n')
}

// ToolReason is why a call is denied. It is never empty, as an agent may ignore
// a denial with no reason.
func (r Response) ToolReason() string { return cmp.Or(r.ForModel, r.ForUser, "Denied by skilltail.") }

// Stage is a Hooks.Stage for payloads that name their event.
func (e *StageEvents) Stage(payload jsonl.Value) Stage {
	for stage, event := range e {
		if event != "" && payload.Get("hook_event_name").Is(event) {
			return Stage(stage)
		}
	}
	return StageOther
}

// StageEvents has an agent's event for each Stage that it has.
type StageEvents [StageAfterTool + 1]string

// CommonReply answers in the dialect of Claude Code, which others imitate.
func CommonReply(stage Stage, payload jsonl.Value, response Response) []byte {
	event := payload.Get("hook_event_name").Str()
	reply := HookReply{SystemMessage: response.ForUser}
	switch {
	case response.Deny && stage == StageBeforeTool:
		reply.Specific = HookSpecific{Event: event, Permission: "deny", Reason: response.ToolReason()}
	case response.Question != "" && stage == StageBeforeTool:
		reply.Specific = HookSpecific{Event: event, Permission: "ask", Reason: response.Question, Context: response.ForModel}
	case response.Deny && stage == StageBeforeTyped:
		reply = HookReply{Decision: "block", Reason: cmp.Or(response.ForUser, response.ToolReason())}
	case response.ForModel != "" && stage != StageOther:
		reply.Specific = HookSpecific{Event: event, Context: response.ForModel}
	}
	return EncodeReply(reply)
}
