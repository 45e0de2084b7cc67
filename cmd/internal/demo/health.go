package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/schema"
)

// condition is how a machine's collector and hook stand at the end of the history.
type condition int

const (
	healthy condition = iota
	hookMissing
	hookBroken
	hooksOff
	oldRelease
	oldPolicy
	// backlogged is heard, but its events have been waiting in its outbox.
	backlogged
	asleep
	silent
	neverHeard
)

// conditions is dealt to each round of machines, by their place in it, and the rest
// are healthy.
var conditions = map[int]condition{
	6: hookMissing, 8: oldRelease, 13: silent, 16: asleep, 19: backlogged, 23: neverHeard, 26: hookBroken, 28: oldPolicy,
	33: oldRelease, 36: hooksOff, 38: asleep, 43: hookMissing, 46: asleep, 53: oldRelease, 56: silent,
}

const (
	conditionRound = 61
	heartbeatEvery = time.Minute
	newestRelease  = "1.4.0"
	earlierRelease = "1.3.2"
)

// lastDelivery returns when a machine's events stop arriving, or the zero time if they go on.
func (m *machine) lastDelivery(end time.Time) time.Time {
	ago := func(least, most time.Duration) time.Time {
		return end.Add(-least - time.Duration(m.random.Int64N(int64(most-least))))
	}
	switch m.condition {
	case backlogged, asleep:
		return ago(time.Hour, 14*time.Hour)
	case silent:
		return ago(4*day, 9*day)
	case neverHeard:
		return m.enrolled
	default:
		return time.Time{}
	}
}

func (m *machine) delivers() bool { return m.quietSince.IsZero() }

func (m *machine) isOnline() bool { return m.delivers() || m.condition == backlogged }

func (m *machine) guardState() schema.GuardState {
	switch m.condition {
	case hookMissing:
		return schema.GuardStateMissing
	case hookBroken:
		return schema.GuardStateBroken
	case hooksOff:
		return schema.GuardStateDisabled
	default:
		return schema.GuardStateReady
	}
}

// heartbeat is made up, since no hook is installed and no policy is pushed.
func (m *machine) heartbeat(at time.Time) *schema.Envelope {
	policy := pushed.Version{Text: "The organisation's second policy."}.Digest()
	beat := schema.Heartbeat{
		Row: schema.Row{ID: "heartbeat"}, At: at, Version: newestRelease, OS: m.system,
		Files: uint64(m.collector.Status().Files), OldestQueuedAt: at,
		Guards: schema.GuardsOf(map[string]schema.GuardState{m.model.agent.name: m.guardState()}),
		Policy: policy, PolicyOffered: policy, PolicyAnswered: true,
	}
	switch m.condition {
	case oldRelease:
		beat.Version = earlierRelease
	case oldPolicy:
		beat.Policy = pushed.Version{Text: "The organisation's first policy."}.Digest()
	case backlogged:
		beat.OldestQueuedAt = m.quietSince
		beat.OutboxBatches = uint64(at.Sub(m.quietSince) / (10 * time.Minute))
		beat.OutboxBytes = 2300 * beat.OutboxBatches
	default:
	}
	return &schema.Envelope{Version: schema.Version, QueuedAt: at, Machines: []schema.MachineUpdate{{
		Machine: m.name, Team: m.repo.team, Revision: uint64(at.UnixMicro()),
		MachineRows: schema.MachineRows{Heartbeats: []schema.Heartbeat{beat}},
	}}}
}

// beat sends a heartbeat, if the machine is online and one is due.
func (m *machine) beat(ctx context.Context, now time.Time) error {
	if !m.isOnline() || now.Sub(m.lastBeat) < heartbeatEvery {
		return nil
	}
	m.lastBeat = now
	envelope, err := json.Marshal(m.heartbeat(now))
	if err == nil {
		err = m.publisher.Publish(ctx, rand.Text(), envelope)
	}
	if err != nil {
		return fmt.Errorf("simulated machine %s: %w", m.name, err)
	}
	return nil
}

// recordPast stores what the centre would have noted at the time: each
// enrolment, and the last heartbeat of each machine that has gone quiet.
func (f *Fleet) recordPast(ctx context.Context) error {
	var enrolments []store.Enrolment
	var lastBeats []store.Batch
	for _, m := range f.machines {
		id := m.collector.ID()
		enrolments = append(enrolments, store.Enrolment{Collector: id, Team: m.repo.team, At: m.enrolled, ChangedAt: m.enrolled})
		if m.condition == asleep || m.condition == silent {
			lastBeats = append(lastBeats, store.Batch{Collector: id, Envelope: m.heartbeat(m.quietSince)})
		}
	}
	if err := f.config.Store.InsertEnrolments(ctx, enrolments); err != nil {
		return err
	}
	return f.config.Store.InsertPastHeartbeats(ctx, lastBeats)
}
