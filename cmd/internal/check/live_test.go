package check_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestStoredChecksFollowTheSessionAndThePolicy(t *testing.T) {
	m, c, p := testhome.New(t), testhome.NewClaude("s"), pipetest.New(t)
	laptop := p.Laptop(m)
	constrain := func(constraints string) {
		m.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: save, constraints: ["+constraints+"]}]")
	}
	want := func(rows string) {
		t.Helper()
		c.Save(m)
		laptop.Collect() // each call is a restart
		if got := p.Answer("SELECT constraint, result FROM checks ORDER BY constraint"); got != rows {
			t.Fatalf("got %s, want %s", got, rows)
		}
		laptop.AwaitScan()
	}
	constrain("{name: tests, must: {shell: '^make test'}}")
	c.Prompt("Save.").Skill("save", m.Skill(testhome.Repo+"/.claude/skills/save", "ours")).Bash("git push", "")
	want("[[tests unknown]]")
	c.Reply("Done.")
	want("[[tests broken]]")
	c.Prompt("Test it too.").Bash("make test", "")
	want("[[tests met]]")
	constrain("{name: no-push, never: {shell: '^git push'}}")
	want("[[no-push broken]]")
}
