package privacy_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// reach says which kinds of rule a pattern matches a repository as.
type reach string

const (
	both        reach = "both"
	excludeOnly reach = "exclude only"
	neither     reach = "neither"
)

func checkReach(t *testing.T, m *testhome.Machine, dir string, want reach, patterns ...string) {
	t.Helper()
	origin := skills.NewFinder(m.Host(), nil, func(fault.Fault) {}).Origin(dir)
	allows := func(include, exclude []string) bool {
		rules, err := privacy.NewRules(m.Host(), include, exclude)
		if err != nil {
			t.Fatal(include, exclude, err)
		}
		return rules.Judge(origin, nil).Allowed
	}
	for _, pattern := range patterns {
		rule := []string{pattern}
		included, excluded := allows(rule, nil), !allows(nil, rule)
		if included != (want == both) || excluded != (want != neither) || allows(rule, rule) {
			t.Errorf("%s in %s: included %t and excluded %t, want %s", pattern, dir, included, excluded, want)
		}
	}
}

func clone(m *testhome.Machine, dir, url string) string {
	m.Write(dir+"/.git/config", "[remote \"origin\"]\n\turl = "+url+"\n")
	return dir
}

func TestRulesAsPeopleTypeThem(t *testing.T) {
	m := testhome.New(t)
	dir := clone(m, testhome.Repo, "git@github.com:acme/store.git")
	checkReach(t, m, dir, both,
		"github.com/acme/store", "github.com/acme", "GitHub.com/acme/*", "**/store", "acme/store", "acme", "acme/{a,store}",
		"git@github.com:acme/store.git", "ssh://git@github.com:22/acme/store/", "https://www.github.com/acme/store/tree/main?tab=a",
		"~", "~/work/", `~\work`, "/home/dev/work/shop", "/", "~/work/shop/.git", "~/*/shop", `"~/work"`,
		"$HOME/work", "${HOME}/work", `%USERPROFILE%\work`, `$env:USERPROFILE\work`, "~/private, acme/store,", "acme/a,~/work")
	checkReach(t, m, dir, excludeOnly, "store", "shop", "work/shop")
	checkReach(t, m, dir, neither, "github.com/acme/stor", "gitlab.com/acme/store", "me/store", "~/wor", "/work", "dev", `C:\work`)

	checkReach(t, m, clone(m, testhome.Home+"/Acme, Inc/a", "git@a.example:a"), both, "~/Acme, Inc")
	checkReach(t, m, clone(m, testhome.Home+"/[old]/a", "git@a.example:a"), both, "~/[old]")
}

func TestRulesSeeThroughAliases(t *testing.T) {
	m := testhome.New(t)
	m.Write(testhome.Home+"/.ssh/config", "Include conf.d/*\nHost other\n  HostName gitlab.com\n")
	m.Write(testhome.Home+"/.ssh/conf.d/work", "Host job work.alias\n\tHostName=ssh.github.com\n")
	m.Write(testhome.Home+"/.gitconfig", "[url \"git@github.com:acme/\"]\n\tinsteadOf = ours:\n")
	const rule = "github.com/acme/store"
	for url, want := range map[string]reach{
		"git@job:acme/store": both, "work.alias:acme/store": both, "other:acme/store": neither,
		"github-work:acme/store": excludeOnly, "git@github.com-work:acme/store": excludeOnly, "ours:store": excludeOnly,
	} {
		t.Log(url)
		checkReach(t, m, clone(m, testhome.Repo, url), want, rule)
	}
	checkReach(t, m, clone(m, testhome.Repo, "https://"+rule), both, "git@job:acme/store.git")
}

func TestRulesReachWorktreesForksAndClones(t *testing.T) {
	m := testhome.New(t)
	dir := clone(m, testhome.Repo, "git@github.com:me/store")
	m.Append(dir+"/.git/config", "[remote \"upstream\"]\n\turl = git@github.com:acme/store\n")
	m.Write("/srv/fix/.git", "gitdir: "+dir+"/.git/worktrees/fix\n")
	m.Write(dir+"/.git/worktrees/fix/commondir", "../..\n")
	checkReach(t, m, dir, excludeOnly, "acme/store")
	checkReach(t, m, "/srv/fix", both, "~/work", "me/store")
	checkReach(t, m, clone(m, "/srv/copy", dir), excludeOnly, "~/work", "acme/store")
}

func TestRulesSeeThroughLinks(t *testing.T) {
	m := testhome.New(t)
	m.Remove("/home")
	m.Link(testhome.Home, "/var/home/dev")
	checkReach(t, m, clone(m, "/var/home/dev/private/diary", "git@a.example:diary"), both, "~/private", "/home/dev/private")

	tax := clone(m, "/data/vault/tax", "git@a.example:tax")
	m.Write(tax+"/forms/a.txt", "")
	m.Link("/var/home/dev/vault", "/data/vault")
	m.Link("/var/home/dev/links/forms", tax+"/forms")
	checkReach(t, m, tax, both, "~/vault", "~/vault/t*")
	checkReach(t, m, testhome.Home+"/vault/tax", both, "/data")
	checkReach(t, m, testhome.Home+"/links/forms", both, "a.example/tax")
	checkReach(t, m, tax+"/forms", excludeOnly, "~/links")

	m.Remove("/data")
	rules, err := privacy.NewRules(m.Host(), nil, []string{"~/vault"})
	if err != nil || rules.Judge(skills.Origin{Known: true, Folders: []string{tax}}, nil).Allowed {
		t.Errorf("a link to a disk that is not mounted lost its rule: %v", err)
	}
}

func TestMalformedRulesAreRefused(t *testing.T) {
	for typed, want := range map[string]string{
		"": "write a", " , ": "write a", "./shop": "write a", "-github.com/acme": "dash", "-git@github.com:acme/a": "dash",
		"!acme/a": "negated", "~ann/work": "~/", "$WORK/a": "$HOME", "$HOMES/a": "$HOME", "~/$USER": "$HOME",
		"acme/a acme/b": "comma", "~/a ~/b": "comma", "~/a github.com/acme": "comma", "acme/a;acme/b": "comma",
		"[acme/a, acme/b]": "bracket", "“acme/a”": "quote", "^acme/(a|b)": "regular", "https://me:SECRET@a.example/[": "bracket",
	} {
		_, err := privacy.ParsePatterns(typed)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q gave %v, want %s", typed, err, want)
		}
	}
}
