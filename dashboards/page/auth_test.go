package page

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

const testToken = "a-token-for-tests"

func TestOffLoopbackNeedsAToken(t *testing.T) {
	db := testenv.ClickHouse(t)
	for _, listen := range []string{":80", "0.0.0.0:80", "[::]:80", "192.0.2.1:80", "box.example:80"} {
		if _, err := New(Config{Store: db, Listen: listen}); err == nil || !strings.Contains(err.Error(), "needs a token") {
			t.Errorf("on %s without a token: %v", listen, err)
		}
	}
	if _, err := New(Config{Store: db, Listen: ":80", Token: "two words"}); err == nil || strings.Contains(err.Error(), "two words") {
		t.Errorf("a token with a space: %v", err)
	}
}

func TestToken(t *testing.T) {
	handler, err := New(Config{Store: testenv.ClickHouse(t), Listen: ":80", Token: testToken})
	if err != nil {
		t.Fatal(err)
	}
	check := func(want int, method, path, header, value string) *httptest.ResponseRecorder {
		t.Helper()
		request, response := httptest.NewRequest(method, "https://proxy.example"+path, nil), httptest.NewRecorder()
		request.Header.Set(header, value)
		handler.ServeHTTP(response, request)
		if response.Code != want {
			t.Errorf("%s %s with %s %q: got %d; want %d", method, path, header, value, response.Code, want)
		}
		return response
	}
	cookies := check(204, "POST", "/api/v1/login", "Authorization", "Bearer "+testToken).Result().Cookies()
	if len(cookies) != 1 {
		t.Fatalf("the login set %v", cookies)
	}
	cookie := cookies[0]
	if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteStrictMode || strings.Contains(cookie.String(), testToken) {
		t.Errorf("the cookie is %s", cookie)
	}
	named := cookie.Name + "="
	check(200, "GET", "/", "Authorization", "")
	check(401, "POST", "/api/v1/login", "Authorization", "Bearer wrong")
	check(401, "POST", "/api/v1/login", "Cookie", named+cookie.Value)
	for _, route := range []string{"catalog", "stamp", "alerts", "dashboards/substitution", "queries/use-totals", "variables/repo"} {
		path := "/api/v1/" + route
		check(200, "GET", path, "Authorization", "Bearer "+testToken)
		check(200, "GET", path, "Cookie", named+cookie.Value)
		check(401, "GET", path+"?token="+testToken, "Authorization", "")
		check(401, "GET", path, "Authorization", "Bearer "+testToken+"x")
		check(401, "GET", path, "Cookie", named+"9"+cookie.Value)
		check(401, "GET", path, "Cookie", named+gate{testToken}.pass(time.Now().Add(-time.Second)))
		check(401, "GET", path, "Cookie", named+gate{"former"}.pass(time.Now().Add(time.Hour)))
	}
}
