package status

import (
	"github.com/skilltail/skilltail/cmd/internal/hookinstall"
	"github.com/skilltail/skilltail/schema"
)

// GuardProblems names the guards that can't run. Having none is a choice, and no problem.
func GuardProblems(guards []hookinstall.Guard) (problems []Problem) {
	for _, guard := range guards {
		what := "The guard is off in " + guard.Agent + ": " + guard.Detail
		switch guard.State {
		case schema.GuardStateBroken:
			problems = append(problems, Problem{What: what, Remedy: `Run "skilltail hook install" again.`})
		case schema.GuardStateDisabled:
			problems = append(problems, Problem{What: what, Remedy: "Until then no policy is enforced there."})
		}
	}
	return problems
}

func describeGuard(guard hookinstall.Guard) string {
	switch guard.State {
	case schema.GuardStateReady:
		return "installed in " + guard.Detail
	case schema.GuardStateMissing:
		return `not installed; "skilltail hook install" adds it`
	case schema.GuardStateBroken:
		return "installed, but its program can't be run"
	case schema.GuardStateDisabled:
		return "installed, but hooks are turned off"
	}
	return "unknown, as " + guard.Detail
}
