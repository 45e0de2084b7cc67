package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/instrument"
	"github.com/skilltail/skilltail/schema"
)

// InboxPrefix returns the prefix of the subjects on which a collector gets its
// acknowledgements.
func InboxPrefix(collector string) string { return "skilltail.v1.inbox." + collector }

// Publisher sends one collector's envelopes. It needs only the rights to
// publish to that collector's subject and to subscribe below its InboxPrefix.
type Publisher struct {
	link      *link
	subject   string
	collector string
}

// NewPublisher succeeds even while the server can't be reached, since a laptop
// may start offline. The options can add credentials and TLS.
func NewPublisher(urls, collector string, logger *slog.Logger, options ...nats.Option) (*Publisher, error) {
	subject := schema.Subject(collector)
	if _, err := schema.CollectorOf(subject); err != nil {
		return nil, err
	}
	link, err := newLink(urls, logger, append([]nats.Option{
		nats.Name("skilltail collector " + collector),
		nats.CustomInboxPrefix(InboxPrefix(collector)),
	}, options...)...)
	if err != nil {
		return nil, err
	}
	return &Publisher{link: link, subject: subject, collector: collector}, nil
}

// Publish returns nil once JetStream has stored the envelope. After an error,
// call it again with the same batchID. Ids must be random: the stream drops a
// message whose id it has lately seen from any collector.
func (p *Publisher) Publish(ctx context.Context, batchID string, envelope []byte) error {
	js, err := p.link.ready()
	if err != nil {
		return fmt.Errorf("publish: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	message := nats.NewMsg(p.subject)
	message.Data = envelope
	if parent := instrument.TraceParent(ctx); parent != "" {
		message.Header.Set(instrument.TraceHeader, parent)
	}
	_, err = js.PublishMsg(ctx, message, jetstream.WithMsgID(batchID))
	switch {
	case errors.Is(err, nats.ErrMaxPayload):
		return fmt.Errorf("publish %d bytes: %w; %s", len(envelope), err, raiseMaxPayload)
	case err != nil:
		return fmt.Errorf("publish: %w", p.link.blame(js, err))
	}
	return nil
}

// Close closes the connection.
func (p *Publisher) Close() { p.link.close() }
