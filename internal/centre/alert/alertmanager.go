package alert

import (
	"strings"
	"time"
)

// lease is how long Alertmanager keeps an alert firing without word from us.
// It outlasts a restart, which would otherwise resolve the alert and page again.
const lease = time.Hour

type postableAlert struct {
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt"`
	EndsAt       time.Time         `json:"endsAt"`
	GeneratorURL string            `json:"generatorURL,omitempty"`
}

func alertmanager(base, pageURL string) receiver {
	const path = "/api/v2/alerts"
	return receiver{
		name: "alertmanager", url: strings.TrimSuffix(strings.TrimRight(base, "/"), path) + path, repeat: true, batch: 64,
		message: func(batch []*incident, now time.Time) any {
			var alerts []postableAlert
			for _, each := range batch {
				notice, end := each.notice(pageURL), each.Until
				if each.status() == firing {
					end = now.Add(lease)
				}
				// It refuses an end before the start, as after the clock is set back.
				if end.Before(each.Since) {
					end = each.Since
				}
				alerts = append(alerts, postableAlert{
					Labels:      each.labels(),
					Annotations: map[string]string{"summary": notice.Summary, "description": notice.Remedy, "link": notice.Link},
					StartsAt:    each.Since, EndsAt: end, GeneratorURL: notice.Link,
				})
			}
			return alerts
		},
	}
}
