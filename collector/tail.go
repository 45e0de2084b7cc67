package collector

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/skilltail/skilltail/collector/internal/state"
)

const (
	pollInterval = time.Second
	// Polls slow down once there has been nothing to read for lullAfter, unless
	// they alone keep a local page live.
	lullInterval = 5 * time.Second
	lullAfter    = 10 * time.Second
	// They slow down further after dozeAfter, where notifications would tell of a transcript.
	dozeInterval = 15 * time.Second
	dozeAfter    = time.Minute
	// settleDelay lets a burst of appends become one transaction.
	settleDelay = 20 * time.Millisecond
	// A centre syncs every message to disk, so after a burst a fleet's collector
	// gathers a busy agent's appends instead of sending each.
	fleetPace    = 10 * time.Second
	fleetBurst   = 30
	restInterval = time.Minute
	// The skills take long to read again, so they are forgotten only after so long a lull.
	forgetAfter = 5 * time.Minute
)

// tail takes a turn at each poll and after each burst of notifications, until
// ctx ends or the state turns out to be damaged. It only waits: turn decides.
func (c *Collector) tail(ctx context.Context) error {
	watcher := c.reader.watcher
	events, overflows := watcher.Channels()
	pace := newPace(time.Now())
	ticker := time.NewTicker(pace.interval)
	defer ticker.Stop()
	settled := time.After(0)
	for {
		// Wait for a reason to look, and look.
		select {
		case <-ctx.Done():
			return nil
		case event := <-events:
			watcher.Notice(event)
			if settled == nil {
				settled = time.After(settleDelay)
			}
			continue
		case <-overflows:
			watcher.SweepSoon()
			continue
		case <-settled:
			settled = nil
			watcher.LookAtNoticed()
		case <-ticker.C:
			watcher.Poll()
		}

		// Deal with what was found, and poll as often as the turn asks.
		interval := pace.interval
		if err := c.turn(ctx, pace, time.Now()); err != nil {
			return err
		}
		if pace.interval != interval {
			ticker.Reset(pace.interval)
		}
	}
}

// pace is what one turn tells the next about when to poll, read and rest.
type pace struct {
	// interval is the time between polls.
	interval time.Duration
	// reads rations a fleet's transactions.
	reads            *rate.Limiter
	lastRead, rested time.Time
	// worked is set if there has been work since the last rest.
	worked bool
	// forgot is the lastRead after which the skills were last forgotten.
	forgot time.Time
}

func newPace(now time.Time) *pace {
	return &pace{interval: pollInterval, reads: rate.NewLimiter(rate.Every(fleetPace), fleetBurst), lastRead: now}
}

// turn reads what the watcher has found. It returns only an error that waiting
// can't mend. Now is the time that schedules work, which Options.Now does not change.
func (c *Collector) turn(ctx context.Context, pace *pace, now time.Time) error {
	watcher, backlog := c.reader.watcher, c.reader.backlog
	fleet := c.options.Destination == Fleet

	// Poll less often in a lull.
	if len(backlog.pending) > 0 || len(backlog.held) > 0 {
		pace.lastRead = now
	}
	pace.interval = pollInterval
	if (watcher.Notified() || fleet) && now.Sub(pace.lastRead) > lullAfter {
		pace.interval = lullInterval
	}
	if watcher.Notified() && now.Sub(pace.lastRead) > dozeAfter {
		pace.interval = dozeInterval
	}

	// Let a busy agent's appends gather, to spare the centre.
	if fleet && len(backlog.pending) > 0 && c.board.read().Paused == "" {
		allowed := pace.reads.AllowN(now, 1)
		if !allowed {
			return nil
		}
	}

	// Read, and post how that went.
	depth := pendingOnly
	if watcher.SweepDue(now) {
		depth = sweepFirst
	}
	if depth == sweepFirst || len(backlog.pending) > 0 || c.outbox.Bytes() > 0 {
		pace.worked = true
	}
	err := c.step(ctx, now, depth)
	if errors.Is(err, state.ErrDamaged) {
		return err
	}
	if ctx.Err() == nil {
		c.noteTrouble(err)
		c.saveStatus()
	}

	c.restIfDue(pace, now)
	return nil
}

// restIfDue gives memory back when the work is done, but not often.
func (c *Collector) restIfDue(pace *pace, now time.Time) {
	if now.Sub(pace.lastRead) > forgetAfter && pace.forgot.Before(pace.lastRead) {
		c.reader.machine.Skills.Forget()
		pace.forgot, pace.worked = pace.lastRead, true
	}
	if pace.worked && now.Sub(pace.rested) >= restInterval && c.isIdle() {
		c.reader.letGo()
		if c.options.Rest != nil {
			c.options.Rest()
		}
		pace.rested, pace.worked = now, false
	}
}

// isIdle reports whether all is read, and all is sent that can be.
func (c *Collector) isIdle() bool {
	sending := c.outbox.Bytes() > 0 && c.board.read().Undelivered == ""
	return len(c.reader.backlog.pending) == 0 && !sending
}

// depth says how far a step looks.
type depth int

const (
	// pendingOnly reads what the watcher has already found.
	pendingOnly depth = iota
	// sweepFirst looks at every transcript first, and prunes the state afterwards.
	sweepFirst
)

// step reads whatever is pending, and then looks at the libraries.
func (c *Collector) step(ctx context.Context, now time.Time, depth depth) error {
	// Reading may take long, and the libraries' schedule counts from its end.
	started := time.Now()
	defer c.board.beginTurn()()
	if depth == sweepFirst {
		c.reader.sweep(now)
		c.noteSources()
	}
	if err := c.reader.readPending(ctx, c.noteReading); err != nil {
		return err
	}
	if err := c.reader.libraries.Check(ctx, now.Add(time.Since(started))); err != nil {
		return err
	}
	if depth == sweepFirst {
		return c.reader.pruneIfDue()
	}
	return nil
}
