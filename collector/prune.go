package collector

import (
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	pruneInterval = 24 * time.Hour
	// goneFor is how long a transcript must have been gone to be forgotten. It
	// may only have moved, or lie on a disk that is not mounted.
	goneFor = 7 * 24 * time.Hour
)

// prune bounds the state by forgetting transcripts that are long gone, and the
// sessions and inventories that only they needed. Their rows stay at the centre.
func (c *Collector) prune(now time.Time) error {
	changed := map[string]*fileRecord{}
	var expired []string
	err := c.view(func(tx *bolt.Tx) error {
		return each(tx, filesBucket, func(path string, record *fileRecord) {
			switch present := c.watcher.files[path] != nil; {
			case present && !record.GoneAt.IsZero():
				record.GoneAt, changed[path] = time.Time{}, record
			case present:
			case record.GoneAt.IsZero():
				record.GoneAt, changed[path] = now, record
			case now.Sub(record.GoneAt) > goneFor:
				expired = append(expired, path)
			}
		})
	})
	if err != nil || len(changed)+len(expired) == 0 {
		return err
	}
	return c.update(func(tx *bolt.Tx) error {
		for path, record := range changed {
			if err := put(tx, filesBucket, path, record); err != nil {
				return err
			}
		}
		if len(expired) == 0 {
			return nil
		}
		return errors.Join(deleteKeys(tx, filesBucket, expired), pruneSessions(tx))
	})
}

func pruneSessions(tx *bolt.Tx) error {
	type references struct {
		Inventory string   `json:"inventory"`
		Files     []string `json:"files"`
	}
	var sessions, inventories []string
	needed := map[string]bool{}
	err := each(tx, sessionsBucket, func(key string, record *references) {
		if slices.ContainsFunc(record.Files, func(path string) bool { return tx.Bucket(filesBucket).Get([]byte(path)) != nil }) {
			needed[record.Inventory] = true
		} else {
			sessions = append(sessions, key)
		}
	})
	if err != nil {
		return err
	}
	err = each(tx, inventoriesBucket, func(digest string, _ *struct{}) {
		if !needed[digest] {
			inventories = append(inventories, digest)
		}
	})
	return errors.Join(err, deleteKeys(tx, sessionsBucket, sessions), deleteKeys(tx, heldBucket, sessions), deleteKeys(tx, inventoriesBucket, inventories))
}

func deleteKeys(tx *bolt.Tx, bucket []byte, keys []string) error {
	for _, key := range keys {
		if err := tx.Bucket(bucket).Delete([]byte(key)); err != nil {
			return err
		}
	}
	return nil
}
