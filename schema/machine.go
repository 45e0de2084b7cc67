package schema

import "time"

// MachineUpdate carries rows that describe a collector's machine, not a session.
// A row replaces the same collector's row of the same kind and ID.
type MachineUpdate struct {
	Machine  string `json:"machine"`
	Team     string `json:"team"`
	Revision uint64 `json:"revision"`
	MachineRows
}

// MachineRows holds a machine's events, by kind. Each field's JSON name is also
// the name of its view in ClickHouse.
type MachineRows struct {
	Readings []Reading `json:"readings,omitempty"`
}

// Reading says how well one file of one agent has been understood, so that a
// change of format shows as a fault and not as silence.
type Reading struct {
	Row
	Agent        string `json:"agent"`
	AgentVersion string `json:"agent_version"`
	// At is when the file last changed.
	At      time.Time `json:"at"`
	Records uint64    `json:"records"`
	// Unreadable counts damaged lines, and records that the parser needs but
	// can't understand.
	Unreadable uint64 `json:"unreadable"`
	// Unattributed counts calls that seem to concern a skill, but not which.
	Unattributed uint64 `json:"unattributed"`
}

func (u *MachineUpdate) validate() error {
	var c checker
	c.text("machine", u.Machine)
	c.text("team", u.Team)
	if u.Revision == 0 {
		c.fail("revision", "is missing")
	}
	checkRows(&c, "readings", u.Readings)
	return c.err
}

func (r *Reading) check(c *checker) {
	c.required("agent", r.Agent)
	c.text("agent_version", r.AgentVersion)
	c.time("at", r.At)
}
