package collector

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/schema"
)

// policyInterval lets a push arrive within a minute, even if one question is lost.
const policyInterval = 24 * time.Second

// policySource is a Publisher whose centre may push a policy, as a Connection's does.
type policySource interface {
	FetchPolicy(ctx context.Context) error
}

// followPolicy fetches until ctx ends. Reading and the guard find the result on disk.
func (c *Collector) followPolicy(ctx context.Context, publisher Publisher) {
	if _, ok := publisher.(policySource); !ok {
		return
	}
	for {
		c.fetchPolicy(ctx, publisher)
		select {
		case <-ctx.Done():
			return
		case <-time.After(policyInterval - rand.N(policyInterval/4)):
		}
	}
}

// fetchPolicy asks once, and logs what has changed. Events flow whatever comes of it.
func (c *Collector) fetchPolicy(ctx context.Context, publisher Publisher) {
	source, ok := publisher.(policySource)
	if !ok {
		return
	}
	before, _ := policy.ReadHeld(c.dataDir())
	err := source.FetchPolicy(ctx)
	if ctx.Err() != nil {
		return
	}
	if wasUnkept := c.policyUnkept.Swap(err != nil); err != nil && !wasUnkept {
		c.board.warnings.report(fault.Fault{File: filepath.Join(c.dataDir(), policy.HeldFileName), Cause: err.Error()})
	}
	held, _ := policy.ReadHeld(c.dataDir())
	if held.Digest() != before.Digest() {
		c.log.Info("the pushed policy has changed", "digest", held.Digest(), "was", before.Digest())
	}
	trouble := held.Trouble()
	if trouble.Kind != before.Trouble().Kind && trouble.Kind != "" && (trouble.Kind != policy.Unanswered || held.Digest() != "") {
		c.log.Warn("the pushed policy stays as it was", "cause", trouble.Cause)
	}
}

func (c *Collector) dataDir() string { return c.reader.machine.Policies.DataDir }

// notePolicy fills in what a heartbeat says of the pushed policy.
func (c *Collector) notePolicy(heartbeat *schema.Heartbeat) {
	held, err := policy.ReadHeld(c.dataDir())
	heartbeat.Policy, heartbeat.PolicyOffered = held.Digest(), held.Offered
	// The collector of "up" has nobody to ask, so nothing newer can be waiting for it.
	standsAlone := c.options.Destination == Local && held.Tag == ""
	heartbeat.PolicyAnswered = standsAlone || held.Tag != "" && held.Silence == ""
	heartbeat.PolicyUnreadable = err != nil || held.Refused.Kind == policy.Unreadable || c.policyUnkept.Load()
}
