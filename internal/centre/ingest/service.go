package ingest

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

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
		var err error
		if in.queue, err = s.OpenQueue(ctx); err == nil {
			break
		} else if in.backOff(ctx, err); ctx.Err() != nil {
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

// Ready returns nil while events can flow. Its error names only the part at
// fault, so anyone may see it; the log has the cause.
func (s *Service) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	in := s.running.Load()
	if in == nil {
		return errors.New("NATS does not answer")
	}
	if _, err := in.queue.Backlog(ctx); err != nil {
		return errors.New("NATS does not answer")
	}
	switch err := s.Store.CheckSchema(ctx); {
	case errors.Is(err, store.ErrNewerSchema):
		return store.ErrNewerSchema
	case errors.Is(err, store.ErrOlderSchema):
		return store.ErrOlderSchema
	case err != nil:
		return errors.New("ClickHouse does not answer")
	case in.Fault() != nil:
		return errors.New("ingesting is delayed")
	}
	return nil
}
