package alert

import (
	"context"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const (
	week = 7 * 24 * time.Hour
	// digestGrace is how long after a week's end its digest is due, so that its
	// last sessions can finish and arrive.
	digestGrace = 8 * time.Hour
)

// Digest writes the message, in Slack's markup, about the sessions that started
// in [from, to). Its links lead to pageURL.
type Digest func(ctx context.Context, db catalog.Database, from, to time.Time, pageURL string) (string, error)

// draft is a digest that the webhook has yet to take, kept so that a retry
// costs no queries.
type draft struct {
	until time.Time
	text  string
}

// lastWeekEnd returns the Monday, at 00:00 UTC, that ends the latest week whose
// digest is due. Truncate counts from the zero time, which is such a Monday.
func lastWeekEnd(now time.Time) time.Time { return now.Add(-digestGrace).Truncate(week).UTC() }

// postDigest posts the last whole week's digest, unless it has been posted.
// Weeks that were missed before that one are not made up for.
func (e *Evaluator) postDigest(ctx context.Context, now time.Time) error {
	until := lastWeekEnd(now)
	if e.config.Digest == nil || now.Before(e.config.DigestNotBefore) || !until.After(e.state.DigestUntil) {
		return nil
	}
	from := until.Add(-week)
	if !e.draft.until.Equal(until) {
		ctx, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		text, err := e.config.Digest(ctx, e.config.Store, from, until, e.config.PageURL)
		if err != nil {
			return err
		}
		e.draft = draft{until: until, text: text}
	}
	if err := post(ctx, e.config.WebhookURL, slackMessage(e.draft.text)); err != nil {
		return err
	}
	e.state.DigestUntil = until
	e.config.Logger.Info("weekly digest posted", "from", from, "until", until)
	return nil
}
