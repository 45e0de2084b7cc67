package alert

import (
	"fmt"
	"regexp"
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

// nextAddress matches a comma that starts another address, and so none in a password.
var nextAddress = regexp.MustCompile(`,\s*[A-Za-z]+://`)

func splitAddresses(list string) (addresses []string) {
	for list != "" {
		end := len(list)
		if match := nextAddress.FindStringIndex(list); match != nil {
			end = match[0]
		}
		addresses = append(addresses, strings.TrimSpace(list[:end]))
		list = list[min(end+1, len(list)):]
	}
	return addresses
}

func checkAlertmanagers(list string) error {
	const example = "http://localhost:9093"
	for i, address := range splitAddresses(list) {
		what := "Alertmanager's address"
		if i > 0 {
			what = fmt.Sprint(what, " number ", i+1)
		}
		if err := checkURL(what, address, example); err != nil {
			return err
		}
		// What follows such a comma would be taken for part of the host or path.
		if afterPassword := address[strings.LastIndex(address, "@")+1:]; address == "" || strings.Contains(afterPassword, ",") {
			return fmt.Errorf("a comma in Alertmanager's addresses is not between two URLs; write each in full, such as %s", example)
		}
	}
	return nil
}

// alertmanagers gives each member of a cluster a receiver of its own. Members
// share no alerts, so each must be told of every one, and of its end.
func alertmanagers(list, pageURL string) (members []receiver) {
	for i, address := range splitAddresses(list) {
		name := "alertmanager"
		if i > 0 {
			name = fmt.Sprint(name, " ", i+1)
		}
		members = append(members, alertmanager(name, address, pageURL))
	}
	return members
}

func alertmanager(name, base, pageURL string) receiver {
	const path = "/api/v2/alerts"
	return receiver{
		name: name, url: strings.TrimSuffix(strings.TrimRight(base, "/"), path) + path, repeat: true, batch: 64,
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
