package page

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const (
	// An evaluation is reused for alertsReuse, or for alertsRestFactor times as
	// long as it took, which bounds the load however many pages are open.
	alertsReuse      = 2 * time.Second
	alertsRestFactor = 10
)

// firing is one row of an alert's query, with its texts filled in.
type firing struct {
	Name     string         `json:"name"`
	Title    string         `json:"title"`
	Severity string         `json:"severity"`
	Summary  string         `json:"summary"`
	Remedy   string         `json:"remedy"`
	Link     catalog.Link   `json:"link"`
	Row      map[string]any `json:"row"`
}

type alertCache struct {
	mu      sync.Mutex
	expires time.Time
	alerts  []firing
	err     error
}

func (a *api) alerts(r *http.Request) (any, error) {
	alerts, err := a.firing.get(r.Context(), a.db)
	return map[string]any{"alerts": alerts}, err
}

func (c *alertCache) get(ctx context.Context, db catalog.Database) ([]firing, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.expires) {
		// Other requests wait for this answer, so one client's leaving mustn't end it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
		defer cancel()
		c.alerts, c.err = holdingAt(ctx, db, now)
		c.expires = time.Now().Add(min(max(alertsReuse, alertsRestFactor*time.Since(now)), time.Minute))
	}
	return c.alerts, c.err
}

// holdingAt returns the rows that catalog.Alert.Run gives at a time, in the
// catalogue's order of urgency. It keeps no incidents and tells nobody, so the
// page works the same with or without an evaluator beside it.
func holdingAt(ctx context.Context, db catalog.Database, now time.Time) ([]firing, error) {
	alerts := []firing{}
	for _, alert := range catalog.Alerts() {
		result, err := alert.Run(ctx, db, now)
		if err != nil {
			return nil, err
		}
		for _, row := range result.Rows.Rows {
			found := firing{
				Name: alert.Name, Title: alert.Title, Severity: alert.Severity, Link: alert.Link,
				Summary: alert.Text(alert.Summary, row), Remedy: alert.Text(alert.Remedy, row), Row: map[string]any{},
			}
			for i, column := range alert.Query.Columns {
				found.Row[column.Name] = row[i]
			}
			alerts = append(alerts, found)
		}
	}
	return alerts, nil
}
