// Package alert evaluates the catalogue's alerts, and tells Alertmanager and a
// Slack-compatible webhook when one starts or stops firing. It can also post a
// weekly digest to the webhook.
//
// Delivery is at least once. It is recorded after the receiver has answered, so
// only a crash between the two, or a lost answer, repeats a message.
package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const (
	defaultInterval = 30 * time.Second
	// quietInterval is the time between evaluations while no event arrives. Only
	// sessions that leave a rule's window, or enter it, can then change its answer.
	quietInterval = 10 * time.Minute
	queryTimeout  = 2 * time.Minute
	// A session's rows reach their tables at slightly different times, so one
	// evaluation without a row doesn't yet resolve it.
	missesToResolve = 2
)

// Config says what to evaluate, and whom to tell. With no receiver, changes
// are only logged.
type Config struct {
	Store catalog.Database
	// StateFile records what is firing, and what each receiver has been told.
	// Only one evaluator may use it at a time.
	StateFile string
	// AlertmanagerURL is the server's base address, or those of a cluster's
	// members with commas between. Each may hold a password.
	AlertmanagerURL string
	// WebhookURL is a secret.
	WebhookURL string
	// Digest, if set, is posted to the webhook once a week.
	Digest Digest
	// DigestNotBefore holds the digest back while the store may be catching up.
	DigestNotBefore time.Time
	// PageURL is where links lead.
	PageURL string
	// Interval is the time between evaluations, and so between retries. Zero
	// means 30 seconds.
	Interval time.Duration
	// Arrivals, if set, returns a number that rises after Store is given anything
	// but heartbeats. While it stands still, rules on events are evaluated seldom.
	Arrivals func() uint64
	Logger   *slog.Logger
}

// Check reports a missing or malformed address, without connecting or quoting it.
func (c Config) Check() error {
	if c.Digest != nil && c.WebhookURL == "" {
		return errors.New("the weekly digest goes to the webhook; pass --webhook-file FILE or set SKILLTAIL_WEBHOOK")
	}
	return errors.Join(
		checkAlertmanagers(c.AlertmanagerURL),
		checkURL("the webhook's address", c.WebhookURL, "https://chat.example.com/hooks/KEY"),
		checkURL("the page's public address", c.PageURL, "https://skilltail.example.com"),
	)
}

// Evaluator evaluates and delivers alerts.
type Evaluator struct {
	config    Config
	receivers []receiver
	state     *state
	draft     draft
	// failing holds the tasks whose last attempt failed.
	failing map[string]bool
	// settled holds each rule's last evaluation, unless the next is needed to confirm it.
	settled map[string]evaluation
}

// evaluation is when a rule was evaluated, and what had arrived by then.
type evaluation struct {
	at       time.Time
	arrivals uint64
}

// New reads the state file, if there is one. It connects to nothing.
func New(config Config) (*Evaluator, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	config.Interval = cmp.Or(config.Interval, defaultInterval)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	state, err := loadState(config.StateFile)
	if err != nil {
		return nil, err
	}
	e := &Evaluator{config: config, state: state, failing: map[string]bool{}, settled: map[string]evaluation{}}
	e.receivers = alertmanagers(config.AlertmanagerURL, config.PageURL)
	if config.WebhookURL != "" {
		e.receivers = append(e.receivers, webhook(config.WebhookURL, config.PageURL))
	}
	return e, nil
}

// Run works until ctx ends. Whatever fails is logged, and tried again at the
// next evaluation.
func (e *Evaluator) Run(ctx context.Context) {
	ticker := time.NewTicker(e.config.Interval)
	defer ticker.Stop()
	for {
		e.step(ctx, time.Now())
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (e *Evaluator) step(ctx context.Context, now time.Time) {
	for _, rule := range catalog.Alerts() {
		e.report(ctx, "evaluate "+rule.Name, e.evaluateIfDue(ctx, rule, now))
	}
	for _, to := range e.receivers {
		e.report(ctx, "deliver to "+to.name, e.deliver(ctx, to, now))
	}
	e.report(ctx, "post the weekly digest", e.postDigest(ctx, now))
	e.state.forget(e.receivers, now)
	e.save(ctx)
}

func (e *Evaluator) evaluateIfDue(ctx context.Context, rule catalog.Alert, now time.Time) error {
	if e.config.Arrivals == nil || rule.OnHeartbeats {
		return e.evaluate(ctx, rule, now)
	}
	// The wall clock counts, since the monotonic one stops while a laptop sleeps.
	current := evaluation{at: now.Round(0), arrivals: e.config.Arrivals()}
	last, settled := e.settled[rule.Name]
	if settled && current.arrivals == last.arrivals && current.at.Sub(last.at).Abs() < quietInterval {
		return nil
	}
	delete(e.settled, rule.Name)
	err := e.evaluate(ctx, rule, now)
	if err == nil && !e.state.isResolving(rule) {
		e.settled[rule.Name] = current
	}
	return err
}

// evaluate changes nothing if the query fails: an outage resolves no alert.
func (e *Evaluator) evaluate(ctx context.Context, rule catalog.Alert, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	result, err := rule.Run(ctx, e.config.Store, now)
	if err != nil {
		return err
	}
	for _, changed := range e.state.update(rule, result.Rows.Rows, now) {
		notice := changed.notice(e.config.PageURL)
		if changed.status() == firing {
			e.config.Logger.Warn("alert firing", "alert", rule.Name, "summary", notice.Summary, "remedy", notice.Remedy, "link", notice.Link)
		} else {
			e.config.Logger.Info("alert resolved", "alert", rule.Name, "summary", notice.Summary)
		}
	}
	return nil
}

func (e *Evaluator) deliver(ctx context.Context, to receiver, now time.Time) error {
	for _, batch := range to.due(e.state.Incidents) {
		if err := post(ctx, to.url, to.message(batch, now)); err != nil {
			return err
		}
		for _, told := range batch {
			told.Told[to.name] = told.status()
		}
		e.save(ctx)
	}
	return nil
}

func (e *Evaluator) save(ctx context.Context) {
	e.report(ctx, "save "+e.config.StateFile, e.state.save())
}

// report logs a task's first failure and its recovery, not every retry.
func (e *Evaluator) report(ctx context.Context, task string, err error) {
	switch {
	case ctx.Err() != nil:
	case err != nil && !e.failing[task]:
		e.config.Logger.Warn(fmt.Sprintf("alerts: could not %s; retrying every %s", task, e.config.Interval), "error", err)
	case err == nil && e.failing[task]:
		e.config.Logger.Info("alerts: able to " + task + " again")
	}
	e.failing[task] = err != nil
}
