package collector

import (
	"cmp"
	"context"
	"encoding/json"
	mathrand "math/rand/v2"
	"runtime"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/skilltail/skilltail/collector/internal/outbox"
	"github.com/skilltail/skilltail/collector/internal/revise"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/schema"
)

const (
	heartbeatInterval = time.Minute
	// firstHeartbeat leaves time to find the transcripts, and to connect.
	firstHeartbeat = 2 * time.Second
	heartbeatRetry = 30 * time.Second
)

// beat sends heartbeats until ctx ends. They bypass the outbox: one that can't
// be sent now is worth nothing later.
func (c *Collector) beat(ctx context.Context, publisher Publisher) {
	// Only the first heartbeat is worth hurrying for.
	var retries backoff.BackOff = &backoff.ExponentialBackOff{
		InitialInterval: 2 * firstHeartbeat, Multiplier: 2, MaxInterval: heartbeatRetry,
	}
	delay := firstHeartbeat
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
		if err := c.sendHeartbeat(ctx, publisher); err != nil {
			delay = retries.NextBackOff()
			continue
		}
		// The jitter spreads a fleet that reconnects at once.
		delay = heartbeatInterval - mathrand.N(heartbeatInterval/10)
		retries = backoff.NewConstantBackOff(heartbeatRetry)
	}
}

func (c *Collector) sendHeartbeat(ctx context.Context, publisher Publisher) error {
	if c.reader.isEphemeral() {
		return nil
	}
	status, now := c.Status(), revise.Storable(c.reader.machine.World.Now())
	rows := schema.MachineRows{Heartbeats: []schema.Heartbeat{{
		Row: schema.Row{ID: "heartbeat"}, At: now, Version: privacy.Text(status.Version), OS: runtime.GOOS,
		Files: uint64(status.Files), PendingFiles: uint64(status.PendingFiles),
		OutboxBytes: uint64(status.OutboxBytes), OutboxBatches: uint64(status.OutboxBatches),
		OldestQueuedAt: revise.Storable(cmp.Or(status.OldestQueuedAt, now)),
		Faults:         uint64(status.Faults), Paused: status.Paused != "", Degraded: status.Degraded != "",
	}}}
	if c.options.Guards != nil {
		rows.Heartbeats[0].Guards = c.options.Guards()
	}
	c.notePolicy(&rows.Heartbeats[0])
	heartbeat := schema.Envelope{
		Version: schema.Version, QueuedAt: now,
		Machines: revise.MachineUpdates(c.reader.reducer, uint64(now.UnixMicro())+1, rows),
	}
	heartbeat.Clean()
	envelope, _ := json.Marshal(heartbeat) // events always encode

	err := publisher.Publish(ctx, outbox.NewBatchID(), envelope)
	if ctx.Err() == nil { // stopping says nothing of the centre
		c.board.noteHeartbeat(err)
	}
	return err
}
