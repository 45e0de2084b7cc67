package intent

import (
	"fmt"
	"slices"
	"testing"
)

func TestSameJobKeepsTheMostAlikeOfTooMany(t *testing.T) {
	const description = "Deploys the service to staging."
	profiles := []*Profile{NewProfile(Skill{Name: "deploy", Description: description})}
	for i := range 3 * maxSameJob {
		profiles = append(profiles, NewProfile(Skill{Name: fmt.Sprint("deploy-", i), Description: description + " Warms caches first."}))
	}
	twin := len(profiles)
	profiles = append(profiles, NewProfile(Skill{Name: "deploy", Description: description}))

	match := NewLibrary(profiles).Match("Deploy the service to staging")
	others := match.SameJob(0)
	if len(others) != maxSameJob || !slices.Contains(others, twin) {
		t.Errorf("got %v, want %d skills with %d among them", others, maxSameJob, twin)
	}
}
