package collector

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Resend makes the collector send all that it knows again, for a destination
// that has none of it. That includes sessions whose transcripts are gone but
// not yet forgotten. Call it before Run.
func (c *Collector) Resend() error {
	var keys []string
	err := c.update(func(tx *bolt.Tx) error {
		err := tx.Bucket(sessionsBucket).ForEach(func(key, _ []byte) error {
			keys = append(keys, string(key))
			return nil
		})
		for i := 0; i < len(keys) && err == nil; i++ {
			var record sessionRecord
			if err = get(tx, sessionsBucket, keys[i], &record); err != nil {
				break
			}
			// The ids stay, since a row that is on its way may need retracting.
			for _, hashes := range record.Sent.Rows {
				for id := range hashes {
					hashes[id] = 0
				}
			}
			err = errors.Join(put(tx, sessionsBucket, keys[i], &record), put(tx, heldBucket, keys[i], time.Time{}))
		}
		return errors.Join(err, resendInstalls(tx))
	})
	if err != nil {
		return err
	}
	for _, key := range keys {
		c.held[key] = time.Time{}
	}
	clear(c.saved) // looking at a file again sends its reading
	return nil
}
