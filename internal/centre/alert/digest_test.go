package alert

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

func TestDigestIsPostedOnceAWeek(t *testing.T) {
	chat, config := newChat(t), newWorld(t).config()
	var log bytes.Buffer
	config.WebhookURL, config.Logger = chat.url, slog.New(slog.NewTextHandler(&log, nil))
	due := time.Date(2026, 3, 16, 8, 0, 0, 0, time.UTC).In(time.FixedZone("west", -11*3600))

	// It is off unless asked for, and waits for the store to catch up.
	start(t, config).step(t.Context(), due)
	var outage error
	drafts := 0
	config.Digest = func(_ context.Context, _ catalog.Database, from, to time.Time, pageURL string) (string, error) {
		drafts++
		return from.Format(time.RFC3339) + " " + to.Format(time.RFC3339) + " " + pageURL, outage
	}
	config.DigestNotBefore = due.Add(-time.Hour)
	start(t, config).step(t.Context(), due.Add(-2*time.Hour))
	chat.want(t)

	// A restart repeats nothing.
	start(t, config).step(t.Context(), due.Add(-time.Hour))
	chat.want(t, "2026-03-02T00:00:00Z 2026-03-09T00:00:00Z https://skills.example")
	e := start(t, config)
	e.step(t.Context(), due.Add(-time.Second))
	chat.want(t)

	// A failed query or post is tried again, and logged once.
	outage = errors.New("no store")
	e.step(t.Context(), due)
	outage = nil
	chat.status.Store(http.StatusBadGateway)
	e.step(t.Context(), due)
	e.step(t.Context(), due)
	chat.want(t)
	chat.status.Store(0)
	e.step(t.Context(), due)
	chat.want(t, "2026-03-09T00:00:00Z 2026-03-16T00:00:00Z")
	if text := log.String(); drafts != 3 || strings.Count(text, "could not post the weekly digest") != 1 || strings.Contains(text, "SECRET") {
		t.Errorf("%d drafts, and the log:\n%s", drafts, text)
	}

	// A clock that is set back repeats nothing, and a long stop costs one post.
	start(t, config).step(t.Context(), due.Add(-time.Minute))
	chat.want(t)
	e = start(t, config)
	e.step(t.Context(), due.Add(23*day))
	chat.want(t, "2026-03-30T00:00:00Z 2026-04-06T00:00:00Z")
	e.step(t.Context(), due.Add(24*day))
	chat.want(t)

	config.WebhookURL = ""
	if err := config.Check(); err == nil || !strings.Contains(err.Error(), "--webhook-file") {
		t.Errorf("a digest with no webhook: %v", err)
	}
}
