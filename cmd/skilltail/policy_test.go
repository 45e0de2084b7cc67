package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func wantPrinted(t *testing.T, got printed, part string) {
	t.Helper()
	if !strings.Contains(got.text, part) {
		t.Errorf("no %q in\n%s", part, got.text)
	}
}

func TestCommandsUseThePushedPolicy(t *testing.T) {
	l, data := newLaptop(t), t.TempDir()
	testhome.NewClaude("a").Prompt(askReview).Skill("review", ownReview).Reply("Done.").Save(l.Machine)
	const text = "contests: {skill: code-review, rivals: review, guard: deny}\n"
	offer := pushed.Offer{Set: pushed.Set{Everyone: &pushed.Version{Number: 1, Text: text}}}
	fetcher := policy.Fetcher{DataDir: data, Ask: func(context.Context, pushed.Question) (pushed.Answer, error) {
		return pushed.Answer{Offer: &offer}, nil
	}}
	if _, err := fetcher.Fetch(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantPrinted(t, l.run("check"), "no session to check")
	wantPrinted(t, l.run("check", "--data", data), "with 1 substitution")
	wantPrinted(t, l.run("policy", "show", "--here", "--data", data), text)

	// A pass without it would mean nothing.
	if err := os.Truncate(filepath.Join(data, policy.HeldFileName), 9); err != nil {
		t.Fatal(err)
	}
	wantPrinted(t, l.run("check", "--data", data), "error: a policy can't be read")
}

func TestPushRefusesBeforeItReachesTheCentre(t *testing.T) {
	l, file := newLaptop(t), filepath.Join(t.TempDir(), "p.yaml")
	for _, c := range []struct{ text, flag, want string }{
		{"contests: []\nquotas: 3\n", "--team=web", `p.yaml:2: unknown key "quotas"`},
		{"# Nothing yet.\n", "--team=web", "--allow-empty"},
		{"fail_closed: true\n#" + strings.Repeat("x", 300<<10), "--dry-run", "at most 256"},
		{"fail_closed: true\n", "--team=", "--team is empty"},
		{"fail_closed: true\n", "--dry-run", "is valid"},
	} {
		if err := os.WriteFile(file, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		wantPrinted(t, l.run("policy", "push", file, c.flag, "--data", t.TempDir()), c.want)
	}
}
