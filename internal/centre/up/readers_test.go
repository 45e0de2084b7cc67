package up_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestServeStartsWhileClickHouseIsDown(t *testing.T) {
	dsn, err := url.Parse(testenv.ClickHouseDSN(t))
	must(t, err)
	server := dsn.Host
	dsn.Host = freeAddress(t)
	config := sending(t, "unused")
	config.ClickHouse = dsn.String()
	config.Page = func(db *store.Store) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := db.Query(r.Context(), "SELECT count() FROM uses", nil); err != nil {
				w.WriteHeader(http.StatusBadGateway)
			}
		}), nil
	}
	c := claim(t, t.TempDir())
	done := make(chan error)
	go func() { done <- c.Serve(t.Context(), config) }()
	t.Cleanup(func() { must(t, <-done) })

	testenv.Eventually(t, "liveness", func() bool { return status(c.URL()+"healthz") == http.StatusOK })
	if got := status(c.URL() + "readyz"); got != http.StatusServiceUnavailable {
		t.Errorf("/readyz answered %d without ClickHouse", got)
	}
	testenv.Forward(t, dsn.Host, server)
	testenv.Eventually(t, "readiness", func() bool { return status(c.URL()+"readyz") == http.StatusOK })
	if got := status(c.URL()); got != http.StatusOK {
		t.Errorf("the page answered %d", got)
	}
}

func TestServeStopsAtAWrongPassword(t *testing.T) {
	dsn, err := url.Parse(testenv.ClickHouseDSN(t))
	must(t, err)
	dsn.User = url.UserPassword(dsn.User.Username(), "mistyped")
	config := sending(t, "unused")
	config.ClickHouse = dsn.String()
	if err := claim(t, t.TempDir()).Serve(t.Context(), config); err == nil || !strings.Contains(err.Error(), "Authentication failed") {
		t.Errorf("got %v", err)
	}
}
