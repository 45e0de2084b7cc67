package demo_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/demo"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func played(t *testing.T, config demo.Config) (*pipetest.Pipeline, *demo.Fleet) {
	t.Helper()
	p := pipetest.New(t)
	config.Dir, config.NATS, config.Store, config.Logger = t.TempDir(), p.NATS, p.Store, testenv.Logger(t)
	fleet := demo.New(config)
	t.Cleanup(func() { must(t, fleet.Close()) })
	must(t, fleet.History(t.Context(), func(int) {}))
	return p, fleet
}

func TestHistory(t *testing.T) {
	// A fixed weekday and hour keep the working days the same in every run.
	end := time.Now().Truncate(7 * 24 * time.Hour)
	p, _ := played(t, demo.Config{Machines: 40, Days: 20, Seed: 1, End: end})
	t.Run("has every kind of event", func(t *testing.T) { hasEveryKindOfEvent(t, p) })
	t.Run("has machines in every condition", func(t *testing.T) { hasEveryCondition(t, p) })
	t.Run("fills every panel", func(t *testing.T) { fillsEveryPanel(t, p) })
}

func hasEveryKindOfEvent(t *testing.T, p *pipetest.Pipeline) {
	for sql, want := range map[string]string{
		"SELECT uniqExact(collector), uniqExact(team), uniqExact(repo), uniqExact(agent), uniqExact(evidence) FROM sessions":   "[[39 5 6 2 2]]",
		"SELECT uniqExact(via), uniqExact(part), countIf(version = '' AND scope = 'project') FROM uses":                        "[[4 3 0]]",
		"SELECT uniqExact(outcome), uniqExact(deliberate), uniqExact(maintenance) FROM verdicts":                               "[[4 2 2]]",
		"SELECT uniqExact(outcome) FROM verdicts WHERE agent = 'codex' AND asked AND outcome != 'both'":                        "[[3]]",
		"SELECT uniqExact(silent), uniqExact(identical), uniqExact(loser_read) FROM shadows":                                   "[[2 2 2]]",
		"SELECT uniqExact(constraint, result), countIf(result = 'unknown') FROM checks":                                        "[[4 0]]",
		"SELECT uniqExact(action), uniqExact(then_intended), (SELECT uniqExact(guard) FROM verdicts) FROM decisions":           "[[3 2 3]]",
		"SELECT uniqExact(change), uniqExact(model) FROM writes":                                                               "[[3 4]]",
		"SELECT uniqExact(changed), uniqExact(for_edit), uniqExact(file) FROM uses":                                            "[[2 2 3]]",
		"SELECT uniqExact(standing), uniqExact(current) FROM installs":                                                         "[[4 2]]",
		"SELECT uniqExact(version) FROM installs WHERE current AND skill = 'deploy' AND scope = 'project'":                     "[[2]]",
		"SELECT uniqExact(state) FROM scripts":                                                                                 "[[3]]",
		"SELECT count() FROM verdicts WHERE declared AND team IN ('mobile', 'data')":                                           "[[0]]",
		"SELECT uniqExact(team) FROM requests WHERE team IN ('mobile', 'data') AND instead NOT IN ('', skill)":                 "[[2]]",
		"SELECT uniqExact(outcome), uniqExact(offered) FROM requests":                                                          "[[4 4]]",
		"SELECT uniqExact(skill) FROM requests WHERE outcome = 'intended' AND skill LIKE 'checkpoint%' AND notEmpty(also_fit)": "[[2]]",
		"SELECT DISTINCT skill, outcome FROM requests WHERE skill IN ('license-check', 'legacy-release')":                      "[[license-check neither]]",
		"SELECT count() > 0 FROM failures":                                                                                     "[[1]]",
	} {
		if got := p.Answer(sql); got != want {
			t.Errorf("%s\ngot %s, want %s", sql, got, want)
		}
	}
}

func TestTheSeedDecidesTheHistory(t *testing.T) {
	end := time.Now()
	digest := func(seed uint64) string {
		p, _ := played(t, demo.Config{Machines: 4, Days: 10, Seed: seed, End: end})
		return p.Answer("SELECT count(), sum(cityHash64(machine, started_at, skill, toString(via))) FROM uses")
	}
	if first, again, other := digest(1), digest(1), digest(2); first != again || first == other {
		t.Errorf("seed 1 gave %s and %s, and seed 2 gave %s", first, again, other)
	}
}

func TestTheRolloutFiresTheSpikeAlert(t *testing.T) {
	p, fleet := played(t, demo.Config{Machines: 40, Days: 10, Seed: 1, End: time.Now()})
	firing := func() string {
		p.Drain()
		alert, _ := catalog.FindAlert("shadowing-spike")
		result, err := alert.Run(t.Context(), p.Store, time.Now())
		must(t, err)
		skills := ""
		for _, row := range result.Rows.Rows {
			skills += alert.Text("{skill}", row)
		}
		return skills
	}
	if got := firing(); got != "" {
		t.Fatalf("before the rollout, it fires for %s", got)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err := fleet.Live(ctx, time.Millisecond, func(step demo.Step) {
		if step.Reached == step.Total {
			stop()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if got := firing(); got != "db-migrate" {
		t.Errorf("after the rollout, it fires for %q", got)
	}
}

func TestOnlyItsOwnFolderIsUsed(t *testing.T) {
	foreign := t.TempDir()
	must(t, os.WriteFile(filepath.Join(foreign, "identity.json"), nil, 0o600))
	if demo.MarkFolder(foreign) == nil {
		t.Error("a folder with other data was accepted")
	}

	own := filepath.Join(t.TempDir(), "demo")
	for range 2 {
		must(t, demo.MarkFolder(own))
		run, err := demo.FreshRun(own)
		must(t, err)
		if left, err := os.ReadDir(run); err != nil || len(left) > 0 {
			t.Errorf("a run starts with %v, %v", left, err)
		}
		must(t, os.WriteFile(filepath.Join(run, "leftover"), nil, 0o600))
	}
}
