package desk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/bus"
)

const (
	// gatherFor makes one batch of the machines that join at once.
	gatherFor   = time.Second
	followPause = 2 * time.Second
	// replayEvery refills a copy that was lost, or restored from a backup.
	replayEvery = time.Hour
)

// Change is an enrolment as it has stood since a time on NATS's clock.
type Change struct {
	Enrolment
	Since time.Time
}

// Follow hands record every enrolment and then each change, until ctx ends. After
// a failure, and now and then, it starts over, so record must take repeats.
func Follow(ctx context.Context, config Config, record func(context.Context, []Change) error) {
	var reported string
	for {
		err := follow(ctx, config, record)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			reported = ""
		} else if err.Error() != reported {
			reported = err.Error()
			config.Logger.Warn("enrolments are not reaching the dashboards; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(followPause):
		}
	}
}

// follow returns nil when it is time to start over.
func follow(ctx context.Context, config Config, record func(context.Context, []Change) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn, err := bus.Dial(config.URLs, config.Logger, append([]nats.Option{nats.Name("skilltail roster")}, config.Options...)...)
	if err != nil {
		return err
	}
	defer conn.Close()
	watcher, err := watchEnrolments(ctx, conn)
	if err != nil {
		return err
	}

	var changes []Change
	var gathered <-chan time.Time
	replay := time.After(replayEvery)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-replay:
			return nil
		case <-gathered:
			if err := record(ctx, changes); err != nil {
				return err
			}
			changes, gathered = nil, nil
		case entry, open := <-watcher.Updates():
			if !open {
				return nats.ErrConnectionClosed
			} else if entry == nil { // it marks the end of the past
				continue
			}
			change := Change{Since: entry.Created()}
			if err := json.Unmarshal(entry.Value(), &change.Enrolment); err != nil {
				config.Logger.Warn("an enrolment can't be read", "bucket", registryBucket, "key", entry.Key(), "error", err)
				continue
			}
			changes = append(changes, change)
			if gathered == nil {
				gathered = time.After(gatherFor)
			}
		}
	}
}

// watchEnrolments waits for the registry, which is a desk's to create.
func watchEnrolments(ctx context.Context, conn *nats.Conn) (jetstream.KeyWatcher, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	for {
		records, err := js.KeyValue(ctx, registryBucket)
		if err == nil {
			return records.Watch(ctx, machinePrefix+">", jetstream.IgnoreDeletes())
		} else if !errors.Is(err, jetstream.ErrBucketNotFound) {
			return nil, fmt.Errorf("read the NATS bucket %s: %w", registryBucket, err)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(followPause):
		}
	}
}
