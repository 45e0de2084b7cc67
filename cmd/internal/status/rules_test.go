package status_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/status"
	"github.com/skilltail/skilltail/collector"
)

func TestStatusShowsWhatRulesMatched(t *testing.T) {
	var text strings.Builder
	status.Describe(&text, collector.Status{
		Running: true, Files: 5, HeldBack: 3, UnknownRepo: 1, UnknownFolders: []string{"/srv/gone"},
		Rules: []collector.RuleMatches{
			{Kind: "exclude", Pattern: "acme/payroll", Sessions: 2, Repos: []string{"github.com/acme/payroll"}},
			{Kind: "exclude", Pattern: "~/privat"},
		},
	}, status.Policy{}, time.Now())
	for _, want := range []string{
		"exclude acme/payroll: 2 sessions, as in github.com/acme/payroll", "3 sessions, 1 of no known repository",
		"/srv/gone", "A rule matches no session: exclude ~/privat",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in\n%s", want, &text)
		}
	}
}
