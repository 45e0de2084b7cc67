// Package up runs the whole pipeline on one machine: the servers, a
// collector, an ingester, the alerts and the page. It can also run only the
// last two, on an outside ClickHouse.
package up

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/alert"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/ingest"
	"github.com/skilltail/skilltail/internal/centre/store"
)

// Config says what to run.
type Config struct {
	// NATS and ClickHouse address outside servers. Each that is empty is started
	// in the data folder.
	NATS, ClickHouse string

	// CollectorID names the subject that Collect's publisher writes to.
	CollectorID string
	// Collect publishes envelopes until its context ends.
	Collect func(context.Context, *bus.Publisher) error
	// Resend, if set, is called before Collect if ClickHouse has nothing of the
	// collector's, as when it is new or another one.
	Resend func() error
	// Page returns the handler of every path but /readyz.
	Page func(*store.Store) (http.Handler, error)
	// Alerts names the receivers. Its store, state file and logger are filled in,
	// and so is the page's address if it is empty.
	Alerts alert.Config
	// Ready is called once, when the pipeline works.
	Ready func()

	Progress io.Writer
	Logger   *slog.Logger
}

// CheckServers reports a malformed address of an outside server, without
// connecting.
func (c Config) CheckServers() error {
	if c.NATS != "" {
		if err := bus.CheckURL(c.NATS); err != nil {
			return err
		}
	}
	if c.ClickHouse != "" {
		return store.CheckDSN(c.ClickHouse)
	}
	return nil
}

// Run runs the pipeline until ctx ends, which is no error, or a part of it
// fails for good. Whatever is still queued then waits on disk for the next run.
func (c *Claim) Run(ctx context.Context, config Config) error {
	return c.serveDuring(ctx, config, c.runPipeline)
}

// serveDuring answers requests while work runs, with the handler that work
// passes on once it is ready.
func (c *Claim) serveDuring(ctx context.Context, config Config, work func(context.Context, Config, func(*http.ServeMux)) error) error {
	var handler atomic.Pointer[http.ServeMux]
	starting := http.NewServeMux()
	starting.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Refresh", "1")
		http.Error(w, "skilltail is starting", http.StatusServiceUnavailable)
	})
	handler.Store(starting)

	group, running := errgroup.WithContext(ctx)
	server := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.Load().ServeHTTP(w, r) }),
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          slog.NewLogLogger(config.Logger.Handler(), slog.LevelWarn),
	}
	context.AfterFunc(running, func() { _ = server.Close() })
	group.Go(func() error { return fmt.Errorf("serve the page: %w", server.Serve(c.listener)) })
	group.Go(func() error { return work(running, config, handler.Store) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// runPipeline starts each part after those that it needs, and so stops it
// before them.
func (c *Claim) runPipeline(ctx context.Context, config Config, serve func(*http.ServeMux)) error {
	if config.NATS == "" {
		server, err := embedded.StartNATS(filepath.Join(c.dir, "nats"), config.Logger)
		if err != nil {
			return err
		}
		defer server.Close()
		config.NATS = server.URL()
	} else if config.ClickHouse == "" {
		config.Logger.Warn("events that other collectors send to this NATS will be stored on this machine; pass --clickhouse too if it is shared")
	}
	queue, err := bus.OpenQueue(ctx, config.NATS, config.Logger)
	if err != nil {
		return err
	}
	defer queue.Close()
	publisher, err := bus.NewPublisher(config.NATS, config.CollectorID, config.Logger)
	if err != nil {
		return err
	}
	defer publisher.Close()

	if config.ClickHouse == "" {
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
	page, err := config.Page(db)
	if err != nil {
		return err
	}
	alerts, err := c.newEvaluator(config, db)
	if err != nil {
		return err
	}
	if err := c.announce(config.ClickHouse); err != nil {
		return fmt.Errorf("write to the data folder: %w", err)
	}
	defer c.withdraw()

	ingester := ingest.New(queue, db, config.Logger)
	mux := http.NewServeMux()
	mux.Handle("/", page)
	mux.Handle("GET /readyz", readiness(queue, ingester, db))
	serve(mux)
	config.Ready()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		alerts.Run(ctx)
		return nil
	})
	group.Go(func() error {
		ingester.Run(ctx)
		return nil
	})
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
	return embedded.StartEngine(ctx, embedded.EngineConfig{Dir: filepath.Join(c.dir, "clickhouse"), Library: library, Logger: config.Logger})
}

// readiness answers 200 while events can flow, whether or not a backfill has
// ended, and otherwise 503 with the part at fault. The log has the cause.
func readiness(queue *bus.Queue, ingester *ingest.Ingester, db *store.Store) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		w.Header().Set("Cache-Control", "no-store")
		switch _, err := queue.Backlog(ctx); {
		case err != nil:
			http.Error(w, "NATS does not answer", http.StatusServiceUnavailable)
		case db.Ping(ctx) != nil:
			http.Error(w, "ClickHouse does not answer", http.StatusServiceUnavailable)
		case ingester.Fault() != nil:
			http.Error(w, "ingesting is delayed", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ready")
		}
	}
}
