package bus

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/schema"
)

// DeadLetter is a message that an ingester set aside.
type DeadLetter struct {
	Sequence uint64
	At       time.Time
	// Subject is the one to which it was sent.
	Subject string
	Reason  string
	Data    []byte
}

// Collector returns the last token of the subject, valid id or not.
func (l DeadLetter) Collector() string { return l.Subject[strings.LastIndex(l.Subject, ".")+1:] }

// DeadLetters yields the letters that exist at its start, oldest first. It
// stops after an error.
func (q *Queue) DeadLetters(ctx context.Context) iter.Seq2[DeadLetter, error] {
	return func(yield func(DeadLetter, error) bool) {
		stream, err := q.js.Stream(ctx, DeadStream)
		for next := uint64(1); err == nil; {
			var message *jetstream.RawStreamMsg
			message, err = stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(deadPrefix+">"))
			if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && message.Sequence > stream.CachedInfo().State.LastSeq {
				return
			} else if err != nil {
				break
			}
			next = message.Sequence + 1
			if !yield(DeadLetter{
				Sequence: message.Sequence, At: message.Time, Data: message.Data,
				Subject: strings.TrimPrefix(message.Subject, deadPrefix), Reason: message.Header.Get(ReasonHeader),
			}, nil) {
				return
			}
		}
		yield(DeadLetter{}, fmt.Errorf("read the NATS stream %s: %w", DeadStream, err))
	}
}

// Replay queues a letter again, as from its collector, and only then deletes
// it. If it still can't be read, an ingester sets it aside anew.
func (q *Queue) Replay(ctx context.Context, letter DeadLetter) error {
	if _, err := q.js.Publish(ctx, letter.Subject, letter.Data); err != nil {
		return fmt.Errorf("replay dead letter %d, which is kept: %w", letter.Sequence, err)
	}
	return q.Discard(ctx, letter)
}

// Discard deletes a letter for good.
func (q *Queue) Discard(ctx context.Context, letter DeadLetter) error {
	stream, err := q.js.Stream(ctx, DeadStream)
	if err == nil {
		err = stream.DeleteMsg(ctx, letter.Sequence)
	}
	if err != nil {
		return fmt.Errorf("delete dead letter %d: %w", letter.Sequence, err)
	}
	return nil
}

// CountOf returns how many waiting messages and dead letters a collector has.
func (q *Queue) CountOf(ctx context.Context, collector string) (total uint64, err error) {
	err = q.eachStream(ctx, collector, func(stream jetstream.Stream, subject string) error {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subject))
		if err == nil {
			total += info.State.Subjects[subject]
		}
		return err
	})
	return total, err
}

// Erase deletes a collector's waiting messages and dead letters.
func (q *Queue) Erase(ctx context.Context, collector string) error {
	return q.eachStream(ctx, collector, func(stream jetstream.Stream, subject string) error {
		return stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
	})
}

// eachStream visits both streams in the order in which a message passes them.
func (q *Queue) eachStream(ctx context.Context, collector string, visit func(jetstream.Stream, string) error) error {
	subject := schema.Subject(collector)
	// A wildcard would match every collector.
	if _, err := schema.CollectorOf(subject); err != nil {
		return err
	}
	for _, place := range [][2]string{{EventStream, subject}, {DeadStream, deadPrefix + subject}} {
		stream, err := q.js.Stream(ctx, place[0])
		if err == nil {
			err = visit(stream, place[1])
		}
		if err != nil {
			return fmt.Errorf("reach the NATS stream %s: %w", place[0], err)
		}
	}
	return nil
}

// Full reports whether the event stream is too near its cap to take the
// largest envelope.
func (q *Queue) Full(ctx context.Context) (bool, error) {
	stream, err := q.js.Stream(ctx, EventStream)
	if err != nil {
		return false, fmt.Errorf("reach the NATS stream %s: %w", EventStream, err)
	}
	info := stream.CachedInfo()
	limit := info.Config.MaxBytes
	return limit > 0 && int64(info.State.Bytes) > limit-min(limit/10, schema.MaxEnvelopeBytes), nil
}
