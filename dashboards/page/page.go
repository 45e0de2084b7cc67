// Package page serves the built-in dashboards, and the JSON API behind them
// under /api/v1/. It runs only the catalogue's queries: no SQL comes from a
// request.
package page

import (
	"cmp"
	"context"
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
	// DSN names the ClickHouse database, as in
	// clickhouse://USER:PASSWORD@HOST:9000/DATABASE. A read-only user will do.
	DSN string
	// Store is for skilltail's own commands, which share their connections with
	// the page and close them themselves. Other programs set DSN instead.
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
	// DataDir is the --data that the commands on the page need, if any.
	DataDir string
	// Logger gets failed queries. If it is nil, slog's default does.
	Logger *slog.Logger
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Page is the handler to mount at /. Its static files hold no data, and need no
// token.
type Page struct {
	handler http.Handler
	// own is the store that was opened from a DSN, if any.
	own *store.Store
}

// Open logs in to ClickHouse, and returns the page. ctx bounds only the login.
func Open(ctx context.Context, config Config) (*Page, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	assets, err := fs.Sub(embedded, "assets")
	if err != nil {
		return nil, err
	}
	page := &Page{}
	if config.DSN != "" {
		page.own, err = store.Open(ctx, config.DSN)
		if err != nil {
			return nil, err
		}
		config.Store = page.own
	}
	page.handler = config.protect(config.routes(assets))
	return page, nil
}

// New is Open for a page that lasts as long as the program.
func New(config Config) (http.Handler, error) {
	page, err := Open(context.Background(), config)
	if err != nil {
		return nil, err
	}
	return page, nil
}

// ServeHTTP answers a request for a static file or for data.
func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.handler.ServeHTTP(w, r) }

// Close closes the connections that were opened for Config.DSN.
func (p *Page) Close() error {
	if p.own == nil {
		return nil
	}
	return p.own.Close()
}

func (c Config) check() error {
	switch {
	case c.DSN == "" && c.Store == nil:
		return errors.New("the page needs a DSN, such as clickhouse://USER:PASSWORD@HOST:9000/DATABASE")
	case c.DSN != "" && c.Store != nil:
		return errors.New("the page takes a DSN or a store, not both")
	}
	listenHost, _, err := net.SplitHostPort(c.Listen)
	if err != nil {
		return fmt.Errorf("the page's address must be host:port, such as 127.0.0.1:8080: %w", err)
	}
	if c.Token == "" && !isLoopback(listenHost) {
		return fmt.Errorf("other machines can reach %s, so the page needs a token: "+
			"set SKILLTAIL_TOKEN or --token-file, or listen on 127.0.0.1", c.Listen)
	}
	return checkToken(c.Token)
}

func (c Config) routes(assets fs.FS) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(assets))
	gate := gate{c.Token}
	data := &api{db: c.Store, notice: c.Notice, dataDir: c.DataDir, logger: cmp.Or(c.Logger, slog.Default())}
	mux.Handle("GET /api/", gate.guard(data.handler()))
	if c.Metrics != nil {
		mux.Handle("GET /metrics", gate.guard(c.Metrics))
	}
	mux.HandleFunc("POST /api/v1/login", gate.login)
	return mux
}

// protect keeps other web sites from reading, framing or scripting the page.
func (c Config) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		// A web site could read the page by pointing its own name at this machine.
		// It would have neither token nor cookie, so with a token any name may pass.
		if c.Token == "" && !isLoopback(hostOf(r.Host)) {
			http.Error(w, "skilltail does not answer to this host name. Open the address that it printed when it started, or give it a token.", http.StatusForbidden)
			return
		}
		// Windows takes the type of .js from its registry, where it is often wrong.
		if strings.HasSuffix(r.URL.Path, ".js") {
			header.Set("Content-Type", "text/javascript; charset=utf-8")
		}
		next.ServeHTTP(w, r)
	})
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
