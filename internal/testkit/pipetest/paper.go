package pipetest

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/ingest"
	"github.com/skilltail/skilltail/internal/collect"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// Paper plants transcripts at the rates published in arXiv:2610.11647, runs them
// through a collector, NATS and an ingester, and returns the database's DSN.
//
// Of 1,000 sessions that ask for "deploy", 121 use only its rival "ship-it" and
// 380 use neither. Another 500 use one of the two unasked, and 2,000 have nothing
// to do with them. All are from one machine, in the last 20 days.
func Paper(t testing.TB) string {
	t.Helper()
	machine := testhome.New(t)
	plant(machine)

	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dsn, natsURL, logger := testenv.ClickHouseDSN(t), testenv.NATS(t), testenv.Logger(t)
	db := testenv.Migrated(t, dsn)
	queue, err := bus.OpenQueue(t.Context(), natsURL, logger)
	must(err)
	defer queue.Close()
	ctx, stop := context.WithCancel(t.Context())
	var ingesting sync.WaitGroup
	defer ingesting.Wait()
	defer stop()
	ingesting.Go(func() { ingest.New(queue, db, logger).Run(ctx) })

	collector, err := collect.New(collect.Config{Host: machine.Host(), DataDir: t.TempDir(), Logger: logger, PollOnly: true})
	must(err)
	defer collector.Close()
	publisher, err := bus.NewPublisher(natsURL, collector.ID(), logger)
	must(err)
	defer publisher.Close()
	must(collector.CatchUp(ctx, publisher))
	testenv.Eventually(t, "an empty stream", func() bool {
		backlog, err := queue.Backlog(ctx)
		return err == nil && backlog == 0
	})
	return dsn
}

func plant(m *testhome.Machine) {
	intended := m.Skill(testhome.Repo+"/.claude/skills/deploy", "Release through the team's pipeline.")
	rival := m.Skill(testhome.Home+"/.claude/skills/ship-it", "Push straight to production.")
	m.Write(testhome.Repo+"/.skilltail.yaml", "contests:\n  - skill: deploy\n    rivals: [ship-it]\n")

	const asks, other = "Please deploy the new build.", "Fix the failing test."
	groups := []struct {
		sessions           int
		prompt, skill, dir string
	}{
		{499, asks, "deploy", intended},
		{121, asks, "ship-it", rival},
		{380, asks, "", ""},
		{300, other, "deploy", intended},
		{200, other, "ship-it", rival},
		{2000, other, "", ""},
	}
	newest := time.Now().Add(-time.Hour)
	for g, group := range groups {
		for i := range group.sessions {
			session := testhome.NewClaude(fmt.Sprintf("paper-%d-%04d", g, i))
			session.Now = newest.Add(-19 * 24 * time.Hour / time.Duration(group.sessions) * time.Duration(i))
			session.Prompt(group.prompt)
			if group.skill != "" {
				session.Skill(group.skill, group.dir)
			}
			session.Reply("Done.").Save(m)
		}
	}
}
