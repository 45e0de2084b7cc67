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
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/collector/internal/outbox"
	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/instrument"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/agents"
)

// ErrOutboxFull is why reading pauses while Options.OutboxBytes wait to be sent.
var ErrOutboxFull = outbox.ErrFull

// Publisher delivers envelopes to the centre.
type Publisher interface {
	// Publish returns nil only once the envelope is stored durably. After an
	// error it is called again with the same batch id.
	Publish(ctx context.Context, batchID string, envelope []byte) error
}

// Collector tails one machine's transcripts. ID, Status and Ready may be called
// from any goroutine, and the other methods from one at a time.
type Collector struct {
	options *Options
	log     *slog.Logger
	store   *state.Store
	outbox  *outbox.Outbox
	reader  *reader
	board   *statusBoard
	// policyUnkept is set while the pushed policy can't be saved.
	policyUnkept atomic.Bool
}

// New checks the configuration and opens the state, which stays locked until Close.
func New(config Config) (*Collector, error) { return open(config, config.DataDir) }

// open is New for a collector whose hook's log may be in another data folder.
func open(config Config, hookDataDir string) (*Collector, error) {
	if config.DataDir == "" {
		return nil, errNoDataDir
	}
	options := config.options()
	log := cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	warnings := &warnings{log: log}

	// Check the settings before anything is written.
	machine, err := newMachine(config, warnings.report)
	if err != nil {
		return nil, err
	}
	machine.DataDir, machine.Policies.DataDir = hookDataDir, hookDataDir
	repos, err := privacy.NewRules(machine.Host, options.Include, options.Exclude)
	if err != nil {
		return nil, err
	}

	// Open the state, and go on from where it stands.
	folder := options.Destination.folder(config.DataDir)
	store, err := state.Open(folder, options.ID, log)
	if err != nil {
		return nil, err
	}
	queue, err := outbox.Open(store, options.OutboxBytes)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	reader, err := newReader(config, machine, repos, store, queue, log)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}

	// Say that the collector runs.
	board := newStatusBoard(folder, warnings, machine.World.Now, Status{
		ID: store.Identity.ID, Running: true, PID: os.Getpid(), Version: options.Version, OutboxLimit: options.OutboxBytes,
	})
	c := &Collector{options: &options, log: log, store: store, outbox: queue, reader: reader, board: board}
	board.post(reader.rulings.post)
	c.saveStatus()
	return c, nil
}

var errNoDataDir = errors.New("collector: Config.DataDir is required")

// newMachine returns the machine whose transcripts are read.
func newMachine(config Config, report fault.Reporter) (*transcript.Machine, error) {
	options := config.options()
	host, err := agent.NewHost(config.Root, config.Home)
	if err != nil {
		return nil, err
	}
	if options.Getenv != nil {
		host.Getenv = options.Getenv
	}
	all, err := agents.With(host, options.Agents)
	if err != nil {
		return nil, err
	}
	for _, own := range options.Agents {
		if own.Transcripts == "" {
			return nil, fmt.Errorf("collector: the agent %q has no Transcripts folder to follow", own.Name)
		}
	}
	machine, err := transcript.NewMachine(host, all, config.PolicyFile, report)
	if err != nil {
		return nil, err
	}
	machine.HookLogs = options.HookLogs
	if options.Now != nil {
		machine.World.Now = options.Now
	}
	return machine, nil
}

// ID returns the id to pass to schema.Subject. It is the same on every start
// with the same DataDir and Destination.
func (c *Collector) ID() string { return c.store.Identity.ID }

// ReadID returns the id that a data folder's collector has for a destination, and
// creates nothing. It is "" for Fleet until the first run, and the error is
// fs.ErrNotExist if no collector has ever run.
func ReadID(dataDir string, destination Destination) (string, error) {
	return destination.folder(dataDir).ID()
}

// Close releases the state. Run must have returned.
func (c *Collector) Close() error {
	c.reader.watcher.Close()
	c.saveStatus()
	return c.store.Close()
}

// Run backfills and then tails, until ctx ends. Trouble that may pass, such as
// a full disk or an unreachable centre, is logged and retried. Damage to the
// state ends it, and is mended by the next New.
func (c *Collector) Run(ctx context.Context, publisher Publisher) error {
	defer instrument.ObserveCollector(c.measure)()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.sender(publisher).Run(ctx) })
	group.Go(func() error { return c.tail(ctx) })
	group.Go(func() error {
		c.beat(ctx, publisher)
		return nil
	})
	group.Go(func() error {
		c.followPolicy(ctx, publisher)
		return nil
	})
	if err := group.Wait(); err != nil {
		return fmt.Errorf("%w; start again, and it will be set aside and rebuilt", err)
	}
	return nil
}

func (c *Collector) sender(publisher Publisher) outbox.Sender {
	return outbox.Sender{Outbox: c.outbox, Publish: publisher.Publish, Report: c.board.noteDelivery, Log: c.log}
}

// CatchUp reads and publishes all that there is now, and returns.
func (c *Collector) CatchUp(ctx context.Context, publisher Publisher) error {
	c.reader.libraries.RecheckSoon()
	c.reader.backlog.roots.allDue = true
	for depth := sweepFirst; ; depth = pendingOnly {
		// Read until all is read or the outbox is full.
		readErr := c.step(ctx, time.Now(), depth)
		c.noteReading()
		if readErr != nil && !errors.Is(readErr, ErrOutboxFull) {
			return readErr
		}

		// Send it, which makes room for the rest.
		if err := c.sender(publisher).Drain(ctx); err != nil {
			return err
		}
		if readErr == nil {
			return nil
		}
	}
}

// Flush is CatchUp for a single run: it first fetches the pushed policy, waits
// out the sessions that are held for their parents, and ends with a heartbeat.
func (c *Collector) Flush(ctx context.Context, publisher Publisher) error {
	c.fetchPolicy(ctx, publisher)
	for {
		if err := c.CatchUp(ctx, publisher); err != nil {
			return err
		}
		if len(c.reader.backlog.held) == 0 {
			return c.sendHeartbeat(ctx, publisher)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}
