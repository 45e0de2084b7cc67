package collector

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/library"
	"github.com/skilltail/skilltail/collector/internal/state"
)

// Resend makes the collector send all that it knows again, under the same keys,
// so that a destination that has some of it counts nothing twice. That includes
// sessions whose transcripts are gone but not yet forgotten. Call it before Run,
// CatchUp or Flush.
func (c *Collector) Resend() error {
	// Record every session and library as unsent.
	var keys []string
	clear(c.reader.recent)
	err := c.store.Update(func(tx *bolt.Tx) error {
		keys = state.Sessions.Keys(tx)
		for _, key := range keys {
			var record state.Session
			if err := state.GetSession(tx, key, &record); err != nil {
				return err
			}
			record.Sent.Forget()
			if err := errors.Join(state.PutSession(tx, key, &record), state.Held.Put(tx, key, &time.Time{})); err != nil {
				return err
			}
		}
		return library.Resend(tx)
	})
	if err != nil {
		return err
	}

	// Make the sessions due, and look at each file again, which sends its reading.
	for _, key := range keys {
		c.reader.backlog.held[key] = time.Time{}
	}
	clear(c.reader.backlog.saved)
	return nil
}
