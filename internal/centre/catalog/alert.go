package catalog

import "time"

// Alert is a query that gives one row for each thing that is wrong now, and no
// row otherwise. Grafana's rules, the built-in evaluator and the page all come
// from it.
type Alert struct {
	// Name is stable, and at most 30 letters, digits and hyphens.
	Name  string `json:"name"`
	Title string `json:"title"`
	// Severity is "critical" or "warning".
	Severity string `json:"severity"`
	// Query has String columns, which label a row uniquely and stay the same while
	// it fires, and last the one Integer or Float column, which is above zero. It
	// takes no filters, and its only placeholder is $now, the end of the range.
	Query *Query `json:"query"`
	// Lookback is how far back the query reads.
	Lookback time.Duration `json:"-"`
	// OnHeartbeats is set where the query reads heartbeats, and so may fire while no event arrives.
	OnHeartbeats bool `json:"-"`
	// Summary and Remedy hold {column} for a row's values.
	Summary string `json:"summary"`
	Remedy  string `json:"remedy"`
	// Link leads to the dashboard that explains a row.
	Link Link `json:"link"`
}
