package agent

import (
	"bytes"
	"strings"

	"github.com/skilltail/skilltail/internal/jsonl"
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
func UnknownTool(name string, input jsonl.Value, sink Sink) {
	if strings.HasPrefix(name, "mcp_") {
		return
	}
	if strings.Contains(strings.ToLower(name), "skill") || bytes.Contains(input.Raw(), []byte(`SKILL.md"`)) {
		sink.Unattributed("a tool that this release doesn't know seems to have reached a skill")
	}
}
