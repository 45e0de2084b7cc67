package catalog_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// sameFigures lists, for each figure, the places that work it out by different
// queries. A place is a query and a sum over its rows. A term of the sum is a
// column, a product of columns, or # for one.
var sameFigures = map[string][]string{
	"uses": {
		"use-totals uses", "used-copies uses", "versions-run uses", "context-totals uses", "context-by-repo uses", "context-by-skill uses",
		"uses-over-time tool+typed+read+shell+preload", "uses-by-route instructions+resources+scripts", "skill-uses #",
	},
	"sessions": {"context-totals sessions", "session-machines sessions", "latest-sessions #"},
	"verdicts": {
		"substitution-totals verdicts", "neither-totals verdicts", "neither-contests verdicts", "outcomes-over-time substituted+both+neither+intended",
	},
	"substituted": {"substitution-totals substituted", "substitution-pairs substituted", "substitution-by-repo substituted"},
	"asked": {
		"substitution-totals eligible", "neither-totals eligible", "rates-over-time eligible", "rates-by-model eligible", "neither-by-offer eligible",
		"compare-by-agent eligible", "compare-by-model eligible", "compare-by-version eligible",
	},
	"asked and substituted": {
		"substitution-totals eligible_substituted", "worst-contests eligible_substituted", "rates-over-time substitution_rate*eligible",
		"compare-by-agent substitution_rate*eligible",
	},
	"asked and neither used": {
		"neither-totals eligible_neither", "worst-contests eligible_neither", "rates-by-model eligible_neither", "compare-by-model neither_rate*eligible",
	},
	"asked and intended":    {"neither-totals eligible_intended", "compare-by-agent intended_rate*eligible"},
	"open to the guard":     {"guard-effect eligible", "compare-by-guard eligible"},
	"substituted, by guard": {"guard-effect eligible_substituted", "compare-by-guard substitution_rate*eligible"},
	"constraints decided": {
		"fidelity-rate decided", "broken-constraints decided", "constraints-by-outcome decided",
		"fidelity-by-outcome exclusive_decided+shared_decided", "compare-by-agent decided",
	},
	"constraints met":    {"fidelity-rate met", "fidelity-over-time met", "compare-by-model fidelity*decided"},
	"constraints broken": {"fidelity-rate broken", "broken-constraints broken", "constraints-by-outcome broken"},
	"requests":           {"request-totals requests", "requests-over-time requests"},
	"requests unmet":     {"request-totals neither", "unmet-requests neither"},
	"silently shadowed":  {"shadowing-rate shadowed", "shadowing-totals sessions"},
	"copies":             {"library-totals copies", "installed-skills copies", "installed-copies #"},
	"stale copies":       {"library-totals stale", "installed-skills stale", "stale-copies #"},
	"differing copies":   {"library-totals differing", "installed-skills differing", "differing-copies #"},
	"unused in":          {"dead-weight sessions", "unused-skills sessions"},
	"skills created":     {"upkeep-totals created", "upkeep-by-model created", "writes-over-time created"},
}

func TestAFigureIsTheSameWhereverItIsShown(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 11))
	db := testenv.ClickHouse(t)
	catalogtest.Insert(t, db, randomSessions(random)...)
	sendMachineRows(t, db, "", randomLibraries(random))
	var names []string
	for _, places := range sameFigures {
		for _, place := range places {
			names = append(names, strings.Fields(place)[0])
		}
	}
	for _, selection := range []catalog.Selection{
		{Limit: -1},
		{Limit: -1, From: catalogtest.Day(2), To: catalogtest.Day(30), Values: values{"repo": {"shop"}, "agent": {"claude-code"}}},
	} {
		results := run(t, db, selection, names...).Results
		for figure, places := range sameFigures {
			want := sumAt(t, results, places[0])
			if want == 0 {
				t.Errorf("%s is 0 under %+v, which proves nothing", figure, selection)
			}
			for _, place := range places[1:] {
				if got := sumAt(t, results, place); math.Abs(got-want) > 1e-6 {
					t.Errorf("%s under %+v: %s gives %v, and %s gives %v", figure, selection, places[0], want, place, got)
				}
			}
		}
	}
}

func sumAt(t *testing.T, results map[string]*catalog.Result, place string) (sum float64) {
	t.Helper()
	query, terms, _ := strings.Cut(place, " ")
	result, ok := results[query]
	if !ok {
		t.Fatalf("there is no query %s", query)
	}
	number := func(row []any, column string) float64 {
		if column == "#" {
			return 1
		}
		i := slices.Index(result.Rows.Columns, column)
		if i < 0 {
			t.Fatalf("%s has no column %s", query, column)
		}
		if whole, ok := row[i].(int64); ok {
			return float64(whole)
		}
		rate, _ := row[i].(float64) // a rate is nil where its denominator is 0
		return rate
	}
	for _, row := range result.Rows.Rows {
		for term := range strings.SplitSeq(terms, "+") {
			product := 1.0
			for column := range strings.SplitSeq(term, "*") {
				product *= number(row, column)
			}
			sum += product
		}
	}
	return sum
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomSessions deals the usual history's sessions out again and again, with
// whatever a query might group or filter by changed at random.
func randomSessions(random *rand.Rand) []schema.Update {
	var sessions []schema.Update
	for range 30 {
		for _, update := range catalogtest.History() {
			update.Session = fmt.Sprint("s", len(sessions))
			update.Sessions[0].ID = update.Session
			update.StartedAt = catalogtest.Day(oneOf(random, 1, 2, 15, 29, 30))
			update.Machine = oneOf(random, "m1", "m2", "m3", "m4", "m5", "m6")
			update.Repo = oneOf(random, "shop", "blog")
			update.Agent = oneOf(random, "claude-code", "codex")
			update.Model = oneOf(random, "small", "large")

			verdict := &update.Verdicts[0]
			verdict.Guard = oneOf(random, schema.GuardOff, schema.GuardWarn, schema.GuardDeny)
			verdict.IntendedVersion = oneOf(random, "aa", "bb")
			verdict.RivalInstalled = verdict.Rival != "" || oneOf(random, true, false)
			for i := range update.Uses {
				update.Uses[i].ForEdit = oneOf(random, true, false, false)
				update.Uses[i].Incidental = oneOf(random, true, false, false)
			}
			for i := range update.Writes {
				update.Writes[i].Dir += update.Session
				update.Writes[i].Change = oneOf(random, schema.ChangeCreated, schema.ChangeEdited)
			}
			sessions = append(sessions, update)
		}
	}
	return sessions
}

func randomLibraries(random *rand.Rand) map[string]schema.MachineRows {
	libraries := map[string]schema.MachineRows{}
	for _, collector := range []string{"laptop", "a", "b", "c", "d", "e"} {
		var installs []schema.Install
		for _, skill := range []string{"deploy", "notes", "idle"} {
			edition := func() schema.Install {
				day := oneOf(random, 1, 2, 3)
				return install(skill, fmt.Sprint("v", day), schema.StandingOffered, day, 0)
			}
			installs = append(installs, edition(), inRepository(edition(), "shop"), inRepository(edition(), "blog"))
		}
		libraries[collector] = schema.MachineRows{Installs: installs}
	}
	return libraries
}
