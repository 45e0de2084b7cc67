package collect

import (
	"context"
	"errors"
	"log/slog"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

// FetchPolicy gets the pushed policy into a data folder now, whether or not a
// collector runs there. It returns what is in force, and why if that may not be the newest.
func FetchPolicy(ctx context.Context, dataDir string, centre collector.NATS) (policy.Held, error) {
	id, err := access.CollectorID(centre.CredsFile)
	if err != nil {
		return policy.Held{}, err
	}
	security, err := bus.Security{CredsFile: centre.CredsFile, CAFile: centre.CAFile}.Options()
	if err != nil {
		return policy.Held{}, err
	}
	publisher, err := bus.NewPublisher(centre.URL, id, slog.New(slog.DiscardHandler), security...)
	if err != nil {
		return policy.Held{}, err
	}
	defer publisher.Close()
	fetcher := policy.Fetcher{DataDir: dataDir, Ask: publisher.PolicyAsker(centre.CredsFile)}
	held, err := fetcher.Fetch(ctx)
	if trouble := held.Trouble(); err == nil && trouble.Kind != "" {
		err = errors.New(trouble.Cause)
	}
	return held, err
}

// WithOwnPolicy makes the collector of "up --fleet" follow the policy for everyone.
func WithOwnPolicy(publisher *bus.Publisher, dataDir string) collector.Publisher {
	return &ownCentre{publisher, policy.Fetcher{DataDir: dataDir, Ask: publisher.PolicyAsker("")}}
}

type ownCentre struct {
	*bus.Publisher
	fetcher policy.Fetcher
}

// FetchPolicy leaves the file alone if the machine has joined a fleet too, since
// that collector knows its team.
func (c *ownCentre) FetchPolicy(ctx context.Context) error {
	if _, err := collector.ReadStatus(c.fetcher.DataDir, collector.Fleet); err == nil {
		return nil
	}
	_, err := c.fetcher.Fetch(ctx)
	return err
}
