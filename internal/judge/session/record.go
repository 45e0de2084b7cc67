package session

import (
	"time"

	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Record is one thing that the hook saw or did. It has either a Snapshot or a
// Decision. Package guardlog stores it as JSON, so its keys must not change.
type Record struct {
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Session string    `json:"session"`
	Cwd     string    `json:"cwd,omitempty"`
	// Snapshot is the inventory at the session's start.
	Snapshot *skills.Inventory `json:"-"`
	// Enforced goes with a Snapshot. It holds "warn", "ask" or "deny" for each contest
	// that the hook guards in this session, since the policy may change later.
	Enforced map[string]string `json:"enforced,omitempty"`
	Decision *Decision         `json:"decision,omitempty"`
}

// Decision is the guard stepping in on a call or a prompt.
type Decision struct {
	CallID string `json:"call_id,omitempty"`
	// Action is one of the constants below.
	Action string `json:"action"`
	// Via is the route to the rival. It may be empty for a rule.
	Via schema.Via `json:"via,omitempty"`
	// Contest and Rival are set where the call would have used a rival, and Rule
	// where it would have broken one.
	Contest string      `json:"contest,omitempty"`
	Rule    string      `json:"rule,omitempty"`
	Rival   skills.Copy `json:"rival,omitzero"`
}

// The values of Decision.Action.
const (
	Deny = "deny"
	Warn = "warn"
	// Ask leaves a call to the agent's permission prompt.
	Ask = "ask"
	// Allow and Remind answer a prompt, so they have no Via. Remind has no Rival.
	Allow  = "allow"
	Remind = "remind"
)
