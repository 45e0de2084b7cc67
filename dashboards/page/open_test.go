package page_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/dashboards/page"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestOpenAndClose(t *testing.T) {
	dsn := testenv.EmptyClickHouseDSN(t)
	db := testenv.Migrated(t, dsn)
	catalogtest.Insert(t, db, catalogtest.History()...)
	for name, c := range map[string]struct {
		config     page.Config
		afterClose int
	}{
		"its own connections are closed": {page.Config{DSN: dsn}, http.StatusServiceUnavailable},
		"a shared store stays open":      {page.Config{Store: db}, http.StatusOK},
	} {
		t.Run(name, func(t *testing.T) {
			c.config.Listen, c.config.Logger = "127.0.0.1:80", testenv.Logger(t)
			dashboards, err := page.Open(t.Context(), c.config)
			if err != nil {
				t.Fatal(err)
			}
			totals := func() *httptest.ResponseRecorder {
				request := httptest.NewRequest(http.MethodGet, "http://localhost/skills/api/v1/queries/use-totals", nil)
				response := httptest.NewRecorder()
				http.StripPrefix("/skills", dashboards).ServeHTTP(response, request)
				return response
			}
			if got := totals().Body.String(); !strings.Contains(got, `[{"uses":7,"skills":3}]`) {
				t.Errorf("got %s", got)
			}
			if err := dashboards.Close(); err != nil {
				t.Fatal(err)
			}
			if got := totals().Code; got != c.afterClose {
				t.Errorf("after Close got %d, want %d", got, c.afterClose)
			}
		})
	}
}

func TestNewSaysWhatIsWrongWithTheDatabase(t *testing.T) {
	stranger, err := url.Parse(testenv.EmptyClickHouseDSN(t))
	if err != nil {
		t.Fatal(err)
	}
	stranger.User = url.UserPassword("skilltail", "mistyped")
	for want, config := range map[string]page.Config{
		"needs a DSN":           {},
		"malformed":             {DSN: "skilltail:mistyped@nowhere"},
		"connect to ClickHouse": {DSN: stranger.String()},
		"not both":              {DSN: stranger.String(), Store: testenv.ClickHouse(t)},
	} {
		config.Listen = "127.0.0.1:80"
		handler, err := page.New(config)
		if handler != nil || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "mistyped") {
			t.Errorf("got %v, %v; want an error with %q and no password", handler, err, want)
		}
	}
}
