package up

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/skilltail/skilltail/internal/centre/alert"
	"github.com/skilltail/skilltail/internal/centre/store"
)

const alertsFile = "alerts.json"

// Serve runs only the page and the alerts, on config.ClickHouse, until ctx
// ends. It changes nothing there, so a read-only user will do.
func (c *Claim) Serve(ctx context.Context, config Config) error {
	return c.serveDuring(ctx, config, c.runReaders)
}

func (c *Claim) runReaders(ctx context.Context, config Config, serve func(*http.ServeMux)) error {
	db, err := store.Open(ctx, config.ClickHouse)
	if err != nil {
		return err
	}
	defer db.Close()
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
	mux.Handle("GET /readyz", storeReadiness(db))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	serve(mux)
	config.Ready()
	alerts.Run(ctx)
	return ctx.Err()
}

func (c *Claim) newEvaluator(config Config, db *store.Store) (*alert.Evaluator, error) {
	alerts := config.Alerts
	alerts.Store, alerts.StateFile, alerts.Logger = db, filepath.Join(c.dir, alertsFile), config.Logger
	alerts.PageURL = cmp.Or(alerts.PageURL, c.URL())
	return alert.New(alerts)
}

// storeReadiness answers 200 while the store answers and has its tables.
func storeReadiness(db *store.Store) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		w.Header().Set("Cache-Control", "no-store")
		if version, err := db.SchemaVersion(ctx); err != nil || version == 0 {
			http.Error(w, "ClickHouse does not answer, or has no tables yet", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	}
}
