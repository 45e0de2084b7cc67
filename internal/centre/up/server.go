package up

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// job works until its context ends. It calls serve once its routes can answer.
type job func(ctx context.Context, config Config, serve func(*http.ServeMux)) error

// serveDuring answers requests while work runs, with the handler that work
// passes on once it is ready.
func (c *Claim) serveDuring(ctx context.Context, config Config, work job) error {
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
