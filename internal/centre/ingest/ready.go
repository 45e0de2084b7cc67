package ingest

import (
	"context"
	"errors"

	"github.com/skilltail/skilltail/internal/centre/store"
)

var errNoQueue = errors.New("NATS does not answer")

// Ready returns nil while events can flow, however many are waiting. Its error
// names only the part at fault, so anyone may see it; the log has the cause.
func (in *Ingester) Ready(ctx context.Context) error {
	if _, err := in.queue.Backlog(ctx); err != nil {
		return errNoQueue
	}
	err := in.store.CheckSchema(ctx)
	switch {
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
