package status_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/status"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

func TestStatusNamesThePolicyInForceAndWhyItIsNotTheNewest(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	for i, text := range []string{"contests: {skill: deploy, guard: deny}", "quotas: 3"} {
		offer := pushed.Offer{Set: pushed.Set{Everyone: &pushed.Version{Number: i + 1, At: now.Add(-3 * time.Hour), Text: text}}}
		fetcher := policy.Fetcher{DataDir: dir, Ask: func(context.Context, pushed.Question) (pushed.Answer, error) {
			return pushed.Answer{Offer: &offer}, nil
		}}
		if _, err := fetcher.Fetch(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	status.Describe(&out, collector.Status{Running: true, Files: 1}, status.ReadPolicy(dir, "/etc/org.yaml"), now)
	for _, want := range []string{
		"/etc/org.yaml", "version 1 for everyone", "pushed 3 hours ago", "1 contest (deploy: deny)",
		`version 2 for everyone:1: unknown key "quotas"`, "The last good policy stays in force.",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
