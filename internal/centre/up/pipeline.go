package up

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/desk"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/ingest"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/health"
)

// Run runs the pipeline until ctx ends, which is no error, or a part of it
// fails for good. Whatever is still queued then waits on disk for the next run.
func (c *Claim) Run(ctx context.Context, config Config) error {
	return c.serveDuring(ctx, config, c.runPipeline)
}

// runPipeline starts each part after those that it needs, and so stops it
// before them.
func (c *Claim) runPipeline(ctx context.Context, config Config, serve func(*http.ServeMux)) error {
	// Reach NATS, or start one.
	broker, err := c.openBroker(config)
	if err != nil {
		return err
	}
	defer broker.close()
	queue, err := bus.OpenQueue(ctx, broker.url, config.Logger, broker.options...)
	if err != nil {
		return err
	}
	defer queue.Close()
	publisher, err := bus.NewPublisher(broker.url, config.CollectorID, config.Logger, broker.options...)
	if err != nil {
		return err
	}
	defer publisher.Close()

	// Reach ClickHouse, or start one, and bring it up to date.
	ownsStore := config.ClickHouse == ""
	if ownsStore {
		engine, err := c.startEngine(ctx, config)
		if err != nil {
			return err
		}
		defer engine.Close()
		config.ClickHouse = engine.DSN(store.DefaultDatabase)
	}
	db, err := store.Open(ctx, config.ClickHouse)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	if err := config.resendIfUnknown(ctx, db); err != nil {
		return err
	}

	// Prepare what reads the store, and tell other commands where it is.
	page, err := config.Page(db)
	if err != nil {
		return err
	}
	ingester := ingest.New(queue, db, config.Logger)
	if ownsStore {
		config.Alerts.Arrivals = ingester.Arrivals
	}
	config.Alerts.DigestNotBefore = time.Now().Add(catchUpTime)
	alerts, err := c.newEvaluator(config, db)
	if err != nil {
		return err
	}
	if err := c.announce(config); err != nil {
		return fmt.Errorf("write to the data folder: %w", err)
	}
	defer c.withdraw()

	// Answer requests from now on.
	mux := http.NewServeMux()
	mux.Handle("/", page)
	mux.Handle("GET /readyz", health.Readiness(func(ctx context.Context) error {
		if err := ingester.Ready(ctx); err != nil || config.Collecting == nil {
			return err
		}
		return config.Collecting(ctx)
	}))
	serve(mux)
	config.Ready()

	// Move events until ctx ends or the collector stops.
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		alerts.Run(ctx)
		return nil
	})
	group.Go(func() error {
		ingester.Run(ctx)
		return nil
	})
	if config.Fleet != nil {
		group.Go(func() error {
			ingest.CopyEnrolments(ctx, desk.Config{URLs: broker.url, Options: broker.options, Logger: config.Logger}, db)
			return nil
		})
	}
	group.Go(func() error {
		if err := config.Collect(ctx, publisher); err != nil {
			return err
		}
		return errors.New("the collector has stopped")
	})
	return group.Wait()
}

func (c Config) resendIfUnknown(ctx context.Context, db *store.Store) error {
	if c.Resend == nil {
		return nil
	}
	known, err := db.Query(ctx, "SELECT 1 FROM readings WHERE collector = {id:String} LIMIT 1", map[string]any{"id": c.CollectorID})
	if err != nil || len(known.Rows) > 0 {
		return err
	}
	return c.Resend()
}

func (c *Claim) startEngine(ctx context.Context, config Config) (*embedded.Engine, error) {
	library, err := embedded.Library(ctx, config.Progress)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(c.dir, clickHouseFolder)
	return embedded.StartEngine(ctx, embedded.EngineConfig{Dir: dir, Library: library, Logger: config.Logger})
}
