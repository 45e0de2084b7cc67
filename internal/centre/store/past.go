package store

import (
	"context"
	"slices"
	"strings"
)

// InsertPastHeartbeats stores the batches' heartbeats as if each had arrived when it
// was sent. It is for simulations: a real collector's clock can't be trusted with that.
func (s *Store) InsertPastHeartbeats(ctx context.Context, batches []Batch) error {
	if err := s.CheckSchema(ctx); err != nil {
		return err
	}
	t := tables()[slices.IndexFunc(tables(), func(t table) bool { return t.name == "raw_heartbeats" })]
	sent := t.columns[slices.IndexFunc(t.columns, func(c column) bool { return c.name == "at" })]
	t.columns = append(slices.Clone(t.columns), column{"received_at", sent.values})
	t.statement = strings.TrimSuffix(t.statement, ")") + ", received_at)"
	return s.fail("insert into "+t.name, s.insert(forInserts(ctx), t, batches))
}
