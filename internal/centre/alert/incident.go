package alert

import (
	"fmt"
	"net/url"
	"time"

	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

type status string

const (
	firing   status = "firing"
	resolved status = "resolved"
)

// incident is one row of an alert, from when it first appears until every
// receiver knows that it has gone.
type incident struct {
	Alert string `json:"alert"`
	// Values holds the latest row, by column.
	Values map[string]string `json:"values"`
	Since  time.Time         `json:"since"`
	Until  time.Time         `json:"until,omitzero"`
	// Told holds what each receiver last accepted.
	Told map[string]status `json:"told"`

	rule   catalog.Alert
	misses int
}

// notice describes an incident. Its texts are plain, and one line each.
type notice struct{ Summary, Remedy, Link string }

func newIncident(rule catalog.Alert, row []any, now time.Time) *incident {
	values := map[string]string{}
	for _, column := range rule.Query.Columns {
		values[column.Name] = rule.Text("{"+column.Name+"}", row)
	}
	return &incident{Alert: rule.Name, Values: values, Since: now.UTC(), Told: map[string]status{}, rule: rule}
}

func (i *incident) status() status {
	if i.Until.IsZero() {
		return firing
	}
	return resolved
}

func (i *incident) labels() map[string]string {
	labels := map[string]string{"alertname": i.Alert, "severity": i.rule.Severity}
	for _, column := range i.rule.Query.Columns {
		if column.Type == catalog.String {
			labels[column.Name] = safetext.Line(i.Values[column.Name])
		}
	}
	return labels
}

// key is the same for incidents that Alertmanager takes for one.
func (i *incident) key() string { return fmt.Sprintf("%q", i.labels()) }

// text fills in a template, and passes other people's text through quote.
func (i *incident) text(template string, quote func(string) string) string {
	var row []any
	for _, column := range i.rule.Query.Columns {
		value := i.Values[column.Name]
		if column.Type == catalog.String {
			value = quote(value)
		}
		row = append(row, value)
	}
	return i.rule.Text(template, row)
}

// link is empty if the page's address is unknown.
func (i *incident) link(pageURL string) string {
	page, err := url.Parse(pageURL)
	if err != nil || pageURL == "" {
		return ""
	}
	query := url.Values{"dashboard": {i.rule.Link.Dashboard}}
	for variable, column := range i.rule.Link.Set {
		query.Set(variable, i.Values[column])
	}
	page = page.JoinPath("/")
	page.User, page.RawQuery = nil, query.Encode()
	return page.String()
}

func (i *incident) notice(pageURL string) notice {
	return notice{
		Summary: i.text(i.rule.Summary, safetext.Line),
		Remedy:  i.text(i.rule.Remedy, safetext.Line),
		Link:    i.link(pageURL),
	}
}
