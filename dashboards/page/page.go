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
	"os"
	"strings"

	"github.com/skilltail/skilltail/internal/store"
)

//go:embed assets
var embedded embed.FS

// Config is what the page needs.
type Config struct {
	Store *store.Store
	// Listen is the host:port that the server listens on. Requests must name
	// that host, or a loopback one.
	Listen string
	// Token, if set, must come with every request for data. It is required
	// unless Listen is a loopback address.
	Token string
	// Notice is shown as a banner above every dashboard.
	Notice string
	// Logger gets failed queries. If it is nil, slog's default does.
	Logger *slog.Logger
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// New returns the handler to mount at /. It does not authenticate.
func New(config Config) (http.Handler, error) {
	if config.Store == nil {
		return nil, errors.New("the page needs a store")
	}
	listenHost, _, err := net.SplitHostPort(config.Listen)
	if err != nil {
		return nil, fmt.Errorf("the page's address must be host:port, such as 127.0.0.1:8080: %w", err)
	}
	assets, err := fs.Sub(embedded, "assets")
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(assets))
	(&api{db: config.Store, logger: cmp.Or(config.Logger, slog.Default())}).routes(mux)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		if !hostAllowed(r.Host, listenHost) {
			http.Error(w, "skilltail does not answer to this host name. Open the address that it printed when it started.", http.StatusForbidden)
			return
		}
		// Windows takes the type of .js from its registry, where it is often wrong.
		if strings.HasSuffix(r.URL.Path, ".js") {
			header.Set("Content-Type", "text/javascript; charset=utf-8")
		}
		mux.ServeHTTP(w, r)
	}), nil
}

// hostAllowed stops a web site from reading the page by pointing its own name
// at this machine. Any port passes, so that a forwarded one works.
func hostAllowed(header, listenHost string) bool {
	host, _, err := net.SplitHostPort(header)
	if err != nil {
		host = strings.Trim(header, "[]")
	}
	address, err := netip.ParseAddr(host)
	isAddress := err == nil
	if host == "" {
		return false
	}
	if address.IsLoopback() || strings.EqualFold(host, "localhost") || strings.EqualFold(host, listenHost) {
		return true
	}
	if listenHost != "" && !net.ParseIP(listenHost).IsUnspecified() {
		return false
	}
	ownName, _ := os.Hostname() // without one, only addresses pass
	return isAddress || strings.EqualFold(host, ownName)
}
