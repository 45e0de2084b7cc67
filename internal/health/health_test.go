package health

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
)

func TestReadiness(t *testing.T) {
	hang := func(ctx context.Context) error {
		<-ctx.Done()
		return errors.New("no answer")
	}
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			ready  func(context.Context) error
			status int
			body   string
		}{
			{func(context.Context) error { return nil }, http.StatusOK, "ready\n"},
			{hang, http.StatusServiceUnavailable, "no answer\n"},
		} {
			got := httptest.NewRecorder()
			Readiness(c.ready).ServeHTTP(got, httptest.NewRequest(http.MethodGet, "/readyz", nil))
			if got.Code != c.status || got.Body.String() != c.body || got.Header().Get("Cache-Control") != "no-store" {
				t.Errorf("got %d %q %v, want %d %q", got.Code, got.Body, got.Header(), c.status, c.body)
			}
		}
	})
}
