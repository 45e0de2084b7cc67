// Package pipetest runs collectors against real NATS and real ClickHouse in
// tests, and compares the views with a scan. TestMain must call testenv.Main.
package pipetest

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/ingest"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// Pipeline is NATS, an ingester and a fresh database.
type Pipeline struct {
	Store *store.Store
	// DSN and NATS are the addresses of the database and of the server.
	DSN, NATS string
	t         testing.TB
	queue     *bus.Queue
}

// New starts a pipeline that ends with the test.
func New(t testing.TB) *Pipeline {
	t.Helper()
	p := &Pipeline{DSN: testenv.EmptyClickHouseDSN(t), NATS: testenv.NATS(t), t: t}
	p.Store = testenv.Migrated(t, p.DSN)
	var err error
	p.queue, err = bus.OpenQueue(t.Context(), p.NATS, testenv.Logger(t))
	p.must(err)
	var running sync.WaitGroup
	running.Go(func() { ingest.New(p.queue, p.Store, testenv.Logger(t)).Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		p.queue.Close()
	})
	return p
}

func (p *Pipeline) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Laptop is a machine with a collector's data folder. Change Config and Options as needed.
type Laptop struct {
	*testhome.Machine
	Config collector.Config
	// Options is Config.Options.
	Options *collector.Options
	p       *Pipeline
}

// Laptop adds a machine to the pipeline.
func (p *Pipeline) Laptop(m *testhome.Machine) *Laptop {
	config := Config(m, p.t.TempDir())
	config.Logger = testenv.Logger(p.t)
	return &Laptop{Machine: m, Config: config, Options: config.Options, p: p}
}

// Config describes a collector that sees a test's machine, and nothing of the real one.
func Config(m *testhome.Machine, dataDir string) collector.Config {
	return collector.Config{
		Root: m.Root, Home: testhome.Home, DataDir: dataDir,
		Options: &collector.Options{Getenv: m.Host().Getenv},
	}
}

func (l *Laptop) open() (*collector.Collector, *collector.Connection) {
	l.p.t.Helper()
	c, err := collector.New(l.Config)
	l.p.must(err)
	publisher, err := c.Connect(collector.NATS{URL: l.p.NATS})
	l.p.must(err)
	return c, publisher
}

// Collect starts the collector, lets it publish all that there is, and stops it.
func (l *Laptop) Collect() {
	l.p.t.Helper()
	c, publisher := l.open()
	defer publisher.Close()
	defer c.Close()
	l.p.must(c.CatchUp(l.p.t.Context(), publisher))
}

// Tail runs the collector until the test ends.
func (l *Laptop) Tail() {
	l.p.t.Helper()
	c, publisher := l.open()
	done := make(chan error)
	go func() { done <- c.Run(l.p.t.Context(), publisher) }()
	l.p.t.Cleanup(func() {
		l.p.must(<-done)
		publisher.Close()
		l.p.must(c.Close())
	})
}

// Drain waits until all that was published is stored.
func (p *Pipeline) Drain() {
	p.t.Helper()
	testenv.Eventually(p.t, "an empty stream", func() bool {
		backlog, err := p.queue.Backlog(p.t.Context())
		return err == nil && backlog == 0
	})
}

// Answer returns a query's rows once all that was published is stored.
func (p *Pipeline) Answer(sql string) string {
	p.t.Helper()
	p.Drain()
	return testenv.Answer(p.t, p.Store, sql)
}

// AwaitScan waits until the views hold just what a scan of the machine gives.
func (l *Laptop) AwaitScan() {
	l.p.t.Helper()
	l.p.Drain()
	Await(l.p.t, l.p.Store, Collected{
		Host: l.Host(), DataDir: l.Config.DataDir, PolicyFile: l.Config.PolicyFile, HookLogs: l.Options.HookLogs,
		Agents: l.Options.Agents,
	})
}

// Await fails the test with the difference, if the views and a scan still
// disagree after a minute.
func Await(t testing.TB, db *store.Store, c Collected) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		difference := Difference(context.WithoutCancel(t.Context()), db, c)
		if difference == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(difference)
		}
	}
}
