package policy_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	denies = "contests: [{skill: deploy, guard: deny}]\n"
	warns  = "contests: [{skill: deploy, guard: warn}]\n"
	newer  = "contests: []\nquotas: 3\n"
)

func version(team string, number, hour int, text string) *pushed.Version {
	return &pushed.Version{Team: team, Number: number, At: time.Date(2026, 12, 1, hour, 0, 0, 0, time.UTC), Text: text}
}

func offerOf(everyone, team *pushed.Version) pushed.Offer {
	return pushed.Offer{Centre: "A", Enrolled: true, TeamName: "web", Set: pushed.Set{Everyone: everyone, Team: team}}
}

func offering(offer pushed.Offer) pushed.Ask {
	return func(_ context.Context, question pushed.Question) (pushed.Answer, error) {
		if question.Tag == offer.Tag() {
			return pushed.Answer{Unchanged: true}, nil
		}
		return pushed.Answer{Offer: &offer, Tag: offer.Tag()}, nil
	}
}

func fetch(t *testing.T, dir string, ask pushed.Ask) policy.Held {
	t.Helper()
	held, err := (&policy.Fetcher{DataDir: dir, Ask: ask}).Fetch(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return held
}

func loaderOf(t *testing.T, dir, orgFile string, report fault.Reporter) *policy.Loader {
	t.Helper()
	loader, err := policy.NewLoader(testhome.New(t).Host(), orgFile, report)
	if err != nil {
		t.Fatal(err)
	}
	loader.DataDir = dir
	return loader
}

func guardOfDeploy(loader *policy.Loader) string {
	loader.Refresh()
	if contest := loader.For("").ContestOf("deploy"); contest != nil {
		return contest.Guard.String()
	}
	return "none"
}

func TestOnlyANewerVersionChangesAPushedPolicy(t *testing.T) {
	forAll := offerOf(version("", 2, 5, denies), nil)
	forTeam := offerOf(version("", 1, 1, warns), version("web", 1, 2, denies))
	down := func(context.Context, pushed.Question) (pushed.Answer, error) {
		return pushed.Answer{}, errors.New("down")
	}
	blank := func(context.Context, pushed.Question) (pushed.Answer, error) { return pushed.Answer{}, nil }
	for name, c := range map[string]struct {
		first          pushed.Offer
		then           pushed.Ask
		guard, trouble string
	}{
		"the same":             {forAll, offering(forAll), "deny", ""},
		"a push":               {forAll, offering(offerOf(version("", 3, 6, warns), nil)), "warn", ""},
		"a slow clock":         {forAll, offering(offerOf(version("", 3, 4, warns), nil)), "warn", ""},
		"a withdrawal":         {forAll, offering(offerOf(version("", 3, 6, ""), nil)), "none", ""},
		"a newer key":          {forAll, offering(offerOf(version("", 3, 6, newer), nil)), "deny", policy.Unreadable},
		"no centre":            {forAll, down, "deny", policy.Unanswered},
		"a blank answer":       {forAll, blank, "deny", policy.Unanswered},
		"an empty centre":      {forAll, offering(pushed.Offer{Centre: "A"}), "deny", policy.Forgotten},
		"an old backup":        {forAll, offering(offerOf(version("", 1, 1, warns), nil)), "deny", policy.Forgotten},
		"a push after a loss":  {forAll, offering(offerOf(version("", 1, 9, warns), nil)), "warn", ""},
		"another centre":       {forAll, offering(pushed.Offer{Centre: "B", Enrolled: true}), "none", ""},
		"the team's outranks":  {forTeam, offering(forTeam), "deny", ""},
		"the team's withdrawn": {forTeam, offering(offerOf(forTeam.Everyone, version("web", 2, 3, ""))), "warn", ""},
		"a lost enrolment": {
			forTeam, offering(pushed.Offer{Centre: "A", Set: pushed.Set{Everyone: forTeam.Everyone}}), "deny", policy.Forgotten,
		},
		"another team": {
			forTeam, offering(pushed.Offer{Centre: "A", Enrolled: true, Set: pushed.Set{Everyone: forTeam.Everyone}}), "warn", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			loader := loaderOf(t, dir, "", func(f fault.Fault) { t.Error(f) })
			fetch(t, dir, offering(c.first))
			if got := guardOfDeploy(loader); got != "deny" {
				t.Fatalf("at first the guard is %s", got)
			}
			held := fetch(t, dir, c.then)
			if got := guardOfDeploy(loader); got != c.guard || held.Trouble().Kind != c.trouble {
				t.Errorf("guard %s and trouble %+v, want %s and %q", got, held.Trouble(), c.guard, c.trouble)
			}
			if c.trouble == "" && held.Digest() != held.Offered {
				t.Errorf("holds %q, and was offered %q", held.Digest(), held.Offered)
			}
		})
	}
}

func TestARefusedOfferIsFetchedOnceByEachProcess(t *testing.T) {
	dir, sent := t.TempDir(), 0
	ask := func(ctx context.Context, question pushed.Question) (pushed.Answer, error) {
		answer, err := offering(offerOf(version("", 1, 1, newer), nil))(ctx, question)
		if answer.Offer != nil {
			sent++
		}
		return answer, err
	}
	for range 2 {
		fetcher := policy.Fetcher{DataDir: dir, Ask: ask}
		for range 3 {
			held, err := fetcher.Fetch(t.Context())
			if err != nil || !strings.Contains(held.Refused.Cause, `:2: unknown key "quotas"`) {
				t.Fatal(held.Refused, err)
			}
		}
	}
	if sent != 2 {
		t.Errorf("the text was sent %d times", sent)
	}
}

func TestAPushedPolicyLiesOverTheConfiguredOne(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "org.yaml")
	if err := os.WriteFile(file, []byte("contests: [{skill: deploy}, {skill: review}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	fetch(t, dir, offering(offerOf(version("", 1, 1, denies), version("web", 1, 1, "contests: {skill: test}"))))
	loader := loaderOf(t, dir, file, func(f fault.Fault) { t.Error(f) })
	if guardOfDeploy(loader) != "deny" || !loader.IsOrganisations("review") || !loader.IsOrganisations("test") {
		t.Errorf("merged: %+v", loader.For("").Contests)
	}
}

func TestADamagedPushedPolicyIsReportedAndReplaced(t *testing.T) {
	dir := t.TempDir()
	ask := offering(offerOf(version("", 1, 1, denies), nil))
	fetch(t, dir, ask)
	if err := os.Truncate(filepath.Join(dir, policy.HeldFileName), 20); err != nil {
		t.Fatal(err)
	}
	var faults fault.Log
	loader := loaderOf(t, dir, "", faults.Report)
	if got := guardOfDeploy(loader); got != "none" || faults.Count() != 1 {
		t.Errorf("guard %s, faults %v", got, faults.Kept())
	}
	fetch(t, dir, ask)
	if got := guardOfDeploy(loader); got != "deny" {
		t.Errorf("after a fetch the guard is %s", got)
	}
}

func TestAnOldBackupDoesNotUndoARollback(t *testing.T) {
	dir := t.TempDir()
	fetch(t, dir, offering(offerOf(version("", 2, 2, ""), nil)))
	held := fetch(t, dir, offering(offerOf(version("", 1, 1, denies), nil)))
	if held.Digest() != "" || held.Trouble().Kind != policy.Forgotten {
		t.Errorf("holds %q, with trouble %+v", held.Digest(), held.Trouble())
	}
}
