package page

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// get calls the handler directly, with no network.
func get(t *testing.T, db *store.Store, listen, host, path string) *httptest.ResponseRecorder {
	t.Helper()
	handler, err := New(Config{Store: db, Listen: listen, Logger: testenv.Logger(t)})
	if err != nil {
		t.Fatal(err)
	}
	request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Host = host
	handler.ServeHTTP(response, request)
	return response
}

func TestHostCheck(t *testing.T) {
	db := testenv.ClickHouse(t)
	check := func(listen string, want int, hosts ...string) {
		t.Helper()
		for _, host := range hosts {
			for _, path := range []string{"/", "/api/v1/catalog"} {
				if got := get(t, db, listen, host, path).Code; got != want {
					t.Errorf("on %s, Host %q got %d for %s; want %d", listen, host, got, path, want)
				}
			}
		}
	}
	check("127.0.0.1:80", http.StatusOK, "127.0.0.1:80", "LOCALHOST:9000", "localhost", "[::1]:80", "[::1]")
	check("127.0.0.1:80", http.StatusForbidden, "", "other.example", "localhost.other.example:80", "127.0.0.1.other.example", "192.0.2.1")
}

func TestRoutes(t *testing.T) {
	db := catalogtest.Store(t)
	check := func(path string, status int, want string) {
		t.Helper()
		response := get(t, db, "localhost:80", "localhost", path)
		if response.Code != status || !strings.Contains(response.Body.String(), want) {
			t.Errorf("%s: got %d %s; want %d with %s", path, response.Code, response.Body, status, want)
		}
		if !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has no content security policy", path)
		}
	}
	hostile, _ := json.Marshal(catalogtest.Hostile)
	check("/", 200, `src="app.js"`)
	check("/api/v1/catalog", 200, `"name":"silent-shadowing"`)
	check("/api/v1/dashboards/substitution", 200, `{"substituted":4,"both":1,`)
	check("/api/v1/dashboards/substitution?repo="+url.QueryEscape(catalogtest.Hostile), 200, `"eligible":0,"rate":null`)
	check("/api/v1/queries/use-totals?from=2026-03-02&to=2026-03-03T00:00:00Z", 200, `[{"uses":2,"skills":1}]`)
	check("/api/v1/queries/latest-uses?limit=1", 200, `"skill":`+string(hostile))
	check("/api/v1/variables/team", 200, `{"value":`+string(hostile))
	check("/api/v1/queries/use-totals?sql=SELECT+1", 400, `no filter named \"sql\"`)
	check("/api/v1/queries/use-totals?from=soon", 400, "from must be")
	check("/api/v1/queries/use-totals?from=1d&to=2d", 400, "start before")
	check("/api/v1/queries/use-totals?limit=-1", 400, "limit must be")
	check("/api/v1/queries/use-totals?session=a&session=b", 400, "one value")
	check("/api/v1/queries/absent", 404, "no such query")
	check("/api/v2/catalog", 404, "no such route")
	db.Close()
	check("/api/v1/dashboards/substitution", 503, "ClickHouse did not answer")
}

func TestStampChangesWithAnInsert(t *testing.T) {
	db := catalogtest.Store(t)
	before := testenv.Answer(t, db, stampSQL)
	if again := testenv.Answer(t, db, stampSQL); again != before {
		t.Errorf("with no insert, %s became %s", before, again)
	}
	catalogtest.Insert(t, db, testenv.UseOf("later", "deploy"))
	if after := testenv.Answer(t, db, stampSQL); after == before {
		t.Errorf("the stamp is still %s", after)
	}
}
