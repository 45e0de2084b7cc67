package e2e

import (
	"slices"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestResendFillsANewCentreAndCountsNothingTwice(t *testing.T) {
	testenv.Slow(t, "builds the binary")
	m, data := shadowedMachine(t), t.TempDir()
	m.Skill(teamDeploy, "Deploy with review.", "scripts/run.sh")
	testhome.NewClaude("kept").Prompt("Go").Skill("deploy", ownDeploy).Save(m)
	gone := testhome.NewClaude("gone").Prompt("Go").Skill("deploy", ownDeploy)
	gone.Save(m)
	collect := func(centre *pipetest.Pipeline, flags ...string) []string {
		return slices.Concat(m.Flags(), []string{"collect", "--once", "--data", data, "--nats", centre.NATS}, flags)
	}
	expect := func(centre *pipetest.Pipeline, sql, want string) {
		t.Helper()
		if got := centre.Answer(sql); got != want {
			t.Fatalf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
	const keys = `SELECT * FROM (
		SELECT 'use' AS kind, collector, id FROM uses UNION ALL SELECT 'session', collector, id FROM sessions UNION ALL
		SELECT 'install', collector, id FROM installs UNION ALL SELECT 'script', collector, id FROM scripts) ORDER BY ALL`

	first, second := pipetest.New(t), pipetest.New(t)
	run(t, collect(first)...).want(t, 0)
	expect(first, "SELECT count(), (SELECT count() FROM installs) + (SELECT count() FROM scripts) > 2 ? 'library' : '' FROM uses", "[[2 library]]")
	sent := first.Answer(keys)
	m.Remove(gone.Path())

	run(t, collect(second)...).want(t, 0)
	expect(second, keys, "[]")

	for _, centre := range []*pipetest.Pipeline{second, first} {
		run(t, collect(centre, "--resend")...).want(t, 0)
		expect(centre, keys, sent)
	}
	expect(second, "SELECT count() FROM readings", "[[1]]")

	run(t, collect(first, "--resend", "--dry-run")...).want(t, 2)
}
