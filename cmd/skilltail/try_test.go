package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/try"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	triedKit       = "/downloads/kit"
	triedReview    = "Review code changes for bugs and style. Use for a code review of a branch."
	triedUnrelated = "Bake sourdough bread at home."
)

func (l laptop) try(args ...string) printed {
	return l.run(append([]string{"try", "--project", testhome.Repo}, args...)...)
}

func (l laptop) tryJSON(args ...string) (report try.Report) {
	l.t.Helper()
	text := l.try(append(args, "--format", "json")...).text
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		l.t.Fatalf("%v in\n%s", err, text)
	}
	return report
}

func TestTryACollection(t *testing.T) {
	l := newLaptop(t)
	l.install(triedKit+"/skills/code-review", "Review code for bugs, and commit the fixes.")
	l.install(triedKit+"/skills/review", "Review code changes and approve them.")
	l.install(triedKit+"/skills/quality/review-changes", triedReview)
	l.install(triedKit+"/skills/bread", triedUnrelated)
	l.install(triedKit+"/template", "Say what it does.")

	report := l.tryJSON(triedKit)
	hides := try.Shadow{Skill: "code-review", Agent: "claude-code", Winner: testhome.Home + "/.claude/skills/code-review", Loser: teamReview, NewWins: true}
	if !slices.Contains(report.Shadows, hides) || !slices.Equal(report.Safe, []string{"bread"}) {
		t.Errorf("the shadows are %+v, and %v are safe", report.Shadows, report.Safe)
	}
	if report.Contested != nil || report.Skills[0].Requests != nil {
		t.Error("with no history, the requests must be unknown")
	}
	l.try(triedKit).want("has 4 skills", "installed with it: template", "review would replace ~/.claude/skills/review",
		"Unknown: no prompts", "text alone (1): bread", "!Codex")
	l.try(triedKit, "--into", "project").want("review would be hidden by ~/.claude/skills/review", "code-review would replace")
	l.try(triedKit, "--format", "csv").want("bread,skills/bread,safe,,,")
	l.try(triedKit+"/skills/bread/SKILL.md").want("has 1 skill.", "(1): bread")
	l.try(ownReview).want("You have these already (1): review", "Same name None.", "Safe to take: none")
	if _, err := os.Stat(l.Local(hides.Winner)); err == nil {
		t.Error("it was installed")
	}
}

func TestTryAgreesWithDoctorAfterInstalling(t *testing.T) {
	l := newLaptop(t)
	l.install(triedKit+"/review-changes", triedReview)
	predicted := l.tryJSON(triedKit).Rivals
	if len(predicted) == 0 {
		t.Fatal("no rival was predicted")
	}
	l.install(testhome.Home+"/.claude/skills/review-changes", triedReview)
	var examined struct{ Rivals []struct{ A, B string } }
	if err := json.Unmarshal([]byte(l.run("doctor", testhome.Repo, "--format", "json").text), &examined); err != nil {
		t.Fatal(err)
	}
	found := slices.DeleteFunc(examined.Rivals, func(r struct{ A, B string }) bool { return !strings.Contains(r.A+r.B, "review-changes") })
	if len(found) != len(predicted) {
		t.Errorf("try predicted %+v, and doctor finds %+v", predicted, found)
	}
}

func TestTryInEachAgent(t *testing.T) {
	l := newLaptop(t)
	l.install(testhome.Repo+"/.agents/skills/deploy", "Deploy to staging.")
	l.install(triedKit+"/deploy", "Deploy to production.")
	l.try(triedKit, "--agent", "codex").want("may run, or ~/work/shop/.agents/skills/deploy may", "budget is unknown", "!Claude")
	l.try(triedKit, "--agent", "gemini-cli").want("would be hidden by ~/work/shop/.agents/skills/deploy")
	l.try(triedKit, "--agent", "claude-code").want("Same name None.")
	l.try(triedKit, "--agent", "other").want(`error: --agent: "other" is no agent`)
}

func TestTryPlugins(t *testing.T) {
	l := newLaptop(t)
	l.install(triedKit+"/tools/skills/code-review", triedReview)
	l.Write(triedKit+"/tools/.claude-plugin/plugin.json", `{"name": "tools"}`)
	l.Write(triedKit+"/tools/gemini-extension.json", `{"name": "tools"}`)
	l.Write(triedKit+"/tools/qwen-extension.json", `{"name": "tools"}`)
	l.Write(triedKit+"/.claude-plugin/marketplace.json", `{"plugins": [{"name": "tools", "source": "./tools"},
		{"name": "far", "source": {"source": "github", "repo": "acme/far"}}, {"name": "out", "source": "../../.claude"}]}`)
	l.try(triedKit).want("from 1 plugin (tools)", "lie elsewhere: far, out", "Same name None.", "tools:code-review")
	l.try(triedKit, "--folders").want("code-review would hide")
	for name, want := range map[string]string{
		"claude-code": "tools:code-review", "codex": "tools:code-review", "qwen-code": "tools:code-review",
		"gemini-cli": "code-review", "copilot-cli": "code-review",
	} {
		report := l.tryJSON(triedKit+"/tools", "--agent", name)
		if got := report.Skills[0].Keys[name]; got != want || len(report.Agents[0].Plugins) != 1 {
			t.Errorf("%s knows it as %q, from %v; want %q", name, got, report.Agents[0].Plugins, want)
		}
	}

	// An installed release is updated, and its skill hides nothing until it is copied.
	const release = testhome.Home + "/.claude/plugins/cache/mart/tools/1"
	l.Write(testhome.Home+"/.claude/settings.json", `{"enabledPlugins": {"tools@mart": true}}`)
	l.Write(testhome.Home+"/.claude/plugins/installed_plugins.json", `{"plugins": {"tools@mart": [{"installPath": "`+release+`"}]}}`)
	l.install(release+"/skills/code-review", "Review code.")
	l.try(triedKit).want("would replace ~/.claude/plugins/cache/mart/tools/1/skills/code-review", "!would hide")
	l.install(release+"/skills/code-review", triedReview)
	l.try(triedKit).want("You have these already (1)")
	l.try(triedKit, "--folders").want("code-review would hide")
}

func TestTryCountsPastRequests(t *testing.T) {
	l := withSubstitution(t)
	testhome.NewClaude("s4").Prompt("Bake sourdough bread").Reply("Fine.").Save(l)
	l.install(triedKit+"/review-changes", triedReview)
	l.install(triedKit+"/bread", triedUnrelated)
	l.try(triedKit).want("Of 4 prompts, it would compete with your skills for 3.",
		"review-changes 3 3 code-review", "bread 1 0", "Safe to take (1): bread", "!my changes")
	l.try(triedKit, "--format", "json").want(`"contested": 3`, "!my changes")
	l.try(triedKit, "--since", "2999-01-01").want("Unknown: no prompts")
	l.Write("/srv/other/README.md", "")
	l.try(triedKit, "--into", "project", "--project", "/srv/other").want("Unknown: no prompts")
}

func TestTryPredictsDroppedDescriptions(t *testing.T) {
	l := withSubstitution(t)
	l.install(testhome.Repo+"/.claude/skills/unused", strings.Repeat("Prune roses. ", 70))
	for i := range 4 {
		l.install(fmt.Sprintf("%s/big-%d", triedKit, i), strings.Repeat("x", 1000))
	}
	listing := l.tryJSON(triedKit).Agents[0].Listing
	if !slices.Equal(listing.Dropped, []string{"unused"}) || !slices.Equal(listing.NewBare, []string{"big-2", "big-3"}) {
		t.Errorf("the listing is %+v", listing)
	}
}

func TestTryBadSources(t *testing.T) {
	l := newLaptop(t)
	l.Write(triedKit+"/README.md", "Nothing.")
	l.try(triedKit).want("error: /downloads/kit: no skills here")
	l.try(triedKit + "/README.md").want("this file is no SKILL.md")
	l.try("/downloads/none").want("error: /downloads/none: no such folder")
	l.try(triedKit, "--into", "team").want("choose personal or project")
	l.run("try", triedKit, "--into", "project").want("name one with --project")

	l.Link(triedKit+"/absolute", l.Local(ownReview))
	l.Link(triedKit+"/relative/SKILL.md", "../../.."+ownReview+"/SKILL.md")
	l.try(triedKit).want("kit/absolute: the link leads nowhere inside", "kit/relative/SKILL.md: the link", "no skills here")
	l.install(triedKit+"/a\x1b[2J", triedUnrelated)
	l.try(triedKit).want("has 1 skill.", "!\x1b")
}

func TestTryGitURLs(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	l := newLaptop(t)
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", l.Local("/gitconfig"))
	git := func(args ...string) string {
		t.Helper()
		identity := []string{"-C", l.Local(triedKit), "-c", "user.name=dev", "-c", "user.email=dev@example.test"}
		out, err := exec.Command("git", append(identity, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	l.install(triedKit+"/skills/bread", triedUnrelated)
	l.Write(triedKit+"/.gitattributes", "* filter=marking\n")
	l.Link(triedKit+"/out", l.Local(ownReview))
	git("init", "--initial-branch=main")
	git("add", ".")
	git("commit", "-m", "Add bread")
	git("checkout", "-b", "feature/roses")
	l.install(triedKit+"/skills/roses", "Prune roses.")
	git("add", ".")
	git("commit", "-m", "Add roses")
	commit := git("rev-parse", "HEAD")
	git("checkout", "main")

	// The person's git sends the URLs to that repository, and has a filter and hooks that leave a mark.
	mark := "touch " + l.Local("/mark")
	for _, hook := range []string{"post-checkout", "post-index-change", "reference-transaction"} {
		l.Write("/hooks/"+hook, "#!/bin/sh\n"+mark+"\n")
		if err := os.Chmod(l.Local("/hooks/"+hook), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	l.Write("/gitconfig", fmt.Sprintf("[url %q]\ninsteadOf = https://git.test/acme/\ninsteadOf = git@git.test:acme/\n"+
		"insteadOf = https://dev:secret@git.test/acme/\n[filter \"marking\"]\nsmudge = %s\n[core]\nhooksPath = %s\n",
		"file://"+l.Local("/downloads")+"/", mark, l.Local("/hooks")))
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)

	const web = "https://git.test/acme/kit"
	for url, want := range map[string]string{
		"file://" + l.Local(triedKit):                      "(1): bread",
		"git@git.test:acme/kit":                            "(1): bread",
		"https://dev:secret@git.test/acme/kit":             "(1): bread",
		"https://dev:secret@git.test/acme/none":            "git can't fetch it",
		web + "/tree/feature/roses":                        "(2): bread, roses",
		web + "/tree/feature/roses/skills/roses":           "(1): roses",
		web + "/blob/" + commit + "/skills/roses/SKILL.md": "(1): roses",
		web + "/tree/main/skills/roses":                    `has no "skills/roses"`,
		web + "/tree/main/out":                             `has no "out"`,
		web + "/tree/other":                                `no branch or tag "other"`,
	} {
		l.try(url).want(want, "!secret")
	}
	if _, err := os.Stat(l.Local("/mark")); err == nil {
		t.Error("a hook or a filter ran")
	}
	if left, err := os.ReadDir(temporary); len(left) > 0 || err != nil {
		t.Errorf("%v is left, %v", left, err)
	}
}
