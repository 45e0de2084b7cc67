package alert

import (
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/schema"
)

// Each skill is named for its case.
func TestShadowAlerts(t *testing.T) {
	w, now := newWorld(t), catalogtest.Day(20)
	w.want("shadowing-spike", now, "[]")
	w.want("new-silent-shadow", now, "[]")

	w.rollout("five", 5, now)
	w.rollout("four", 4, now)
	for _, update := range w.rollout("backfill", 8, now) {
		update.Evidence = schema.EvidenceInferred
	}
	for _, update := range w.rollout("identical", 8, now) {
		update.Shadows[0].Silent, update.Shadows[0].Identical, update.Shadows[0].WinnerVersion = false, true, "aa"
	}
	w.rollout("busy", 1, now)
	w.rollout("mended", 8, now.Add(-time.Hour))
	w.rollout("standing", 8, now.Add(-9*day))
	w.rollout("usual", 6, now)
	for machine := range 8 {
		w.session(0, "busy", now, "busy")
		w.session(machine, "mended", now)
		w.session(machine, "standing", now, "standing")
		w.session(machine, "installed", now.Add(-2*day), "installed").Evidence = schema.EvidenceInferred
		w.session(machine, "installed", now, "installed")
	}
	for machine := range 5 {
		w.session(machine, "first-day", now, "first-day")
	}
	for i := range 56 {
		w.session(100+i, "usual", now.Add(-16*day))
		w.session(100+i, "usual", now.Add(-time.Duration(1+i%14)*day-time.Hour), "usual")
	}

	w.want("shadowing-spike", now, "[[five ~/five p/five 5]]")
	w.want("new-silent-shadow", now, "[[usual usual ~/usual p/usual 6] [first-day first-day ~/first-day p/first-day 5] [five five ~/five p/five 5] [four four ~/four p/four 4] [busy busy ~/busy p/busy 1]]")
	w.want("shadowing-spike", now.Add(-time.Second), "[[mended ~/mended p/mended 8]]")
	w.want("shadowing-spike", now.Add(day), "[]")
	w.want("new-silent-shadow", now.Add(day), "[]")
}

func TestSubstitutionSpike(t *testing.T) {
	w, now := newWorld(t), catalogtest.Day(20)
	w.want("substitution-spike", now, "[]")
	ask := func(skill string, machine, age int, substituted bool) *schema.Update {
		verdict := schema.Verdict{Row: schema.Row{ID: skill}, Contest: skill, Asked: true, Outcome: schema.OutcomeIntended, IntendedDir: "p/" + skill}
		if substituted {
			verdict.Outcome, verdict.Rival, verdict.RivalDir = schema.OutcomeSubstituted, "other", "~/other"
		}
		update := w.session(machine, "shop", now.Add(-time.Duration(age)*day))
		update.Verdicts = []schema.Verdict{verdict}
		return update
	}
	for machine := range 40 {
		for age := 1; age <= 10; age++ {
			for _, skill := range []string{"spike", "busy", "wobble", "backfill", "unasked", "deliberate", "maintenance"} {
				ask(skill, machine, age, machine < 4)
			}
			ask("standing", machine, age, machine < 20)
		}
		for _, skill := range []string{"spike", "standing", "no-baseline"} {
			ask(skill, machine, 0, machine < 20)
		}
		ask("wobble", machine, 0, machine < 8)
		ask("busy", machine, 0, machine < 5)
		ask("busy", 0, 0, true)
		ask("backfill", machine, 0, true).Evidence = schema.EvidenceInferred
		ask("unasked", machine, 0, true).Verdicts[0].Asked = false
		ask("deliberate", machine, 0, true).Verdicts[0].Deliberate = true
		ask("maintenance", machine, 0, true).Verdicts[0].Maintenance = true
	}
	w.want("substitution-spike", now, "[[spike ~/other p/spike 20]]")
	w.want("substitution-spike", now.Add(day), "[]")
}

func TestEphemeralCollectorsFireNoAlertHoweverMany(t *testing.T) {
	for prefix, want := range map[string]int{"": 1, schema.EphemeralPrefix: 0} {
		w, now := newWorld(t), catalogtest.Day(20)
		w.prefix = prefix
		w.rollout("deploy", 40, now)
		for machine := range 40 {
			verdict := schema.Verdict{Row: schema.Row{ID: "ship"}, Contest: "ship", Asked: true, Outcome: schema.OutcomeIntended}
			w.session(machine, "shop", now.Add(-2*day)).Verdicts = []schema.Verdict{verdict}
			verdict.Outcome, verdict.Rival = schema.OutcomeSubstituted, "other"
			w.session(machine, "shop", now).Verdicts = []schema.Verdict{verdict}
		}
		for _, name := range []string{"shadowing-spike", "new-silent-shadow", "substitution-spike"} {
			if rows := w.rows(name, now); len(rows) != want {
				t.Errorf("with the prefix %q, %s gives %v", prefix, name, rows)
			}
		}
	}
}
