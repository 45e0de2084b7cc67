// Package page serves the built-in dashboards, and the JSON API behind them
// under /api/v1/. It runs only the catalogue's queries: no SQL comes from a
// request.
package page

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/skilltail/skilltail/internal/centre/store"
)

//go:embed assets
var embedded embed.FS

// Config is what the page needs.
type Config struct {
	Store *store.Store
	// Listen is the host:port that the server listens on. Without a token,
	// it and every request's Host must be loopback.
	Listen string
	// Token, if set, must come with every request for data. It is required
	// unless Listen is a loopback address.
	Token string
	// Metrics, if set, is served at /metrics, behind the token.
	Metrics http.Handler
	// Notice is shown as a banner above every dashboard.
	Notice string
	// Logger gets failed queries. If it is nil, slog's default does.
	Logger *slog.Logger
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// New returns the handler to mount at /. The static files hold no data, and
// need no token.
func New(config Config) (http.Handler, error) {
	if config.Store == nil {
		return nil, errors.New("the page needs a store")
	}
	listenHost, _, err := net.SplitHostPort(config.Listen)
	if err != nil {
		return nil, fmt.Errorf("the page's address must be host:port, such as 127.0.0.1:8080: %w", err)
	}
	if config.Token == "" && !isLoopback(listenHost) {
		return nil, fmt.Errorf("other machines can reach %s, so the page needs a token: set SKILLTAIL_TOKEN or --token-file, or listen on 127.0.0.1", config.Listen)
	}
	if err := checkToken(config.Token); err != nil {
		return nil, err
	}
	assets, err := fs.Sub(embedded, "assets")
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(assets))
	gate := gate{config.Token}
	data := &api{db: config.Store, notice: config.Notice, logger: cmp.Or(config.Logger, slog.Default())}
	mux.Handle("GET /api/", gate.guard(data.handler()))
	if config.Metrics != nil {
		mux.Handle("GET /metrics", gate.guard(config.Metrics))
	}
	mux.HandleFunc("POST /api/v1/login", gate.login)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		// A web site could read the page by pointing its own name at this machine.
		// It would have neither token nor cookie, so with a token any name may pass.
		if config.Token == "" && !isLoopback(hostOf(r.Host)) {
			http.Error(w, "skilltail does not answer to this host name. Open the address that it printed when it started, or give it a token.", http.StatusForbidden)
			return
		}
		// Windows takes the type of .js from its registry, where it is often wrong.
		if strings.HasSuffix(r.URL.Path, ".js") {
			header.Set("Content-Type", "text/javascript; charset=utf-8")
		}
		mux.ServeHTTP(w, r)
	}), nil
}

// hostOf returns the name or address in a Host header. Its port is ignored, so
// that a forwarded one works.
func hostOf(header string) string {
	if host, _, err := net.SplitHostPort(header); err == nil {
		return host
	}
	return strings.Trim(header, "[]")
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host) // a name gives the zero address
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}
