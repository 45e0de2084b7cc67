package ingest

import (
	"context"

	"github.com/skilltail/skilltail/internal/centre/desk"
	"github.com/skilltail/skilltail/internal/centre/store"
)

// CopyEnrolments keeps the store's enrolments equal to the desk's, until ctx
// ends. Any number of ingesters may do so at once.
func CopyEnrolments(ctx context.Context, config desk.Config, db *store.Store) {
	desk.Follow(ctx, config, func(ctx context.Context, changes []desk.Change) error {
		rows := make([]store.Enrolment, len(changes))
		for i, change := range changes {
			rows[i] = store.Enrolment{Collector: change.ID, Revoked: change.Revoked, ChangedAt: change.Since}
			// Of a revoked machine, which may have been erased, only the id comes back.
			if !change.Revoked {
				rows[i].Team, rows[i].At = change.Team, change.At
			}
		}
		return db.InsertEnrolments(ctx, rows)
	})
}
