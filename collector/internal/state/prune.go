package state

import (
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// goneFor is how long a transcript must have been gone to be forgotten. It may
// only have moved, or lie on a disk that is not mounted.
const goneFor = 7 * 24 * time.Hour

// Prune bounds the state by forgetting transcripts that are long gone, and the
// sessions, inventories and policies that nothing needs any more.
// A session is needed while another transcript holds some of its history.
// What was sent stays at the centre.
func (s *Store) Prune(now time.Time, exists func(path string) bool) error {
	// Find the files that have gone or come back, without writing.
	changed := map[string]*File{}
	var expired []string
	err := s.View(func(tx *bolt.Tx) error {
		return Files.Each(tx, func(path string, record *File) {
			present := exists(path)
			switch {
			case present && !record.GoneAt.IsZero():
				record.GoneAt = time.Time{}
				changed[path] = record
			case present:
			case record.GoneAt.IsZero():
				record.GoneAt = now
				changed[path] = record
			case now.Sub(record.GoneAt) > goneFor:
				expired = append(expired, path)
			}
		})
	})
	if err != nil {
		return err
	}

	// Note those, and delete the ones that have been gone for long.
	return s.Update(func(tx *bolt.Tx) error {
		for path, record := range changed {
			if err := Files.Put(tx, path, record); err != nil {
				return err
			}
		}
		return errors.Join(Files.Delete(tx, expired...), pruneSessions(tx), pruneOrigins(tx))
	})
}

func pruneSessions(tx *bolt.Tx) error {
	// references is the part of a Session that is needed here, and quick to decode.
	type references struct {
		Inventory string   `json:"inventory"`
		Files     []string `json:"files"`
		State     struct {
			JudgedBy struct {
				Versions []string `json:"versions"`
			} `json:"judged_by"`
		} `json:"state"`
	}
	var sessions []string
	var kinErr error
	needed := map[string]bool{}
	err := Table[references](Sessions).Each(tx, func(key string, record *references) {
		isNeeded := slices.ContainsFunc(record.Files, func(path string) bool { return Files.Has(tx, path) })
		if !isNeeded {
			var err error
			isNeeded, err = hasKinOnDisk(tx, key)
			kinErr = errors.Join(kinErr, err)
		}
		if isNeeded {
			needed[record.Inventory] = true
			for _, fingerprint := range record.State.JudgedBy.Versions {
				needed[fingerprint] = true
			}
		} else {
			sessions = append(sessions, key)
		}
	})
	if err := errors.Join(err, kinErr, forgetLineages(tx, sessions)); err != nil {
		return err
	}
	inventories := slices.DeleteFunc(Inventories.Keys(tx), func(digest string) bool { return needed[digest] })
	policies := slices.DeleteFunc(Policies.Keys(tx), func(fingerprint string) bool { return needed[fingerprint] })
	return errors.Join(deleteSessions(tx, sessions), Held.Delete(tx, sessions...),
		Inventories.Delete(tx, inventories...), Policies.Delete(tx, policies...))
}
