package collector

import (
	"context"
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/outbox"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/instrument"
)

// Status is how a collector is doing. It holds paths, so it stays on the machine.
type Status struct {
	ID      string `json:"id"`
	Running bool   `json:"running"`
	PID     int    `json:"pid,omitempty"`
	Version string `json:"version"`

	Sources []Source `json:"sources"`
	// Files counts the transcripts found, and PendingFiles those not read to their end.
	Files        int `json:"files"`
	PendingFiles int `json:"pending_files"`

	OutboxBytes    int64     `json:"outbox_bytes"`
	OutboxLimit    int64     `json:"outbox_limit"`
	OutboxBatches  int       `json:"outbox_batches"`
	OldestQueuedAt time.Time `json:"oldest_queued_at,omitzero"`
	// LastAck is when the centre last took a batch or a heartbeat.
	LastAck time.Time `json:"last_ack,omitzero"`

	// Rules says what each rule on repositories has matched. HeldBack counts the
	// sessions that the rules keep on the machine.
	Rules    []RuleMatches `json:"rules,omitempty"`
	HeldBack int           `json:"held_back"`
	// UnknownRepo counts those of them that are kept only because their repository
	// can't be established. UnknownFolders names the first few of their folders.
	UnknownRepo    int      `json:"unknown_repo"`
	UnknownFolders []string `json:"unknown_folders,omitempty"`

	// Faults counts the bad input met since the collector started.
	Faults       int64   `json:"faults"`
	RecentFaults []Fault `json:"recent_faults,omitempty"`
	// Paused is why reading waits, Undelivered why publishing fails, and Degraded
	// why file notifications are off. Each is empty if all is well.
	Paused      string `json:"paused,omitempty"`
	Undelivered string `json:"undelivered,omitempty"`
	Degraded    string `json:"degraded,omitempty"`
	// ClockBehind is set while the newest transcript was written in the future.
	ClockBehind bool `json:"clock_behind,omitempty"`
	// DamagedState is the path of a state file that was or will be set aside.
	DamagedState string `json:"damaged_state,omitempty"`
}

// Fault is one piece of bad input that was passed over: its File, Line and Cause.
type Fault = fault.Fault

// Source is an agent whose transcripts were found.
type Source struct {
	Agent  string    `json:"agent"`
	Files  int       `json:"files"`
	Newest time.Time `json:"newest"`
}

// Status returns the collector's state now. It is safe to call from any goroutine.
func (c *Collector) Status() Status {
	status := c.board.read()
	status.Faults, status.RecentFaults = c.board.warnings.total.Load(), c.board.warnings.latest()
	status.OutboxBytes = c.outbox.Bytes()
	_ = c.store.View(func(tx *bolt.Tx) error { // reading and publishing report a state that fails
		status.OutboxBatches, status.OldestQueuedAt = outbox.Count(tx)
		return nil
	})
	return status
}

// Ready returns nil while events flow. Its errors hold no path or cause, so
// anyone may see them.
func (c *Collector) Ready(context.Context) error {
	status := c.board.read()
	switch {
	case status.Undelivered != "":
		return errors.New("events can't be sent")
	case status.Paused != "":
		return errors.New("reading is paused")
	case c.board.isStalled():
		return errors.New("reading is stalled")
	}
	return nil
}

// measure reduces the status, which holds paths, to numbers.
func (c *Collector) measure() instrument.CollectorState {
	s := c.Status()
	return instrument.CollectorState{
		Files: int64(s.Files), PendingFiles: int64(s.PendingFiles), Faults: s.Faults,
		OutboxBytes: s.OutboxBytes, OutboxBatches: int64(s.OutboxBatches), OldestQueuedAt: s.OldestQueuedAt,
		Paused: s.Paused != "", Degraded: s.Degraded != "",
	}
}
