package alert

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// chat is a webhook that can be made to fail.
type chat struct {
	url      string
	status   atomic.Int64
	messages chan string
}

func newChat(t *testing.T) *chat {
	c := &chat{messages: make(chan string, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := c.status.Load(); status != 0 {
			http.Redirect(w, r, r.URL.Path, int(status))
			return
		}
		var message struct{ Text string }
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
			t.Error(err)
		}
		c.messages <- message.Text
	}))
	t.Cleanup(server.Close)
	c.url = server.URL + "/hooks/SECRET"
	return c
}

// want takes the messages so far, which must hold the parts, or with no parts be none.
func (c *chat) want(t *testing.T, parts ...string) string {
	t.Helper()
	text := ""
	for len(c.messages) > 0 {
		text += <-c.messages
	}
	if len(parts) == 0 && text != "" {
		t.Errorf("unwanted message: %s", text)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
	return text
}

func (w *world) config() Config {
	w.flush()
	return Config{Store: w.db, StateFile: filepath.Join(w.t.TempDir(), "alerts.json"), PageURL: "https://skills.example", Logger: testenv.Logger(w.t)}
}

func start(t *testing.T, config Config) *Evaluator {
	t.Helper()
	e, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestWebhookHearsOfEachChangeOnce(t *testing.T) {
	w, chat, now := newWorld(t), newChat(t), catalogtest.Day(20)
	w.rollout("deploy", 5, now)
	var log bytes.Buffer
	config := w.config()
	config.WebhookURL, config.Logger = chat.url, slog.New(slog.NewTextHandler(&log, nil))

	for _, status := range []int64{http.StatusTooManyRequests, http.StatusFound} {
		chat.status.Store(status)
		start(t, config).step(t.Context(), now)
	}
	chat.status.Store(0)
	start(t, config).step(t.Context(), now)
	chat.want(t, "*Firing: Shadowing spike*", "*Firing: New silent shadow*", "`~/deploy` newly hides `p/deploy`", "with skilltail tidy",
		"<https://skills.example/?dashboard=silent-shadowing&amp;skill=deploy|")

	w.rollout("deploy", 8, now)
	w.flush()
	e := start(t, config)
	e.step(t.Context(), now)
	if firing := stillFiring(e); len(firing) != 2 || !strings.Contains(firing[0].Summary, ": 8.") {
		t.Errorf("firing: %+v", firing)
	}
	e.step(t.Context(), now.Add(day)) // a single miss
	e.step(t.Context(), now)
	chat.want(t)

	chat.status.Store(http.StatusBadGateway)
	e.step(t.Context(), now.Add(day))
	e.step(t.Context(), now.Add(day))
	chat.status.Store(0)
	start(t, config).step(t.Context(), now.Add(day))
	chat.want(t, "*Resolved: Shadowing spike*", "*Resolved: New silent shadow*")
	start(t, config).step(t.Context(), now.Add(day))
	chat.want(t)

	start(t, config).step(t.Context(), now)
	chat.want(t, "*Firing: Shadowing spike*")
	saved, err := os.ReadFile(config.StateFile)
	if all := log.String() + string(saved); err != nil || strings.Contains(all, "SECRET") || !strings.Contains(all, "429") {
		t.Errorf("%v, log and state: %s", err, all)
	}
}

func TestOutageResolvesNothing(t *testing.T) {
	w, now := newWorld(t), catalogtest.Day(20)
	w.rollout("deploy", 5, now)
	e := start(t, w.config())
	e.step(t.Context(), now)
	if err := w.db.Close(); err != nil {
		t.Fatal(err)
	}
	for range 3 {
		e.step(t.Context(), now.Add(day))
	}
	if len(stillFiring(e)) != 2 {
		t.Errorf("firing: %+v", stillFiring(e))
	}
}

func TestNamesStayText(t *testing.T) {
	w, chat := newWorld(t), newChat(t)
	w.rollout("`<!channel>\n{loser}|&", 1, time.Now().Add(-time.Minute))
	config := w.config()
	config.WebhookURL = chat.url
	start(t, config).step(t.Context(), time.Now())
	text := chat.want(t, "`\u02cb&lt;!channel&gt;\ufffd{loser}|&amp;` is newly shadowed")
	if strings.Count(text, "<") != 1 || strings.Count(text, "\n") != 3 {
		t.Errorf("a name became markup: %s", text)
	}
}

func TestBadConfiguration(t *testing.T) {
	file := filepath.Join(t.TempDir(), "alerts.json")
	for content, want := range map[string]string{`{"vers`: "damaged", `{"version":1,"incidents":[null]}`: "damaged", `{"version":2}`: "newer"} {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := New(Config{StateFile: file}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("%s: %v", content, err)
		}
	}
	if _, err := New(Config{WebhookURL: "chat.example/SECRET"}); err == nil || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("a webhook with no scheme: %v", err)
	}
}

// stillFiring describes the incidents that are not resolved, oldest first.
func stillFiring(e *Evaluator) (notices []notice) {
	for _, each := range e.state.Incidents {
		if each.status() == firing {
			notices = append(notices, each.notice(""))
		}
	}
	return notices
}

func TestWithoutArrivalsRulesOnEventsRestButStillResolve(t *testing.T) {
	w, now := newWorld(t), catalogtest.Day(20)
	var arrivals uint64
	config := w.config()
	config.Arrivals = func() uint64 { return arrivals }
	e := start(t, config)
	expectAt := func(at time.Time, want int, when string) {
		t.Helper()
		e.step(t.Context(), at)
		if got := stillFiring(e); len(got) != want {
			t.Fatalf("%s, %d alerts fire, and not %d", when, len(got), want)
		}
	}
	expectAt(now, 0, "at first")

	w.rollout("deploy", 1, now)
	w.flush()
	expectAt(now.Add(time.Minute), 0, "while nothing is said to have arrived")
	arrivals++
	expectAt(now.Add(2*time.Minute), 1, "after an arrival")
	expectAt(now.Add(day), 1, "after a single miss")
	expectAt(now.Add(day+defaultInterval), 0, "after the second miss")
}
