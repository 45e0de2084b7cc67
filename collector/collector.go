// Package collector finds and tails coding agents' transcripts. It is what
// "skilltail collect" and "skilltail up" run, and it runs inside other programs too.
//
// A collector backfills and then tails the transcripts of every supported
// agent. It hands their events to a Publisher as encoded schema.Envelopes, at
// least once each, and keeps them on disk until they are acknowledged.
package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/instrument"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/agents"
)

const (
	pollInterval = time.Second
	// Polls slow down once there has been nothing to read for lullAfter, unless
	// they alone keep a local page live.
	lullInterval = 5 * time.Second
	lullAfter    = 10 * time.Second
	// settleDelay lets a burst of appends become one transaction.
	settleDelay = 20 * time.Millisecond
	// A centre syncs every message to disk, so after a burst a fleet's collector
	// gathers a busy agent's appends instead of sending each.
	fleetPace    = 10 * time.Second
	fleetBurst   = 30
	restInterval = time.Minute
)

// Collector tails one machine. Only Run's goroutine reads transcripts.
type Collector struct {
	config    Config
	options   Options
	log       *slog.Logger
	identity  storedIdentity
	reducer   privacy.Reducer
	lock      *flock.Flock
	db        *bolt.DB
	revisions revisions
	board     statusBoard
	machine   *transcript.Machine
	reader    *transcript.Reader
	watcher   *watcher
	warnings  warnings
	anchors   anchors

	// saved holds the stamps from the state file until the first sweep is over.
	saved map[string]transcript.Stamp
	// pending holds the files that have something unread.
	pending map[string]transcript.File
	// unreadable holds the last error of each file that can't be read.
	unreadable map[string]string
	// roots holds the policy fingerprint of each repository that was seen.
	roots map[string]string
	// held holds when each held session is to be judged again.
	held      map[string]time.Time
	rested    time.Time
	nextPrune time.Time
	// staleLibraries holds the keys of the libraries that are to be looked at.
	staleLibraries map[string]bool
	nextRecheck    time.Time
	// trouble is why reading is stalled, if it is.
	trouble string

	outboxBytes atomic.Int64
	queued      chan struct{}
}

// New opens a collector's state, which it holds locked until Close.
func New(config Config) (*Collector, error) { return open(config, config.DataDir) }

// open is New for a collector whose hook's log is in another data folder.
func open(config Config, hookDataDir string) (*Collector, error) {
	if config.DataDir == "" {
		return nil, errors.New("collector: Config.DataDir is required")
	}
	options := config.options()
	host, err := agent.NewHost(config.Root, config.Home)
	if err != nil {
		return nil, err
	}
	if options.Getenv != nil {
		host.Getenv = options.Getenv
	}
	c := &Collector{
		config: config, options: options, log: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)), queued: make(chan struct{}, 1),
		saved: map[string]transcript.Stamp{}, pending: map[string]transcript.File{}, unreadable: map[string]string{},
		roots: map[string]string{}, held: map[string]time.Time{}, staleLibraries: map[string]bool{},
	}
	c.warnings.log = c.log
	if c.machine, err = transcript.NewMachine(host, agents.All(), config.PolicyFile, c.warnings.report); err != nil {
		return nil, err
	}
	c.machine.DataDir = hookDataDir
	if c.machine.HookLogs = options.HookLogs; options.Now != nil {
		c.machine.World.Now = options.Now
	}
	dir := options.Destination.folder(config.DataDir)
	if c.lock, err = lockState(dir); err != nil {
		return nil, err
	}
	if c.identity, err = options.identity(config.DataDir); err == nil {
		c.db, err = openState(dir, c.log)
	}
	if err != nil {
		c.lock.Close()
		return nil, err
	}
	if err = c.view(c.restore); err != nil {
		return nil, errors.Join(err, c.db.Close(), c.lock.Close())
	}
	c.revisions.name = dir + revisionsSuffix
	c.startStatus(dir)
	c.reducer = privacy.Reducer{Key: c.identity.Key, Team: options.Team}
	c.reducer.Machine = cmp.Or(options.Machine, "m-"+c.reducer.Hash("machine " + c.identity.ID)[:10])
	c.reader = c.machine.NewReader(nil)
	c.anchors.name = dir + anchorsSuffix
	c.reader.Anchor = c.anchors.anchor
	c.watcher = newWatcher(c.machine, c.log, options.PollOnly, func(file transcript.File) {
		if stamp, ok := c.saved[file.Path]; !ok || stamp != file.Stamp {
			c.pending[file.Path] = file
		}
	})
	return c, nil
}

func (c *Collector) restore(tx *bolt.Tx) error {
	now := c.machine.World.Now()
	return errors.Join(
		each(tx, filesBucket, func(path string, record *fileRecord) {
			if released := record.Withheld && c.allowsFile(record); !released && !c.policyChanged(record) {
				c.saved[path] = record.Stamp
			}
			for root := range record.Policies {
				c.roots[root] = c.machine.Policies.For(root).Fingerprint
			}
		}),
		each(tx, heldBucket, func(key string, due *time.Time) {
			if c.held[key] = now; due.After(now) && due.Sub(now) <= parentWait {
				c.held[key] = *due
			}
		}),
		tx.Bucket(outboxBucket).ForEach(func(_, value []byte) error {
			c.outboxBytes.Add(int64(len(value)))
			return nil
		}),
	)
}

// ID returns the collector's id, which is the last part of its subject.
func (c *Collector) ID() string { return c.identity.ID }

// Close releases the state. Run must have returned.
func (c *Collector) Close() error {
	c.watcher.close()
	c.saveStatus()
	return errors.Join(c.db.Close(), c.lock.Close())
}

// Run backfills and then tails, until ctx ends. Trouble that may pass, such as
// a full disk or an unreachable centre, is logged and retried. Damage to the
// state ends it, and is mended by the next New.
func (c *Collector) Run(ctx context.Context, publisher Publisher) error {
	defer instrument.ObserveCollector(c.measure)()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.publish(ctx, publisher) })
	group.Go(func() error { return c.tail(ctx) })
	group.Go(func() error {
		c.beat(ctx, publisher)
		return nil
	})
	if err := group.Wait(); err != nil {
		return fmt.Errorf("%w; start again, and it will be set aside and rebuilt", err)
	}
	return nil
}

func (c *Collector) tail(ctx context.Context) error {
	events, overflows := c.watcher.channels()
	interval := pollInterval
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	settled := time.After(0)
	pace := rate.NewLimiter(rate.Every(fleetPace), fleetBurst)
	lastRead := time.Now()
	for worked := false; ; {
		select {
		case <-ctx.Done():
			return nil
		case event := <-events:
			if c.watcher.notice(event); settled == nil {
				settled = time.After(settleDelay)
			}
			continue
		case <-overflows:
			c.watcher.nextSweep = time.Time{}
			continue
		case <-settled:
			settled = nil
			c.watcher.lookAtNoticed()
		case <-ticker.C:
			c.watcher.poll()
		}
		if len(c.pending) > 0 || len(c.held) > 0 {
			lastRead = time.Now()
		}
		wanted := pollInterval
		if (c.watcher.notified() || c.options.Destination == Fleet) && time.Since(lastRead) > lullAfter {
			wanted = lullInterval
		}
		if wanted != interval {
			interval = wanted
			ticker.Reset(interval)
		}
		if c.options.Destination == Fleet && len(c.pending) > 0 && c.trouble == "" && !pace.Allow() {
			continue
		}
		sweep := !time.Now().Before(c.watcher.nextSweep)
		busy := sweep || len(c.pending) > 0 || c.outboxBytes.Load() > 0
		if err := c.step(ctx, sweep); errors.Is(err, errDamagedState) {
			return err
		} else if ctx.Err() == nil {
			c.noteTrouble(err)
			c.saveStatus()
		}
		if worked = worked || busy; worked && len(c.pending) == 0 && c.options.Rest != nil && c.restIsDue() {
			c.options.Rest()
			worked = false
		}
	}
}

// restIsDue waits for the outbox to empty, unless it can't.
func (c *Collector) restIsDue() bool {
	if c.outboxBytes.Load() > 0 && c.Status().Undelivered == "" || time.Since(c.rested) < restInterval {
		return false
	}
	c.rested = time.Now()
	return true
}

// CatchUp reads and publishes all that there is now, and returns.
func (c *Collector) CatchUp(ctx context.Context, publisher Publisher) error {
	c.nextRecheck = time.Time{}
	for sweep := true; ; sweep = false {
		err := c.step(ctx, sweep)
		if c.noteReading(); err != nil && !errors.Is(err, ErrOutboxFull) {
			return err
		}
		for c.outboxBytes.Load() > 0 {
			if _, err := c.drain(ctx, publisher); err != nil {
				return err
			}
		}
		if err == nil {
			return nil
		}
	}
}

// Flush is CatchUp for a single run: it also waits out the sessions that are
// held for their parents, and ends with a heartbeat.
func (c *Collector) Flush(ctx context.Context, publisher Publisher) error {
	for {
		if err := c.CatchUp(ctx, publisher); err != nil {
			return err
		}
		if len(c.held) == 0 {
			return c.sendHeartbeat(ctx, publisher)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (c *Collector) allows(name, root string) bool {
	return c.options.Allows == nil || c.options.Allows(name, root)
}

// allowsFile reports whether a file's reading may be sent. Under rules, a file
// whose repository is not known yet may be an excluded one's.
func (c *Collector) allowsFile(record *fileRecord) bool {
	for root, name := range record.Repos {
		if !c.allows(name, root) {
			return false
		}
	}
	return c.options.Allows == nil || len(record.Repos) > 0
}

func (c *Collector) noteTrouble(err error) {
	trouble := ""
	if err != nil {
		trouble = err.Error()
	}
	if trouble != c.trouble && err != nil {
		c.log.Warn("reading is paused, and will go on from where it stopped", "cause", err)
	} else if trouble != c.trouble {
		c.log.Info("reading has resumed")
	}
	c.trouble = trouble
	c.noteReading()
}
