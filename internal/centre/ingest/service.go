package ingest

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/store"
)

// Service is an ingester as a process of its own, which may start before
// either server does.
type Service struct {
	Store *store.Store
	// OpenQueue is called until it succeeds.
	OpenQueue func(context.Context) (*bus.Queue, error)
	Logger    *slog.Logger

	running atomic.Pointer[Ingester]
}

// Run ingests until ctx ends. It fails only where waiting can't help: if the
// database is newer than this release at the start.
func (s *Service) Run(ctx context.Context) error {
	in := New(nil, s.Store, s.Logger)
	if err := in.checkSchema(ctx); errors.Is(err, store.ErrNewerSchema) {
		return err
	}
	for {
		queue, err := s.OpenQueue(ctx)
		if err == nil {
			in.queue = queue
			break
		}
		in.backOff(ctx, err)
		if ctx.Err() != nil {
			return nil
		}
	}
	defer in.queue.Close()
	in.recovered()
	s.running.Store(in)
	s.Logger.Info("the ingester has joined the queue", "clickhouse", s.Store.Address())
	in.Run(ctx)
	return nil
}

// Ready is Ingester.Ready, and fails until the queue has been joined.
func (s *Service) Ready(ctx context.Context) error {
	in := s.running.Load()
	if in == nil {
		return errNoQueue
	}
	return in.Ready(ctx)
}
