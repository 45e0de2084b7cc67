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
	Readings   []Reading   `json:"readings,omitempty"`
	Heartbeats []Heartbeat `json:"heartbeats,omitempty"`
	Installs   []Install   `json:"installs,omitempty"`
	Scripts    []Script    `json:"scripts,omitempty"`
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

// Heartbeat says that a collector is alive, and how far behind it is. The one
// that arrives last is kept, whatever the collector's clock says.
type Heartbeat struct {
	Row
	// At is by the collector's own clock.
	At      time.Time `json:"at"`
	Version string    `json:"version"`
	OS      string    `json:"os"`
	// Files counts the transcripts found, and PendingFiles those not read to their end.
	Files         uint64 `json:"files"`
	PendingFiles  uint64 `json:"pending_files"`
	OutboxBytes   uint64 `json:"outbox_bytes"`
	OutboxBatches uint64 `json:"outbox_batches"`
	// OldestQueuedAt equals At while the outbox is empty.
	OldestQueuedAt time.Time `json:"oldest_queued_at"`
	// Faults counts the bad input met since the collector started.
	Faults uint64 `json:"faults"`
	// Paused means that reading waits, as for a full outbox or disk.
	Paused bool `json:"paused"`
	// Degraded means that file notifications failed, so the collector polls.
	Degraded bool `json:"degraded"`

	// Guards has the agents on the machine that the guard can serve. It is empty
	// where that is unknown, as from an older collector.
	Guards Guards `json:"guards"`
	// Policy is the digest of the pushed policy in force, and PolicyOffered that
	// of the one which the centre last offered. Each is empty if there is none.
	Policy        string `json:"policy"`
	PolicyOffered string `json:"policy_offered"`
	// PolicyAnswered means that the centre answered when it was last asked for a
	// policy. Without that, nobody knows whether PolicyOffered is the newest.
	PolicyAnswered bool `json:"policy_answered"`
	// PolicyUnreadable means that the offered policy can't be read or kept.
	PolicyUnreadable bool `json:"policy_unreadable"`
}

func (u *MachineUpdate) validate() error {
	var c checker
	c.text("machine", u.Machine)
	c.text("team", u.Team)
	if u.Revision == 0 {
		c.fail("revision", "is missing")
	}
	checkRows(&c, "readings", u.Readings)
	checkRows(&c, "heartbeats", u.Heartbeats)
	checkRows(&c, "installs", u.Installs)
	checkRows(&c, "scripts", u.Scripts)
	return c.err
}

func (r *Reading) check(c *checker) {
	c.required("agent", r.Agent)
	c.text("agent_version", r.AgentVersion)
	c.time("at", r.At)
}

func (h *Heartbeat) check(c *checker) {
	c.time("at", h.At)
	c.text("version", h.Version)
	c.text("os", h.OS)
	c.time("oldest_queued_at", h.OldestQueuedAt)
	h.Guards.check(c)
	c.text("policy", h.Policy)
	c.text("policy_offered", h.PolicyOffered)
}
