package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

var (
	faultCount = flag.Int("faults", 20, "how many faults to inject")
	seed       = flag.Uint64("seed", 1, "seed of the faults and the transcripts")
)

// patience is how long the fleet may take to recover.
const patience = 4 * time.Minute

const (
	teamDeploy = testhome.Repo + "/.claude/skills/deploy"
	ownDeploy  = testhome.Home + "/.claude/skills/deploy"
	checkpoint = testhome.Repo + "/.claude/skills/checkpoint"
	rival      = testhome.Repo + "/.claude/skills/checkpoint-2"
)

func installSkills(m *testhome.Machine, shadowed bool) {
	m.Skill(teamDeploy, "With review.")
	m.Skill(checkpoint, "Never commit.", "scripts/run.sh")
	m.Skill(rival, "Commit.")
	if shadowed {
		m.Skill(ownDeploy, "Without review.")
	}
	m.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: checkpoint, rivals: 'checkpoint-*'}]\n")
}

// work lets an agent take a step, and appends some of what it has written, cut
// at any byte.
func (l *laptop) work(r *rand.Rand) {
	if len(l.sessions) == 0 || r.IntN(12) == 0 {
		c := testhome.NewClaude(fmt.Sprint("session-", len(l.sessions)))
		c.Now = c.Now.AddDate(0, 0, r.IntN(3))
		if len(l.sessions) > 0 && r.IntN(3) == 0 {
			c = l.sessions[0].Subagent(fmt.Sprint("a", len(l.sessions)))
		}
		l.sessions = append(l.sessions, c.Prompt("Start"))
	}
	c := l.sessions[max(0, len(l.sessions)-1-r.IntN(3))]
	[]func(){
		func() { c.Prompt("A checkpoint, then deploy").Reply("Later.") },
		func() { c.Skill("checkpoint-2", rival) },
		func() { c.Typed("checkpoint", checkpoint) },
		func() { c.Read(teamDeploy + "/SKILL.md") },
		func() { c.Bash("sh .claude/skills/checkpoint/scripts/run.sh", "ok") },
		func() { c.Bash("echo x >> .claude/skills/deploy/SKILL.md", "") },
		func() { c.Tool("Skill", testhome.Object{"skill": "ghost"}, "Unknown skill", true) },
	}[r.IntN(7)]()
	text := l.unwritten[c.Path()] + c.Take()
	cut := len(text) - r.IntN(2)*r.IntN(len(text))
	l.Append(c.Path(), text[:cut])
	l.unwritten[c.Path()] = text[cut:]
}

func TestViewsEqualScanAfterFaults(t *testing.T) {
	r, f := rand.New(rand.NewPCG(*seed, 0)), newFleet(t, 20)
	db, err := store.Open(t.Context(), f.shards.DSNs()[0])
	must(t, err)
	defer db.Close()
	for _, l := range f.laptops {
		l.work(r)
	}
	testenv.Eventually(t, "events to flow", func() bool { return testenv.Answer(t, db, "SELECT count() > 10 FROM sessions") == "[[1]]" })

	weather, began := newStorm(f, r), time.Now()
	for i := range *faultCount {
		weather.strike()
		// Faults that let nothing through would test only the last recovery.
		if i%100 == 99 {
			t.Logf("after %d faults and %s the views hold %d uses", i+1, time.Since(began).Round(time.Second), weather.awaitDelivery(db))
		}
	}
	weather.clear()
	t.Logf("the last fault ended after %s", time.Since(began).Round(time.Second))
	for _, l := range f.laptops {
		for path, rest := range l.unwritten {
			l.Append(path, rest)
		}
	}

	f.administrator.running.Wait()
	t.Logf("the last push ended after %s", time.Since(began).Round(time.Second))

	// No process is restarted here: one that gave up during the faults fails the test.
	rows, deadline := 0, time.Now().Add(patience)
	for i, l := range f.laptops {
		collected := pipetest.Collected{Host: l.Host(), DataDir: l.data}
		await := func(differ func() string) {
			for difference := differ(); difference != ""; difference = differ() {
				if time.Now().After(deadline) {
					t.Fatalf("laptop %d: %s", i, difference)
				}
				time.Sleep(250 * time.Millisecond)
			}
		}
		// The scan judges by the policy that the laptop holds.
		await(func() string { return f.administrator.behind(l) })
		await(func() string { return pipetest.Difference(t.Context(), db, collected) })
		scanned, err := pipetest.Scanned(t.Context(), collected)
		must(t, err)
		rows += len(scanned)
	}
	t.Logf("%d faults %v, seed %d: all %d rows equal scan's after %s",
		*faultCount, weather.struck, *seed, rows, time.Since(began).Round(time.Second))
}
