// Package pifamily reads the records that pi and OpenClaw share. A session is a
// header and then entries, of which those of type "message" hold the conversation.
package pifamily

import (
	"strconv"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// Header is what a session's first record, of type "session", tells. No later
// entry repeats it, so a parser saves it.
type Header struct {
	Session string `json:"session,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	// Forked is when the session was made from another, and zero if it wasn't.
	Forked time.Time `json:"forked,omitzero"`
}

// ReadHeader reads a record of type "session".
func ReadHeader(record jsonl.Value) Header {
	h := Header{Session: record.Get("id").Str(), Cwd: record.Get("cwd").Str()}
	// The first format calls the parent "branchedFrom".
	if record.Get("parentSession").Exists() || record.Get("branchedFrom").Exists() {
		h.Forked = record.Get("timestamp").Time()
	}
	return h
}

// Copied reports whether an entry is history that a fork took over. Only its
// time tells, and only in a fork: elsewhere a prompt may precede the header.
func (h *Header) Copied(entry jsonl.Value) bool {
	if h.Forked.IsZero() {
		return false
	}
	written := entry.Get("timestamp").Time()
	return !written.IsZero() && written.Before(h.Forked)
}

// Record says where and when an entry was written, for Sink.Begin.
func (h *Header) Record(entry jsonl.Value) agent.Record {
	return agent.Record{
		Session: h.Session,
		Cwd:     h.Cwd,
		Time:    entry.Get("timestamp").Time(),
		Model:   entry.Get("message", "model").Str(),
	}
}

// EntryID returns an id that is unique within the session. Entries of the first
// format have none, and are told apart by their time.
func EntryID(entry jsonl.Value) string {
	if id := entry.Get("id").Str(); id != "" {
		return id
	}
	return strconv.FormatInt(entry.Get("timestamp").Time().UnixMilli(), 10)
}
