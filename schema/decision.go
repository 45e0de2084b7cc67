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

// Decision is a call that the hook denied or warned of, because it would have
// used a rival or broken a rule.
type Decision struct {
	Row
	At time.Time `json:"at"`
	// Action is GuardWarn or GuardDeny.
	Action Guard `json:"action"`
	// Via is the route to the rival. It may be empty for a rule.
	Via Via `json:"via"`
	// Rule is empty for a contest. Contest and the rival's fields are empty for a rule.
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
	oneOf(c, "action", r.Action, GuardWarn, GuardDeny)
	oneOf(c, "via", r.Via, ViaTool, ViaUser, ViaRead, ViaShell, ViaPreload, "")
	c.text("rule", r.Rule)
	c.text("contest", r.Contest)
	c.text("rival", r.Rival)
	if r.RivalDir != "" || r.RivalScope != "" || r.RivalVersion != "" {
		c.copy("rival ", r.RivalDir, r.RivalScope, r.RivalVersion)
	}
}
