package demo

import (
	"context"
	"slices"
	"time"
)

const (
	// rolloutEvery is how many beats pass between two steps of the rollout.
	rolloutEvery = 4
	// rolloutMachines is how far it spreads.
	rolloutMachines = 24
)

// Step says that the rollout has reached one more machine.
type Step struct {
	Machine, Repo, Skill string
	// Reached counts the machines so far, and Total those that it will reach.
	Reached, Total int
}

// Live plays a session somewhere at every beat, until ctx ends. Meanwhile a
// skill collection spreads through one repository's machines, and silently
// shadows a skill that was never shadowed there.
func (f *Fleet) Live(ctx context.Context, beat time.Duration, rolledOut func(Step)) error {
	repo := &repositories[0]
	struck := repo.jobs[0]
	working := slices.DeleteFunc(slices.Clone(f.machines), func(m *machine) bool { return !m.delivers() })
	var targets []*machine
	for _, m := range working {
		if m.repo == repo && m.model.agent.hides && len(targets) < rolloutMachines {
			targets = append(targets, m)
		}
	}
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for beats, reached := 1, 0; ; beats++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
		if err := f.each(ctx, func(ctx context.Context, m *machine) error { return m.beat(ctx, time.Now()) }); err != nil {
			return err
		}
		m := pick(f.random, working)
		spreads := beats%rolloutEvery == 0 && reached < len(targets)
		if spreads {
			m = targets[reached]
		}
		// A transcript is written whole, so it starts early enough to have ended.
		start := time.Now().Add(-longestSession)
		if spreads {
			// A copy modified after the session's start would have no known version.
			m.now = start.Add(-time.Second)
			m.install(struck.skill, "a power pack's edition")
		}
		if m.now = start; spreads {
			m.session(struck, askAndLoad)
		} else {
			m.anySession()
		}
		m.now = time.Now()
		if err := m.collect(ctx, f.config); err != nil {
			return err
		}
		if spreads {
			reached++
			rolledOut(Step{Machine: m.name, Repo: repo.name, Skill: struck.skill, Reached: reached, Total: len(targets)})
		}
	}
}
