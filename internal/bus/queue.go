package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/schema"
)

// The names in JetStream.
const (
	EventStream = "SKILLTAIL_EVENTS"
	DeadStream  = "SKILLTAIL_DEAD"
	Consumer    = "ingest"

	// A dead letter's subject is this, followed by its original subject.
	deadPrefix = "skilltail.v1.dead."
	// ReasonHeader says why a dead letter was set aside.
	ReasonHeader = "Skilltail-Reason"
)

const (
	// AckWait is how long a message stays with an ingester that has gone silent.
	// It is short so that a killed one's messages come back soon; a live one
	// keeps its own by calling InProgress.
	AckWait = 5 * time.Second

	// A backlog is gathered in short fetches, since one that outlasts the backlog
	// runs to its end. gatherLimit keeps their sum well below AckWait.
	fetchWait   = 25 * time.Millisecond
	gatherLimit = time.Second
	// minFetch is how many messages a batch may run over its size.
	minFetch = 8

	// A pull that is lost with its server is noticed only at its end, so pulls are
	// short. They are longer once the queue has been empty for lullAfter.
	idleWait  = 2 * time.Second
	lullWait  = 8 * time.Second
	lullAfter = 10 * time.Second

	headerRoom      = 4096
	raiseMaxPayload = "set max_payload to 2MB in the NATS server's configuration"
)

// Queue is the ingesters' end of the bus. Any number of processes may share it.
// Take is for one goroutine; the other methods are for any.
type Queue struct {
	js     jetstream.JetStream
	limits Limits
	logger *slog.Logger
	// consumer is nil after a failure, so that a server that has lost the
	// streams gets them again.
	consumer jetstream.Consumer
	// emptyFor is how long pulls have waited since the last message.
	emptyFor time.Duration
}

// Limits sizes the streams. A field that is zero leaves existing streams as
// they are.
type Limits struct {
	// Replicas is how many nodes hold each message. New streams default to three
	// on a cluster.
	Replicas int
	// Bytes caps the waiting events, and a quarter as much the dead letters. New
	// streams default to all that the server allows.
	Bytes int64
}

// OpenQueue is Limits.OpenQueue with the defaults.
func OpenQueue(ctx context.Context, urls string, logger *slog.Logger, options ...nats.Option) (*Queue, error) {
	return Limits{}.OpenQueue(ctx, urls, logger, options...)
}

// OpenQueue connects, creates the streams and the consumer where they are
// missing, and applies the limits.
func (l Limits) OpenQueue(ctx context.Context, urls string, logger *slog.Logger, options ...nats.Option) (*Queue, error) {
	js, err := connect(urls, logger, append([]nats.Option{nats.Name("skilltail ingester")}, options...)...)
	if err != nil {
		return nil, err
	}
	q := &Queue{js: js, limits: l, logger: logger}
	if err := q.setUp(ctx); err != nil {
		q.Close()
		return nil, err
	}
	if limit := js.Conn().MaxPayload(); limit < schema.MaxEnvelopeBytes+headerRoom {
		logger.Warn("NATS would refuse the largest batches; "+raiseMaxPayload, "max_payload", limit)
	}
	return q, nil
}

func (q *Queue) setUp(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, config := range []jetstream.StreamConfig{
		{Name: EventStream, Subjects: []string{schema.AllSubjects}, Retention: jetstream.WorkQueuePolicy, MaxBytes: q.limits.Bytes},
		{Name: DeadStream, Subjects: []string{deadPrefix + ">"}, Retention: jetstream.LimitsPolicy, MaxBytes: q.limits.Bytes / 4},
	} {
		err := q.setUpStream(ctx, config)
		if errors.Is(err, nats.ErrNoResponders) {
			return errors.New("the NATS server has no JetStream; start it with --jetstream")
		} else if err != nil {
			return fmt.Errorf("set up the NATS stream %s: %w", config.Name, err)
		}
	}
	q.consumer, err = q.js.CreateOrUpdateConsumer(ctx, EventStream, jetstream.ConsumerConfig{
		Durable:       Consumer,
		AckPolicy:     jetstream.AckExplicitPolicy,
		AckWait:       AckWait,
		MaxDeliver:    -1,
		MaxAckPending: 20_000,
	})
	if err != nil {
		return fmt.Errorf("set up the NATS consumer %s: %w", Consumer, err)
	}
	return nil
}

func (q *Queue) setUpStream(ctx context.Context, config jetstream.StreamConfig) error {
	stream, err := q.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		// A full stream refuses new messages, which then wait with their sender.
		config.Storage, config.Discard = jetstream.FileStorage, jetstream.DiscardNew
		if config.Replicas = q.limits.Replicas; config.Replicas == 0 && q.js.Conn().ConnectedClusterName() != "" {
			config.Replicas = 3
		}
		_, err = q.js.CreateStream(ctx, config)
		return err
	} else if err != nil {
		return err
	}
	info := stream.CachedInfo()
	wanted := info.Config
	wanted.Replicas, wanted.MaxBytes = cmp.Or(q.limits.Replicas, wanted.Replicas), cmp.Or(config.MaxBytes, wanted.MaxBytes)
	if wanted.Replicas == info.Config.Replicas && wanted.MaxBytes == info.Config.MaxBytes {
		return nil
	}
	// NATS would drop the oldest messages to fit a lower cap.
	if lower := wanted.MaxBytes > 0 && (info.Config.MaxBytes <= 0 || wanted.MaxBytes < info.Config.MaxBytes); lower && info.State.Bytes > uint64(wanted.MaxBytes)/2 {
		q.logger.Warn("the stream holds too much for its lower cap, and keeps the old one; restart once it has drained", "stream", config.Name, "bytes", info.State.Bytes)
		wanted.MaxBytes = info.Config.MaxBytes
	}
	_, err = q.js.UpdateStream(ctx, wanted)
	return err
}

// Take waits for a message, and returns it with those that are queued behind
// it or arrive before notBefore, up to about maxBytes. It returns none if the
// queue stays empty for a while. Each message comes again unless it is acked.
func (q *Queue) Take(ctx context.Context, maxBytes int, notBefore time.Time) ([]jetstream.Msg, error) {
	if q.consumer == nil {
		if err := q.setUp(ctx); err != nil {
			return nil, err
		}
	}
	patience := idleWait
	if q.emptyFor >= lullAfter {
		patience = lullWait
	}
	idle, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	first, err := q.consumer.Next(jetstream.FetchContext(idle))
	switch {
	case errors.Is(err, nats.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		q.emptyFor += patience
		return nil, nil
	case err != nil:
		q.consumer, q.emptyFor = nil, 0
		return nil, fmt.Errorf("pull from NATS: %w", err)
	}
	q.emptyFor = 0

	messages := []jetstream.Msg{first}
	room, deadline := maxBytes-len(first.Data()), time.Now().Add(gatherLimit)
	for room > 0 && ctx.Err() == nil && time.Now().Before(deadline) {
		wait := time.Until(notBefore)
		if hasFollowers(messages[len(messages)-1]) {
			wait = max(wait, fetchWait)
		}
		if wait < time.Millisecond {
			break
		}
		// FetchBytes would make room for a million messages on each call.
		count := max(room/schema.MaxEnvelopeBytes, minFetch)
		// If this fails, so will the next call, which has nothing to hand over.
		more, err := q.consumer.Fetch(count, jetstream.FetchMaxWait(wait))
		if err != nil {
			break
		}
		before := len(messages)
		for message := range more.Messages() {
			messages, room = append(messages, message), room-len(message.Data())
		}
		if len(messages) == before {
			break
		}
	}
	return messages, nil
}

// hasFollowers reports whether more messages are likely to be queued. Those
// that are due for redelivery don't count as pending.
func hasFollowers(message jetstream.Msg) bool {
	meta, err := message.Metadata()
	return err == nil && (meta.NumPending > 0 || meta.NumDelivered > 1)
}

// SetAside copies a message to the dead-letter stream, and only then acks it.
func (q *Queue) SetAside(ctx context.Context, message jetstream.Msg, reason error) error {
	meta, err := message.Metadata()
	if err != nil {
		return err
	}
	letter := nats.NewMsg(deadPrefix + message.Subject())
	letter.Data = message.Data()
	letter.Header.Set(ReasonHeader, safetext.Cut(safetext.Line(reason.Error()), 500))
	id := fmt.Sprintf("%d-%d", meta.Sequence.Stream, meta.Timestamp.UnixNano())
	if _, err := q.js.PublishMsg(ctx, letter, jetstream.WithMsgID(id)); err != nil {
		return fmt.Errorf("publish to the NATS stream %s: %w", DeadStream, err)
	}
	return message.Ack()
}

// Backlog returns the number of messages that no ingester has acked yet.
func (q *Queue) Backlog(ctx context.Context) (uint64, error) {
	stream, err := q.js.Stream(ctx, EventStream)
	if err != nil {
		return 0, fmt.Errorf("reach the NATS stream %s: %w", EventStream, err)
	}
	return stream.CachedInfo().State.Msgs, nil
}

// Close sends the outstanding acks, and closes the connection.
func (q *Queue) Close() {
	if conn := q.js.Conn(); conn.IsConnected() {
		_ = conn.FlushTimeout(time.Second) // a lost ack only causes a redelivery
	}
	q.js.Conn().Close()
}
