package agent

import (
	"bytes"
	"strings"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// Hooks is an agent's dialect of hook payloads.
type Hooks struct {
	// Claim returns the id of the top-level session that a payload is about, and
	// how sure it is that this agent sent it. One log may mix agents whose
	// payloads look much alike.
	Claim func(payload jsonl.Value) (session string, certainty Certainty)
	// NewParser starts on the payloads of one session, subagents included. The
	// payload before a tool runs gives a Call or a pending Load, and the one
	// after gives the same again and its Result, so that either may be missing
	// from a log. Where payloads have no call id, the parser makes ids that are
	// the same on a reread.
	NewParser func(Host) Parser

	// The rest is set only for an agent that can be guarded.

	// Stage says at what point of a session a payload was sent.
	Stage func(payload jsonl.Value) Stage
	// Typed gives the names that a prompt calls as skills, which may not be
	// installed. It is nil where typed skills have a payload of their own.
	Typed func(payload jsonl.Value) []string
	// ByHand gives the part of a prompt that was typed, where the agent marks
	// what was pasted. If it is nil, all of the parser's prompt counts.
	ByHand func(payload jsonl.Value) string
	// Scheduled gives the prompt that a call would have the agent send later, in
	// a payload that can't be told from the user's. It may be nil.
	Scheduled func(payload jsonl.Value) string
	// CanAsk is set where a hook can leave a tool call to the permission prompt.
	CanAsk bool
	// Respond gives what a hook prints to answer a payload, or nil if there is
	// nothing that the agent would hear. It never approves a call, as that would
	// skip the user's own permission prompt. A denial at a stage that can't
	// block becomes a warning.
	Respond func(payload jsonl.Value, response Response) []byte
	// Setup says how to have the agent run a program as its hook.
	Setup func(Host, HookRequest) HookSetup
}

// Stage is a point of a session at which a hook runs.
type Stage uint8

// The stages.
const (
	StageOther Stage = iota
	StageSessionStart
	// StagePrompt has the user's words in the payload's "prompt".
	StagePrompt
	StageBeforeTool
	// StageBeforeTyped comes before a skill that the user typed is loaded. Where
	// the agent has Typed, it is a prompt as well.
	StageBeforeTyped
	// StageAfterTool is for an agent that gives the model no words before a call
	// unless it is denied. It only repeats a warning about a rival.
	StageAfterTool
)

// CanBlock reports whether a denial at this stage stops anything.
func (s Stage) CanBlock() bool { return s == StageBeforeTool || s == StageBeforeTyped }

// Response is a hook's answer. A denial has room for one reason: ForModel for
// a tool and ForUser for a typed skill, or the other where that one is empty.
type Response struct {
	Deny bool
	// Question, if set, has the agent ask the user's permission for a tool call,
	// with this as the reason. It needs Hooks.CanAsk, and a denial outranks it.
	Question string
	ForUser  string
	ForModel string
}

// Certainty is how sure an agent is that a payload is its own.
type Certainty uint8

// The certainties.
const (
	NotMine Certainty = iota
	// Plausible payloads have the agent's shape, which others share.
	Plausible
	// Certain ones have a field, event or transcript path that no other has.
	Certain
)

// UnknownTool is for a call of a tool that a parser has never heard of. If it
// looks as if it concerned a skill, it is counted as unattributed, since the
// agent may have renamed a tool.
//
// The id may be empty where the call is known to have succeeded, or no result tells.
func UnknownTool(id, name string, input jsonl.Value, sink Sink) {
	if strings.HasPrefix(name, "mcp_") {
		return
	}
	if strings.Contains(strings.ToLower(name), "skill") || bytes.Contains(input.Raw(), []byte(`SKILL.md"`)) {
		sink.Misfit(Misfit{ID: id, Cause: "a tool that this release doesn't know seems to have reached a skill", OfSkill: true})
	}
}
