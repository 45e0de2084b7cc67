package up

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"path/filepath"
	"time"

	"github.com/skilltail/skilltail/internal/centre/alert"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/health"
)

const (
	alertsFile = "alerts.json"
	// loginWait is short, since /healthz does not answer 200 meanwhile.
	loginWait = 3 * time.Second
	// catchUpTime lets a pipeline that has just started take in what it missed,
	// before a digest speaks of it.
	catchUpTime = 10 * time.Minute
)

// Serve runs only the page and the alerts, on config.ClickHouse, until ctx
// ends. It changes nothing there, so a read-only user will do. It outlasts an
// outage of ClickHouse, even one at its start.
func (c *Claim) Serve(ctx context.Context, config Config) error {
	return c.serveDuring(ctx, config, c.runReaders)
}

func (c *Claim) runReaders(ctx context.Context, config Config, serve func(*http.ServeMux)) error {
	db, err := store.New(config.ClickHouse)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := checkLogin(ctx, db, config.Logger); err != nil {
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
	mux := http.NewServeMux()
	mux.Handle("/", page)
	mux.Handle("GET /readyz", health.Readiness(func(ctx context.Context) error { return checkReadable(ctx, db) }))
	mux.HandleFunc("GET /healthz", health.Alive)
	serve(mux)
	config.Ready()
	alerts.Run(ctx)
	return ctx.Err()
}

// checkLogin fails only if ClickHouse refuses, which waiting would not mend.
func checkLogin(ctx context.Context, db *store.Store, logger *slog.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, loginWait)
	defer cancel()
	err := db.LogIn(ctx)
	if err == nil || store.IsRefusal(err) {
		return err
	}
	logger.Warn("ClickHouse does not answer; the page and the alerts will work once it does", "error", err)
	return nil
}

func (c *Claim) newEvaluator(config Config, db *store.Store) (*alert.Evaluator, error) {
	alerts := config.Alerts
	alerts.Store, alerts.StateFile, alerts.Logger = db, filepath.Join(c.dir, alertsFile), config.Logger
	alerts.PageURL = cmp.Or(alerts.PageURL, c.URL())
	return alert.New(alerts)
}

// checkReadable returns nil while the store answers and has its tables.
func checkReadable(ctx context.Context, db *store.Store) error {
	version, err := db.SchemaVersion(ctx)
	if err != nil || version == 0 {
		return errors.New("ClickHouse does not answer, or has no tables yet")
	}
	return nil
}
