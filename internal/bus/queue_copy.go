package bus

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// CopyTo publishes the waiting messages and the dead letters to another queue,
// and returns how many. It deletes nothing, and no ingester may take from q meanwhile.
func (q *Queue) CopyTo(ctx context.Context, other *Queue) (total int, err error) {
	for _, name := range []string{EventStream, DeadStream} {
		count, err := q.copyStream(ctx, other, name)
		if err != nil {
			return total, fmt.Errorf("copy the NATS stream %s: %w", name, err)
		}
		total += count
	}
	return total, nil
}

func (q *Queue) copyStream(ctx context.Context, other *Queue, name string) (count int, err error) {
	stream, err := q.js.Stream(ctx, name)
	if err != nil {
		return 0, err
	}
	for next := uint64(1); ; count++ {
		message, err := stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(">"))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return count, nil
		} else if err != nil {
			return count, err
		}
		if _, err := other.js.PublishMsg(ctx, &nats.Msg{Subject: message.Subject, Header: message.Header, Data: message.Data}); err != nil {
			return count, err
		}
		next = message.Sequence + 1
	}
}
