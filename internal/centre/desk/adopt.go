package desk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Adoption says what Adopt did.
type Adoption struct {
	// Records counts those that both centres now hold alike.
	Records int
	// Differing names those that this centre had in another form, and has kept.
	Differing []string
}

// Adopt copies the tokens, machines and policies of an earlier centre with the
// same keys. It replaces nothing, so a repeat can't undo a later revocation or push.
func (a *Admin) Adopt(ctx context.Context, earlier *nats.Conn) (done Adoption, err error) {
	source, err := jetstream.New(earlier)
	if err != nil {
		return done, err
	}
	buckets := source.KeyValueStoreNames(ctx)
	var names []string
	for name := range buckets.Name() {
		names = append(names, name)
	}
	if err := buckets.Error(); err != nil {
		return done, fmt.Errorf("list the NATS buckets: %w", err)
	}
	for _, name := range names {
		if err := a.adoptBucket(ctx, source, name, &done); err != nil {
			return done, fmt.Errorf("copy the NATS bucket %s: %w", name, err)
		}
	}
	return done, nil
}

// adoptBucket reads the bucket's stream, since a listing of keys can end early without an error.
func (a *Admin) adoptBucket(ctx context.Context, source jetstream.JetStream, name string, done *Adoption) error {
	from, err := source.Stream(ctx, "KV_"+name)
	if err != nil {
		return err
	}
	to, err := openBucket(ctx, a.js, name, a.replicas)
	if err != nil {
		return err
	}
	for next := uint64(1); ; {
		record, err := from.GetMsg(ctx, next, jetstream.WithGetMsgSubject(">"))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		next = record.Sequence + 1
		key := strings.TrimPrefix(record.Subject, "$KV."+name+".")
		alike, err := adoptRecord(ctx, to, key, record.Data)
		if err != nil {
			return err
		}
		if alike {
			done.Records++
		} else {
			done.Differing = append(done.Differing, key)
		}
	}
}

func adoptRecord(ctx context.Context, bucket jetstream.KeyValue, key string, value []byte) (alike bool, err error) {
	if _, err := bucket.Create(ctx, key, value); !errors.Is(err, jetstream.ErrKeyExists) {
		return err == nil, err
	}
	present, err := bucket.Get(ctx, key)
	if err != nil {
		return false, err
	}
	return bytes.Equal(present.Value(), value), nil
}
