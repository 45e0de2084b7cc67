package collector

import (
	"context"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

// NATS says where a centre is, and how to get in.
type NATS struct {
	// URL names the servers, with commas between, such as tls://nats.example.com:4222.
	URL string
	// CredsFile is a file from "skilltail enroll NAME". With one, set Options.ID
	// to NAME and Options.Destination to Fleet.
	CredsFile string
	// CAFile holds the PEM certificates to trust in place of the system's.
	CAFile string
}

// Connection is a Publisher that stores one collector's envelopes in JetStream.
type Connection struct {
	publisher *bus.Publisher
	policies  *policy.Fetcher
}

// Connect checks the URL and the files, and returns a Publisher for this
// collector. It succeeds even while the servers can't be reached, and reconnects
// for ever. No credential is sent beyond loopback without TLS.
func (c *Collector) Connect(centre NATS) (*Connection, error) {
	security, err := bus.Security{CredsFile: centre.CredsFile, CAFile: centre.CAFile}.Options()
	if err != nil {
		return nil, err
	}
	publisher, err := bus.NewPublisher(centre.URL, c.ID(), c.log, security...)
	if err != nil {
		return nil, err
	}
	return &Connection{publisher, &policy.Fetcher{DataDir: c.dataDir(), Ask: publisher.PolicyAsker(centre.CredsFile)}}, nil
}

// Publish returns nil once JetStream has stored the envelope.
func (c *Connection) Publish(ctx context.Context, batchID string, envelope []byte) error {
	return c.publisher.Publish(ctx, batchID, envelope)
}

// FetchPolicy asks the centre for the policy that it has pushed, and keeps that in
// the data folder. If there is no answer, or none that can be read, the last one
// stays, and the error is nil. Run and Flush call it on any Publisher that has it.
func (c *Connection) FetchPolicy(ctx context.Context) error {
	_, err := c.policies.Fetch(ctx)
	return err
}

// Close closes the connection.
func (c *Connection) Close() { c.publisher.Close() }
