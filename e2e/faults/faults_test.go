package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

var (
	faultCount = flag.Int("faults", 18, "how many faults to inject")
	seed       = flag.Uint64("seed", 1, "seed of the faults and the transcripts")
)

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

// inject starts one fault, and returns what ends it.
func (f *fleet) inject(r *rand.Rand, kind string) (mend func()) {
	link := f.links[r.IntN(len(f.links))]
	switch kind {
	case "collector":
		victim := f.laptops[r.IntN(len(f.laptops))]
		victim.work(r)
		time.Sleep(time.Duration(r.IntN(60)) * time.Millisecond) // somewhere between reading and the ack
		victim.kill()
		return victim.revive
	case "ingester":
		victim := f.ingesters[r.IntN(len(f.ingesters))]
		victim.kill()
		return victim.revive
	case "nats":
		node := r.IntN(3)
		f.nats.Kill(node)
		return func() { f.nats.Start(node) }
	case "shard":
		f.shards.Kill(r.IntN(2))
		return func() {}
	case "cut":
		link.Stop()
		return func() { must(f.t, link.Start()) }
	default:
		_, err := link.Toxics.AddToxicJson(strings.NewReader(`{"type": "latency", "attributes": {"latency": 400, "jitter": 300}}`))
		must(f.t, err)
		return func() { link.Toxics.ResetToxics(f.t.Context()) }
	}
}

// live lets transcripts grow for a random while.
func (f *fleet) live(r *rand.Rand, limit time.Duration) {
	const tick = 50 * time.Millisecond
	for range 1 + r.IntN(int(limit/tick)) {
		f.laptops[r.IntN(len(f.laptops))].work(r)
		time.Sleep(tick)
	}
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

	kinds := []string{"collector", "ingester", "nats", "shard", "cut", "slow"}
	for i := range *faultCount {
		if i%len(kinds) == 0 {
			r.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		mend := f.inject(r, kinds[i%len(kinds)])
		f.live(r, 1500*time.Millisecond)
		mend()
		f.live(r, 1500*time.Millisecond)
		if i%50 == 49 {
			t.Logf("after %d faults the views hold %s uses", i+1, testenv.Answer(t, db, "SELECT count() FROM uses"))
		}
	}
	for _, l := range f.laptops {
		for path, rest := range l.unwritten {
			l.Append(path, rest)
		}
	}

	// No process is restarted here: one that gave up during the faults fails the test.
	rows, deadline := 0, time.Now().Add(4*time.Minute)
	for i, l := range f.laptops {
		collected := pipetest.Collected{Host: l.Host(), DataDir: l.data}
		for difference := "?"; difference != ""; time.Sleep(100 * time.Millisecond) {
			if difference = pipetest.Difference(t.Context(), db, collected); difference != "" && time.Now().After(deadline) {
				t.Fatalf("laptop %d: %s", i, difference)
			}
		}
		scanned, err := pipetest.Scanned(t.Context(), collected)
		must(t, err)
		rows += len(scanned)
	}
	t.Logf("%d faults, seed %d: all %d rows equal scan's", *faultCount, *seed, rows)
}
