package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	listWait = 30 * time.Second
	// maxAsks, at the library's 5 s each, outlasts an election.
	maxAsks = 4
)

// untilAnswered repeats a request that is safe to repeat. A stream drops requests
// while it has no leader, as just after it is created or when a node has stopped.
func untilAnswered[T any](ctx context.Context, ask func() (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		answer, err := ask()
		wasDropped := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrNoResponders)
		if err != nil && !wasDropped {
			return answer, backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithMaxTries(maxAsks))
}

// openBucket opens a key-value bucket, and creates it if it is missing. It makes
// the stream itself, since the library's would let a follower answer a read with
// an old value.
func openBucket(ctx context.Context, js jetstream.JetStream, name string, replicas int) (jetstream.KeyValue, error) {
	stream, err := untilAnswered(ctx, func() (jetstream.Stream, error) { return js.Stream(ctx, "KV_"+name) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if replicas == 0 && js.Conn().ConnectedClusterName() != "" {
			replicas = 3
		}
		wanted := jetstream.StreamConfig{
			Name: "KV_" + name, Subjects: []string{"$KV." + name + ".>"}, Replicas: replicas,
			MaxMsgsPerSubject: 1, Storage: jetstream.FileStorage, Discard: jetstream.DiscardNew, AllowRollup: true, DenyDelete: true,
		}
		_, err = untilAnswered(ctx, func() (jetstream.Stream, error) { return js.CreateStream(ctx, wanted) })
	} else if err == nil && replicas != 0 && replicas != stream.CachedInfo().Config.Replicas {
		wanted := stream.CachedInfo().Config
		wanted.Replicas = replicas
		_, err = js.UpdateStream(ctx, wanted)
	}
	if err != nil {
		return nil, fmt.Errorf("set up the NATS bucket %s: %w", name, err)
	}
	return untilAnswered(ctx, func() (jetstream.KeyValue, error) { return js.KeyValue(ctx, name) })
}

// load reads a record. Its revision is zero if there is none.
func load[T any](ctx context.Context, bucket jetstream.KeyValue, key string) (record T, revision uint64, err error) {
	entry, err := untilAnswered(ctx, func() (jetstream.KeyValueEntry, error) { return bucket.Get(ctx, key) })
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return record, 0, nil
	} else if err == nil {
		err = json.Unmarshal(entry.Value(), &record)
	}
	if err != nil {
		return record, 0, fmt.Errorf("read %s in the NATS bucket %s: %w", key, bucket.Bucket(), err)
	}
	return record, entry.Revision(), nil
}

// loadAll reads the records whose keys have a prefix, which ends with a dot.
func loadAll[T any](ctx context.Context, bucket jetstream.KeyValue, prefix string) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	watcher, err := bucket.Watch(ctx, prefix+">", jetstream.IgnoreDeletes())
	if err != nil {
		return nil, fmt.Errorf("read the NATS bucket %s: %w", bucket.Bucket(), err)
	}
	defer func() { _ = watcher.Stop() }() // the server forgets it by itself
	// A record that changes meanwhile comes twice.
	records := map[string]T{}
	for entry := range watcher.Updates() {
		if entry == nil {
			return slices.Collect(maps.Values(records)), nil
		}
		var record T
		if err := json.Unmarshal(entry.Value(), &record); err != nil {
			return nil, fmt.Errorf("read %s in the NATS bucket %s: %w", entry.Key(), bucket.Bucket(), err)
		}
		records[entry.Key()] = record
	}
	return nil, fmt.Errorf("read the NATS bucket %s: %w", bucket.Bucket(), cmp.Or(ctx.Err(), io.ErrUnexpectedEOF))
}

// swap writes a record, unless it has changed since load gave that revision.
func swap(ctx context.Context, bucket jetstream.KeyValue, key string, record any, revision uint64) (written bool, err error) {
	data, err := json.Marshal(record)
	if err != nil {
		return false, err
	}
	if revision == 0 {
		// Unlike Update, this also writes over a key that was deleted by hand.
		_, err = bucket.Create(ctx, key, data)
	} else {
		_, err = bucket.Update(ctx, key, data, revision)
	}
	if errors.Is(err, jetstream.ErrKeyExists) || errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("write %s in the NATS bucket %s: %w", key, bucket.Bucket(), err)
	}
	return true, nil
}

// change edits a record, again and again if others write it meanwhile, and
// returns it as it stands. An edit that returns false writes nothing.
func change[T any](ctx context.Context, bucket jetstream.KeyValue, key string, edit func(record *T, exists bool) bool) (T, error) {
	for {
		record, revision, err := load[T](ctx, bucket, key)
		if err != nil || !edit(&record, revision != 0) {
			return record, err
		}
		if written, err := swap(ctx, bucket, key, record, revision); written || err != nil {
			return record, err
		}
	}
}
