package page

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const loginLifetime = 30 * 24 * time.Hour

// gate admits a request that has the token, or a login's cookie. The cookie is
// an expiry time signed with the token, so it works on every replica and after
// a restart, and changing the token ends every login. An empty gate admits all.
type gate struct{ token string }

func (g gate) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(g.token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// cookieName differs by token, since browsers share cookies between a host's ports.
func (g gate) cookieName() string { return "skilltail-" + g.sign("cookie name")[:8] }

func (g gate) pass(expires time.Time) string {
	expiry := strconv.FormatInt(expires.Unix(), 10)
	return expiry + "." + g.sign("login until "+expiry)
}

func (g gate) hasToken(r *http.Request) bool {
	scheme, offered, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Comparing digests hides the token's length too.
	got, want := sha256.Sum256([]byte(offered)), sha256.Sum256([]byte(g.token))
	return strings.EqualFold(scheme, "Bearer") && hmac.Equal(got[:], want[:])
}

func (g gate) hasLogin(r *http.Request) bool {
	cookie, err := r.Cookie(g.cookieName())
	if err != nil {
		return false
	}
	expiry, _, _ := strings.Cut(cookie.Value, ".")
	seconds, err := strconv.ParseInt(expiry, 10, 64)
	expires := time.Unix(seconds, 0)
	return err == nil && time.Now().Before(expires) && hmac.Equal([]byte(cookie.Value), []byte(g.pass(expires)))
}

func (g gate) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.token != "" && !g.hasToken(r) && !g.hasLogin(r) {
			unauthorized(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// login trades the token for a cookie. Only the token will do, so that a cookie
// can't renew itself.
func (g gate) login(w http.ResponseWriter, r *http.Request) {
	if g.token == "" || !g.hasToken(r) {
		unauthorized(w)
		return
	}
	// With no Path, the browser scopes it to the API, under any prefix that a proxy adds.
	http.SetCookie(w, &http.Cookie{
		Name: g.cookieName(), Value: g.pass(time.Now().Add(loginLifetime)), MaxAge: int(loginLifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
	w.WriteHeader(http.StatusNoContent)
}

func unauthorized(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="skilltail"`)
	writeJSON(w, http.StatusUnauthorized, map[string]string{"error": "the token is missing or wrong; send it as Authorization: Bearer TOKEN"})
}

// checkToken refuses a token that a browser could not send in a header.
func checkToken(token string) error {
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("the page's token must be printable ASCII without spaces; `openssl rand -hex 32` makes one")
	}
	return nil
}
