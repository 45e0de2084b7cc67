package collector

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	mathrand "math/rand/v2"
	"runtime"
	"time"

	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/schema"
)

const (
	heartbeatInterval = time.Minute
	// firstHeartbeat leaves time to find the transcripts, and to connect.
	firstHeartbeat = 2 * time.Second
)

// beat sends heartbeats until ctx ends. They bypass the outbox: one that can't
// be sent now is worth nothing later.
func (c *Collector) beat(ctx context.Context, publisher Publisher) {
	for delay := firstHeartbeat; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
		if c.sendHeartbeat(ctx, publisher) == nil {
			// The jitter spreads a fleet that reconnects at once.
			delay = heartbeatInterval - mathrand.N(heartbeatInterval/10)
		} else {
			delay = min(2*delay, maxRetry)
		}
	}
}

func (c *Collector) sendHeartbeat(ctx context.Context, publisher Publisher) error {
	status, now := c.Status(), storable(c.machine.World.Now())
	heartbeat := schema.Heartbeat{
		Row: schema.Row{ID: "heartbeat"}, At: now, Version: privacy.Text(status.Version), OS: runtime.GOOS,
		Files: uint64(status.Files), PendingFiles: uint64(status.PendingFiles),
		OutboxBytes: uint64(status.OutboxBytes), OutboxBatches: uint64(status.OutboxBatches), OldestQueuedAt: storable(cmp.Or(status.OldestQueuedAt, now)),
		Faults: uint64(status.Faults), Paused: status.Paused != "", Degraded: status.Degraded != "",
	}
	envelope, _ := json.Marshal(schema.Envelope{Version: schema.Version, QueuedAt: now, Machines: []schema.MachineUpdate{{ // events always encode
		Machine: privacy.Text(c.reducer.Machine), Team: privacy.Text(c.reducer.Team), Revision: uint64(now.UnixMicro()) + 1,
		MachineRows: schema.MachineRows{Heartbeats: []schema.Heartbeat{heartbeat}},
	}}})
	err := publisher.Publish(ctx, rand.Text()[:batchIDBytes], envelope)
	if ctx.Err() == nil && err == nil {
		c.noteDelivery(1, nil)
	} else if ctx.Err() == nil {
		c.noteDelivery(0, err)
	}
	return err
}

// storable returns the nearest time that the centre accepts, however wrong the
// clock is.
func storable(t time.Time) time.Time {
	latest := time.Date(2148, 1, 1, 0, 0, 0, 0, time.UTC)
	return time.UnixMilli(min(max(t.UnixMilli(), 0), latest.UnixMilli())).UTC()
}
