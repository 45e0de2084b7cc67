package collector_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

// recorded is a collector, and the updates of sessions that it has published.
type recorded struct {
	*collector.Collector
	config  collector.Config
	updates []schema.Update
}

func (r *recorded) Publish(_ context.Context, _ string, data []byte) error {
	envelope, err := schema.Decode(data)
	if err == nil {
		r.updates = append(r.updates, envelope.Updates...)
	}
	return err
}

func (r *recorded) restart(t *testing.T) {
	if r.Collector != nil {
		must(t, r.Close())
	}
	var err error
	r.Collector, err = collector.New(r.config)
	must(t, err)
}

// catchUp returns what is published for the latest appends.
func (r *recorded) catchUp(t *testing.T) string {
	r.updates = nil
	must(t, r.CatchUp(t.Context(), r))
	text, err := json.Marshal(r.updates)
	must(t, err)
	return string(text)
}

// A collector that has just started judges and writes each session whole.
func TestSessionsKeptInMemorySendWhatReloadedOnesDo(t *testing.T) {
	const constraints = "contests: [{skill: checkpoint, rivals: 'checkpoint-*', constraints: [{name: n, must: {shell: '^ls'}}]}]\n"
	for seed := range uint64(2) {
		r := rand.New(rand.NewPCG(seed, 2))
		m := testhome.New(t)
		m.Skill(teamDeploy, "Deploy with review.")
		m.Skill(ownDeploy, "Just deploy.")
		m.Skill(checkpoint, "Never commit.", "scripts/run.sh", "references/guide.md")
		m.Skill(rival, "Commit.")
		installReviewers(m)
		policies := []string{contest, constraints}
		m.Write(repoPolicy, policies[seed%2])

		now := time.Now()
		var running, reloaded recorded
		for _, c := range []*recorded{&running, &reloaded} {
			c.config = pipetest.Config(m, t.TempDir())
			c.config.Options = &collector.Options{Key: []byte("shared"), Machine: "m", PollOnly: true, Now: func() time.Time { return now }}
			c.restart(t)
			t.Cleanup(func() { must(t, c.Close()) })
		}

		parent := testhome.NewClaude("parent")
		threads := []*testhome.Claude{parent, parent.Subagent("a1")}
		unwritten := make([][]string, len(threads))
		for step := range 50 {
			i := r.IntN(3) / 2
			for len(unwritten[i]) < 3 {
				for range r.IntN(3) {
					threads[i].Bash("pwd", "/").Reply("Looking.")
				}
				for line := range strings.Lines(randomSteps(r, threads[i])) {
					unwritten[i] = append(unwritten[i], line)
				}
			}
			lines := 1 + r.IntN(3)
			m.Append(threads[i].Path(), strings.Join(unwritten[i][:lines], ""))
			unwritten[i] = unwritten[i][lines:]

			switch r.IntN(25) {
			case 0:
				m.Write(repoPolicy, policies[r.IntN(2)])
			case 1, 2:
				running.restart(t)
			case 3:
				// A fork copies the history so far, and its id may make it the original.
				fork := testhome.NewClaude(fmt.Sprint([]string{"fork", "spin-off"}[r.IntN(2)], step))
				history, _ := os.ReadFile(m.Local(parent.Path())) // there may be none yet
				m.Write(fork.Path(), strings.ReplaceAll(string(history), `"parent"`, `"`+fork.ID+`"`))
			}
			now = now.Add(4 * time.Second)
			reloaded.restart(t)
			if got, want := running.catchUp(t), reloaded.catchUp(t); got != want {
				t.Fatalf("seed %d, step %d:\n got %s\nwant %s", seed, step, got, want)
			}
		}
	}
}

func TestACalledNameLeavesTheStateOnceItIsKnownToBeFreeText(t *testing.T) {
	l := &pipetest.Laptop{Machine: testhome.New(t)}
	l.Config = pipetest.Config(l.Machine, t.TempDir())
	running := recorded{config: l.Config}
	running.restart(t)

	// The call is stored while it waits for its result.
	c := testhome.NewClaude("s").Prompt("Hello")
	c.Tool("Skill", testhome.Object{"skill": "buy-zanzibar-inc"}, "Unknown skill", true)
	for line := range strings.Lines(c.Take()) {
		l.Append(c.Path(), line)
		running.catchUp(t)
	}
	must(t, running.Close())

	for _, value := range slices.Concat(inBucket(t, l, "sessions"), inBucket(t, l, "changes")) {
		if bytes.Contains(value, []byte("zanzibar")) {
			t.Errorf("the state holds %s", value)
		}
	}
}
