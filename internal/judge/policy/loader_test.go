package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
)

func TestMergeOfOneContest(t *testing.T) {
	const (
		guarded = "contests: {skill: a, scope: project, rivals: u, guard: warn}"
		loose   = "contests: {skill: A, scope: personal, rivals: r}"
	)
	for name, c := range map[string]struct{ user, repo, org, want string }{
		"repository replaces":        {"contests: {skill: a, rivals: u}", loose, "", "off personal r"},
		"repository can't weaken":    {guarded, loose, "", "warn project r,u"},
		"repository can tighten":     {guarded, "contests: {skill: a, guard: deny}", "", "deny project u"},
		"ask is stricter than warn":  {guarded, "contests: {skill: a, guard: ask}", "", "ask project u"},
		"deny is stricter than ask":  {"contests: {skill: a, guard: deny}", "contests: {skill: a, guard: ask}", "", "deny  "},
		"organisation replaces both": {guarded, guarded, loose, "off personal r"},
	} {
		merged := merge(mustParse(t, c.user), mustParse(t, c.repo), mustParse(t, c.org)).Contests
		if got := merged[0].Guard.String() + " " + string(merged[0].Scope) + " " + strings.Join(merged[0].Rivals, ","); got != c.want || len(merged) != 1 {
			t.Errorf("%s: %d contests, %q; want one, %q", name, len(merged), got, c.want)
		}
	}
}

func TestRepositoryKeepsWhatTheUsersHookActsOn(t *testing.T) {
	user := mustParse(t, `contests: {skill: a, guard: deny, remind: true, constraints: [
  {name: enforced, during: skill, never: {shell: users}}, {name: judged, never: {shell: users}}]}`)
	repo := mustParse(t, "contests: {skill: a, constraints: [{name: enforced, never: {shell: repos}}, {name: own, never: {shell: repos}}]}")
	merged := merge(user, repo, nil).Contests[0]
	var got []string
	for _, c := range slices.Concat(merged.Constraints, repo.Contests[0].Constraints) {
		got = append(got, c.Name+c.Never.Shell[0].String())
	}
	if want := "own(?i)repos enforced(?i)users enforced(?i)repos own(?i)repos"; !merged.Remind || strings.Join(got, " ") != want {
		t.Errorf("remind %v, constraints %q; want %q", merged.Remind, got, want)
	}
}

func TestMergeAccumulatesAndLeavesLayersAlone(t *testing.T) {
	user, repo := mustParse(t, everyKey), mustParse(t, everyKey)
	merged := merge(user, repo, nil)
	if len(merged.Rules) != 2 || len(merged.NotRivals) != 2 || len(user.Contests[0].Rivals) != 1 || len(repo.Contests[0].Rivals) != 1 {
		t.Errorf("merged %+v from %+v and %+v", merged, user, repo)
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestLoaderFollowsEdits(t *testing.T) {
	dir := t.TempDir()
	root, err := disk.Rooted(dir)
	if err != nil {
		t.Fatal(err)
	}
	org, repo := filepath.Join(t.TempDir(), "org.yaml"), filepath.Join(dir, "repo", FileName)
	write(t, org, "contests: {skill: org}")
	write(t, filepath.Join(dir, "home", FileName), "contests: {skill: user}")
	var log fault.Log
	loader, err := NewLoader(agent.Host{Disk: root, Home: "/home"}, org, log.Report)
	if err != nil {
		t.Fatal(err)
	}
	var last *Policy
	for _, step := range []struct{ text, skills, warning string }{
		{"contest:", "user org", "/repo/.skilltail.yaml:1: unknown key"},
		{"contest:", "user org", ""},
		{"contests: {skill: repo}", "user repo org", ""},
		{"contests: [", "user repo org", "last good text stays in force"},
		{strings.Repeat("#", MaxBytes+1), "user repo org", "the limit is 1 MiB"},
		{"", "user org", ""},
		{"contest:", "user org", "this policy is not applied"},
	} {
		if write(t, repo, step.text); step.text == "" {
			os.Remove(repo)
		}
		before := log.Count()
		loader.Refresh()
		p := loader.For("/repo")
		var skills []string
		for _, c := range p.Contests {
			skills = append(skills, c.Skill)
		}
		if !slices.Equal(skills, strings.Fields(step.skills)) {
			t.Errorf("%.30q: contests %v, want %s", step.text, skills, step.skills)
		}
		if news := log.Kept()[before:]; len(news) != min(1, len(step.warning)) || len(news) == 1 && !strings.Contains(news[0].Error(), step.warning) {
			t.Errorf("%.30q: warnings %v, want %q", step.text, news, step.warning)
		}
		if last != nil && (last.Fingerprint == p.Fingerprint) != (len(last.Contests) == len(p.Contests)) {
			t.Errorf("%.30q: the fingerprint doesn't follow the policy", step.text)
		}
		last = p
	}
}

func TestBadOrganisationPolicyIsFatal(t *testing.T) {
	name := filepath.Join(t.TempDir(), "org.yaml")
	if _, err := NewLoader(agent.Host{}, name, nil); err == nil || !strings.Contains(err.Error(), "--policy "+name) {
		t.Errorf("missing: %v", err)
	}
	write(t, name, "\nrule: x")
	if _, err := NewLoader(agent.Host{}, name, nil); err == nil || !strings.HasPrefix(err.Error(), name+":2: ") {
		t.Errorf("broken: %v", err)
	}
}
