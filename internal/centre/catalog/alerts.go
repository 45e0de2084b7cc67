package catalog

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Alerts returns every alert, the most urgent first.
func Alerts() []Alert {
	return []Alert{shadowingSpike(), pipelineStalled(), substitutionSpike(), newSilentShadow(), parserOutdated()}
}

// FindAlert returns the alert with a name.
func FindAlert(name string) (Alert, bool) {
	for _, alert := range Alerts() {
		if alert.Name == name {
			return alert, true
		}
	}
	return Alert{}, false
}

// Render returns the alert's SQL as of now, an SQL expression for a time.
func (a Alert) Render(now string) string { return strings.ReplaceAll(a.Query.SQL, "$now", now) }

// Run returns a row for each thing that is wrong as of now. Sessions that
// started later don't count.
func (a Alert) Run(ctx context.Context, db Database, now time.Time) (*Result, error) {
	dialect := &binder{params: map[string]any{}}
	grid, err := db.Query(ctx, a.Render(dialect.instant("now", now)), dialect.params)
	if err == nil {
		err = a.Query.conform(grid)
	}
	if err != nil {
		return nil, fmt.Errorf("alert %s: %w", a.Name, err)
	}
	return &Result{Rows: grid}, nil
}

// Text fills in each {column} of a template, such as Summary, from one of
// Run's rows. Values are not escaped, nor searched for further placeholders.
func (a Alert) Text(template string, row []any) string {
	var pairs []string
	for i, column := range a.Query.Columns {
		value := fmt.Sprint(row[i])
		if number, ok := row[i].(float64); ok {
			value = strconv.FormatFloat(number, 'f', 1, 64)
		}
		pairs = append(pairs, "{"+column.Name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// observedWithin selects the rows that alerts count, from so many days back.
func observedWithin(days int) string {
	return "evidence = 'observed' AND " + startedWithin(days)
}

// startedWithin leaves ephemeral collectors out, since alerts count machines.
func startedWithin(days int) string {
	return fmt.Sprintf("NOT ephemeral AND started_at > $now - INTERVAL %d HOUR AND started_at <= $now", 24*days)
}

func lookback(days int) time.Duration { return time.Duration(days) * 24 * time.Hour }
