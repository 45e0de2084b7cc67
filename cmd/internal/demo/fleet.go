// Package demo simulates a fleet of developers' machines. It writes skills, transcripts
// and the hook's log, and real collectors read them. Only heartbeats and enrolments
// are made up outright, in health.go.
//
// The teams, skills and models are in world.go, and what sessions do is in
// activities.go.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/internal/centre/store"
)

const (
	day = 24 * time.Hour
	// workers is well above the cores, since collectors mostly wait for the disk.
	workers = 16
)

// Config describes a fleet. The same Seed, size and End give the same transcripts.
type Config struct {
	// Dir is an empty folder for the machines' disks.
	Dir string
	// NATS is the URL of a server that has the stream.
	NATS string
	// Store is the database that the stream is ingested into.
	Store          *store.Store
	Machines, Days int
	Seed           uint64
	// End is where history ends.
	End    time.Time
	Logger *slog.Logger
}

// Fleet is a set of machines. Call History, then Live, then Close.
type Fleet struct {
	config   Config
	machines []*machine
	random   *rand.Rand
}

// New plans a fleet, and writes nothing yet.
func New(config Config) *Fleet {
	f := &Fleet{config: config, random: rand.New(rand.NewPCG(config.Seed, 0))}
	for i := range config.Machines {
		random := rand.New(rand.NewPCG(config.Seed, uint64(i)+1))
		name := fmt.Sprintf("sim-%03d", i+1)
		m := &machine{
			name: name, dir: filepath.Join(config.Dir, name), random: random, personal: map[string]bool{},
			repo: repositoryAt(100 * i / config.Machines), model: pick(random, models),
			office:   time.FixedZone("", 3600*pick(random, officeOffsets)),
			enrolled: f.partWay(0.35 + 0.2*random.Float64()),
			guard:    guards[i%len(guards)], guardedSince: f.partWay(guardedFrom), reminds: reminding[i%len(guards)],
			condition: conditions[i%conditionRound], system: systems[i%len(systems)],
		}
		m.quietSince = m.lastDelivery(config.End)
		if !m.delivers() && m.quietSince.Before(m.enrolled) {
			m.enrolled = m.quietSince
		}
		f.machines = append(f.machines, m)
	}
	return f
}

func repositoryAt(percentile int) *repository {
	for i := range repositories {
		if percentile -= repositories[i].share; percentile < 0 {
			return &repositories[i]
		}
	}
	return &repositories[0]
}

// partWay returns the time at a fraction of the history.
func (f *Fleet) partWay(fraction float64) time.Time {
	return f.config.End.Add(-time.Duration((1 - fraction) * float64(f.config.Days) * float64(day)))
}

// each runs work for every machine, several at a time.
func (f *Fleet) each(ctx context.Context, work func(context.Context, *machine) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, m := range f.machines {
		group.Go(func() error {
			if err := running.Err(); err != nil {
				return err
			}
			return work(running, m)
		})
	}
	return group.Wait()
}

// Close stops the collectors.
func (f *Fleet) Close() (err error) {
	for _, m := range f.machines {
		err = errors.Join(err, m.close())
	}
	return err
}
