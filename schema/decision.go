package schema

import "time"

// Guard is how strictly the hook treats a contest's rivals.
type Guard string

// The guards.
const (
	GuardOff  Guard = "off"
	GuardWarn Guard = "warn"
	GuardAsk  Guard = "ask"
	GuardDeny Guard = "deny"
)

// The actions of a Decision that are no contest's guard.
const (
	// ActionAllow is the person allowing a rival for the rest of the session.
	ActionAllow Guard = "allow"
	// ActionRemind is the hook telling the model which skill a prompt's job is for.
	ActionRemind Guard = "remind"
)

// Decision is the hook stepping in: on a call that would have used a rival or
// broken a rule, or on a prompt, with a reminder or an allowance.
type Decision struct {
	Row
	At time.Time `json:"at"`
	// Action is GuardWarn, GuardAsk, GuardDeny, ActionAllow or ActionRemind.
	Action Guard `json:"action"`
	// Via is the route to the rival. It may be empty for a rule, and is for a prompt.
	Via Via `json:"via"`
	// Rule is empty for a contest. Contest and the rival's fields are empty for a rule.
	// A constraint that was enforced is the rule CONTEST/CONSTRAINT. A reminder has no rival.
	Rule         string `json:"rule"`
	Contest      string `json:"contest"`
	Rival        string `json:"rival"`
	RivalDir     string `json:"rival_dir"`
	RivalScope   Scope  `json:"rival_scope"`
	RivalVersion string `json:"rival_version"`
	// ThenIntended is set where the session used the intended skill afterwards.
	ThenIntended bool `json:"then_intended"`
}

func (r *Decision) check(c *checker) {
	c.time("at", r.At)
	oneOf(c, "action", r.Action, GuardWarn, GuardAsk, GuardDeny, ActionAllow, ActionRemind)
	oneOf(c, "via", r.Via, ViaTool, ViaUser, ViaRead, ViaShell, ViaPreload, "")
	c.text("rule", r.Rule)
	c.text("contest", r.Contest)
	c.text("rival", r.Rival)
	if r.RivalDir != "" || r.RivalScope != "" || r.RivalVersion != "" {
		c.copy("rival ", r.RivalDir, r.RivalScope, r.RivalVersion)
	}
}
