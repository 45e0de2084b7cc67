package scantest

import (
	"slices"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// Asking is a prompt that asks for the job of the skill that InstallAsked writes.
const Asking = "Write the release notes from the merged pull requests"

// InstallAsked writes the skill "release-notes" into a folder of skills, and returns its own folder.
func InstallAsked(m *testhome.Machine, skills string) string {
	dir := skills + "/release-notes"
	m.Write(dir+"/SKILL.md", "---\nname: release-notes\n"+
		"description: Write release notes from merged pull requests. Use when asked for release notes.\n---\nGroup them.\n")
	m.Touch(dir, testhome.Installed)
	return dir
}

// The requests that Asking can give.
const (
	Intended = "release-notes intended"
	Neither  = "release-notes neither"
)

// CheckRequests is Check for requests alone, each given as "SKILL OUTCOME".
func CheckRequests(t testing.TB, m *testhome.Machine, want ...string) {
	t.Helper()
	Check(t, m, Run(t, m).Lines()...).WantRequests(t, want...)
}

// WantRequests fails the test unless sessions were read with no warning, and
// have exactly these requests, each given as "SKILL OUTCOME".
func (r Result) WantRequests(t testing.TB, want ...string) {
	t.Helper()
	if len(r.Sessions) == 0 || len(r.Warnings) > 0 {
		t.Fatalf("got %d sessions, and the warnings %v", len(r.Sessions), r.Warnings)
	}
	var got []string
	for _, s := range r.Sessions {
		for _, request := range s.Requests {
			got = append(got, request.Skill+" "+string(request.Outcome))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the requests %q, want %q", got, want)
	}
}
