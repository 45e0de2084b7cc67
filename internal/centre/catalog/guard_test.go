package catalog_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// guardedHistory adds guards, decisions and versions to the usual history. The
// verdicts that count towards rates are:
//
//	session  contest  machine  outcome      guard  rival    version  met/decided
//	s0       deploy   m1       substituted  warn   with     aa       1/2
//	s3       deploy   m1       both         deny   with     aa       1/2
//	s4       deploy   m1       neither      deny   without  bb       1/1
//	s5       notes    m3       neither      off    -        -        1/1
//	s7       notes    m3       intended     off    -        cc       2/2
//	s8       notes    m3       intended     off    -        cc       2/2
func guardedHistory() []schema.Update {
	history := catalogtest.History()
	for i := range history {
		history[i].Verdicts[0].Guard = schema.GuardOff
	}
	declare := func(session int, guard schema.Guard, version string) {
		v := &history[session].Verdicts[0]
		v.Declared, v.Guard, v.IntendedVersion, v.RivalInstalled = true, guard, version, v.Rival != ""
	}
	declare(0, schema.GuardWarn, "aa")
	declare(1, schema.GuardWarn, "aa") // nobody asked, so it is in no rate
	declare(3, schema.GuardDeny, "aa")
	declare(4, schema.GuardDeny, "bb")
	history[7].Verdicts[0].IntendedVersion = "cc"
	history[8].Verdicts[0].IntendedVersion = "cc"
	history[8].Agent, history[8].Model = "codex", "large"

	decide := func(session int, d schema.Decision) {
		update := &history[session]
		d.At = update.StartedAt.Add(time.Duration(len(update.Decisions)) * time.Minute)
		d.ID = d.At.Format(time.TimeOnly)
		if d.Via != "" {
			d.Rival, d.RivalDir, d.RivalScope = d.Contest, "~/"+d.Contest, schema.ScopePersonal
		}
		update.Decisions = append(update.Decisions, d)
	}
	const warn, deny = schema.GuardWarn, schema.GuardDeny
	// s0 turned after a warning, which is no turn after a denial.
	decide(0, schema.Decision{Action: warn, Contest: "deploy", Via: schema.ViaTool, ThenIntended: true})
	// s3 tried two routes, and counts once.
	decide(3, schema.Decision{Action: deny, Contest: "deploy", Via: schema.ViaTool, ThenIntended: true})
	decide(3, schema.Decision{Action: deny, Contest: "deploy", Via: schema.ViaRead, ThenIntended: true})
	decide(4, schema.Decision{Action: deny, Contest: "deploy", Via: schema.ViaShell})
	// A rule stops no rival.
	decide(7, schema.Decision{Action: deny, Rule: "no-force"})
	decide(7, schema.Decision{Action: deny, Rule: "no-force"})
	decide(9, schema.Decision{Action: warn, Rule: "no-force"})
	// s4 was reminded twice in vain, and s3 once.
	decide(3, schema.Decision{Action: schema.ActionRemind, Contest: "deploy", ThenIntended: true})
	decide(4, schema.Decision{Action: schema.ActionRemind, Contest: "deploy"})
	decide(4, schema.Decision{Action: schema.ActionRemind, Contest: "deploy"})
	return history
}

func TestGuardAndCompareGiveKnownNumbers(t *testing.T) {
	const twoThirds = "0.6666666666666666"
	const allButS8 = " 2 5 0.4 0.2 0.4 8 0.75"
	want := map[string]string{
		"guard-totals":        "7 5 2 2 1 0.5",
		"guard-over-time":     "Mar1 0 1; Mar2 2 0; Mar4 1 0; Mar29 2 0; Mar30 0 1",
		"guard-contests":      "deploy 3 1 2 1 0.5",
		"guard-reminders":     "deploy 3 2 1 0.5",
		"compare-by-reminder": "with 1 2 0.5 0 0.5 3 " + twoThirds + "; without 1 1 0 1 0 2 0.5",
		"guard-rules":         "no-force 2 2 1",
		"guard-effect":        "warn 1 1 1 0 0 too few too few; deny 1 0 0 0 0 too few too few",
		"guard-decisions": "Mar30 s9 m3 warn no-force; Mar29 s7 m3 deny no-force; Mar29 s7 m3 deny no-force; " +
			"Mar4 s4 m1 remind deploy   no; Mar4 s4 m1 remind deploy   no; Mar4 s4 m1 deny deploy shell ~/deploy no; " +
			"Mar2 s3 m1 remind deploy   yes; Mar2 s3 m1 deny deploy read ~/deploy yes; " +
			"Mar2 s3 m1 deny deploy tool ~/deploy yes; Mar1 s0 m1 warn deploy tool ~/deploy yes",
		"compare-by-rival":   "with 1 2 0.5 0.5 0 4 0.5; without 1 1 0 0 1 1 1",
		"compare-by-guard":   "deny 1 1 1 0 0 2 0.5; warn 1 1 0 1 0 2 0.5",
		"compare-by-version": "deploy aa 1 2 0.5 0.5 0 4 0.5; deploy bb 1 1 0 0 1 1 1; notes cc 1 2 1 0 0 4 1",
		"compare-by-model":   "small" + allButS8 + "; large 1 1 1 0 0 2 1",
		"compare-by-agent":   "claude-code" + allButS8 + "; codex 1 1 1 0 0 2 1",
	}
	db := testenv.ClickHouse(t)
	catalogtest.Insert(t, db, guardedHistory()...)
	catalogtest.Insert(t, db, guardedHistory()...) // a redelivery changes no number

	var names []string
	for _, query := range catalog.Queries(catalog.Dashboards()...) {
		if strings.HasPrefix(query.Name, "guard-") || strings.HasPrefix(query.Name, "compare-by-") {
			names = append(names, query.Name)
		}
	}
	if len(names) != len(want) {
		t.Errorf("there are numbers for %d queries, and the catalogue has %q", len(want), names)
	}
	for name, result := range run(t, db, catalog.Selection{}, names...).Results {
		if strings.HasPrefix(name, "compare-by-") {
			dropColumnsAfter(result, "fidelity")
		}
		if got := brief(result); got != want[name] {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want[name])
		}
	}
}
