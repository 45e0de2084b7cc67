// Package health serves a daemon's health, readiness and metrics routes.
package health

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// readyTimeout makes a server that hangs count as one that is down.
const readyTimeout = 3 * time.Second

// Config says what to serve, and where.
type Config struct {
	// Listen is HOST:PORT, or empty to serve nothing.
	Listen string
	// Ready decides /readyz. Anyone may see its error.
	Ready func(context.Context) error
	// Metrics, if not nil, answers /metrics.
	Metrics http.Handler
	// Token, if set, must be sent as a bearer token for /metrics. Beyond loopback
	// metrics need one.
	Token  string
	Logger *slog.Logger
}

// Serve listens, and answers until stop is called.
func Serve(config Config) (stop func(), err error) {
	if config.Listen == "" {
		return func() {}, nil
	}
	address, err := net.ResolveTCPAddr("tcp", config.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; write HOST:PORT, such as 127.0.0.1:7481", err)
	}
	if config.Metrics != nil && config.Token == "" && !address.IP.IsLoopback() {
		return nil, fmt.Errorf("--listen %s is open to other machines, so /metrics needs a token; pass --token-file FILE or set SKILLTAIL_TOKEN", config.Listen)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; choose another address", err)
	}
	config.Logger.Info("serving the health routes", "address", listener.Addr().String())
	server := &http.Server{Handler: config.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			config.Logger.Error("the health routes have stopped", "error", err)
		}
	}()
	return func() { _ = server.Close() }, nil
}

// Alive answers /healthz, which says only that the process runs.
func Alive(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

// Readiness answers /readyz: 200 if ready returns nil, and otherwise 503 with
// its error, which anyone may see.
func Readiness(ready func(context.Context) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		w.Header().Set("Cache-Control", "no-store")
		if err := ready(ctx); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
}

func (c Config) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", Alive)
	mux.Handle("GET /readyz", Readiness(c.Ready))
	if c.Metrics != nil {
		mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
			if c.Token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+c.Token)) != 1 {
				w.Header().Set("WWW-Authenticate", "Bearer")
				http.Error(w, "send the token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
				return
			}
			c.Metrics.ServeHTTP(w, r)
		})
	}
	return mux
}
