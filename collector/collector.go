// Package collector runs skilltail's collector inside another program.
//
// A collector backfills and then tails the transcripts of every supported
// agent. It hands their events to a Publisher as encoded schema.Envelopes, at
// least once each, and keeps them on disk until they are acknowledged.
package collector

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/collect"
)

// Config describes a collector. Only DataDir is required.
type Config struct {
	// Root is a folder to read as if it were /. Home is the home folder inside
	// it, by default the current user's.
	Root, Home string
	// DataDir holds the collector's identity and its state.
	DataDir string
	// PolicyFile is the organisation's policy.
	PolicyFile string
	// Since holds back sessions that started earlier.
	Since time.Time
	// Logger receives warnings about bad input and delivery. Nil discards them.
	Logger *slog.Logger
}

// Publisher delivers envelopes.
type Publisher interface {
	// Publish returns nil only once the envelope is stored durably. After an
	// error it is called again with the same batch id.
	Publish(ctx context.Context, batchID string, envelope []byte) error
}

// Collector tails one machine's transcripts.
type Collector struct {
	inner *collect.Collector
}

// New checks the configuration and opens the state, which stays locked until Close.
func New(config Config) (*Collector, error) {
	if config.DataDir == "" {
		return nil, errors.New("collector: Config.DataDir is required")
	}
	host, err := agent.NewHost(config.Root, config.Home)
	if err != nil {
		return nil, err
	}
	inner, err := collect.New(collect.Config{Host: host, DataDir: config.DataDir, PolicyFile: config.PolicyFile, Since: config.Since, Logger: config.Logger})
	if err != nil {
		return nil, err
	}
	return &Collector{inner}, nil
}

// ID returns the id to pass to schema.Subject. It is the same on every start
// with the same DataDir.
func (c *Collector) ID() string { return c.inner.ID() }

// Run collects until ctx ends. Trouble that may pass, such as a full disk or a
// failing publisher, is logged and retried.
func (c *Collector) Run(ctx context.Context, publisher Publisher) error {
	return c.inner.Run(ctx, publisher)
}

// Close releases the state. Run must have returned.
func (c *Collector) Close() error { return c.inner.Close() }
