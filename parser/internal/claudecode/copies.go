package claudecode

import (
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// This file handles the records that also stand in another file.

// isCopy recognises a fork's copied history from this file alone. After
// /branch each copy says so. Otherwise copied answers name the session that they
// came from, and copied prompts keep their turn's id. Whatever came before one
// of those was copied too.
func (p *parser) isCopy(record jsonl.Value, sink agent.Sink) bool {
	branched := record.Get("forkedFrom").IsObject()
	if p.record.Thread != "" {
		return branched
	}
	origin := record.Get("requestSessionId")
	marked := branched || origin.IsString() && !origin.Is(p.record.Session)
	if !p.Answered && !marked {
		turn, prompt := record.Get("turnPromptId"), record.Get("promptId")
		marked = turn.IsString() && prompt.IsString() && !turn.Is(prompt.Str())
	}
	switch {
	case marked:
		if !p.Answered && !p.InCopy {
			sink.Begin(p.record)
			sink.Forget()
			*p = parser{InCopy: true, Conversing: true, OpenedAt: p.OpenedAt, CopiedUntil: p.CopiedUntil, record: p.record}
		}
		if !p.Answered && p.record.Time.After(p.CopiedUntil) {
			p.CopiedUntil = p.record.Time
		}
		return true
	case !p.CopiedUntil.IsZero() && !p.record.Time.After(p.CopiedUntil):
		return true
	case p.Answered && !p.InCopy:
	case record.Get("type").Is("assistant"):
		p.InCopy, p.Answered = false, p.Answered || p.record.Model != ""
	case p.InCopy && record.Get("type").Is("user"):
		p.InCopy = record.Get("isMeta").Bool() || record.Get("message", "content").First().Get("type").Is("tool_result")
	}
	return p.InCopy
}

// noteQueued keeps the time of a prompt that was queued before any message.
func (p *parser) noteQueued(record jsonl.Value) {
	if !p.Conversing && p.OpenedAt.IsZero() {
		p.OpenedAt = record.Get("timestamp").Time()
	}
}

// forkedAt knows the desktop app's forks, whose copies bear no mark: the file
// opens with the fork's own first prompt being queued, and older answers follow.
func (p *parser) forkedAt(record jsonl.Value) time.Time {
	if p.record.Time.Before(p.OpenedAt) && record.Get("type").Is("assistant") {
		return p.OpenedAt
	}
	return time.Time{}
}

// isRelay reports whether a progress record holds a message of a subagent.
func isRelay(record jsonl.Value) bool {
	data := record.Get("data")
	return data.Get("agentId").IsString() && data.Get("message", "message", "content").Exists()
}

// relay gives the subagent's message in a progress record. It has a parser of
// its own, since it is no step of the parent's turn.
func (p *parser) relay(record jsonl.Value, sink agent.Sink) {
	message := record.Get("data", "message")
	subagent := parser{record: p.record}
	r := &subagent.record
	r.Relayed = true
	r.Thread = record.Get("data", "agentId").Str()
	r.ID = message.Get("uuid")
	if at := message.Get("timestamp").Time(); !at.IsZero() {
		r.Time = at
	}
	if r.Thread == "" {
		return
	}
	sink.Begin(*r)
	switch kind := message.Get("type"); {
	case kind.Is("assistant"):
		subagent.assistant(message, sink)
	case kind.Is("user"):
		subagent.user(message, sink)
	}
}
