// Package state is what a collector keeps on disk: who it is, how far it has
// read, what it has sent and what waits to be sent.
package state

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"
)

// stateVersion rises when an older release would misread a record, or drop part of it as it saves it
// again. Version 2 has what prompts asked for, and sessions' changes. Version 3 stores the former in tables.
const stateVersion = 3

// The state file is mapped for at least mappedBytes, and grows by what it needs and growthBytes.
const (
	mappedBytes = 64 << 20
	growthBytes = 256 << 10
)

// Store is an open state. View and Update may be called from any goroutine.
type Store struct {
	// Identity has the ID under which this collector sends.
	Identity Identity
	Anchors  Anchors
	// IsNew is set if nothing had been read or sent when it was opened.
	IsNew bool

	lock      *flock.Flock
	db        *bolt.DB
	revisions revisions
}

// Open opens or creates a folder's state, and holds it locked until Close.
// credentialID is the id that the collector's credential is for, if it has one.
func Open(folder Folder, credentialID string, log *slog.Logger) (*Store, error) {
	lock, err := folder.lock()
	if err != nil {
		return nil, err
	}
	identity, err := folder.establishIdentity(credentialID)
	if err != nil {
		lock.Close()
		return nil, err
	}
	db, err := openMended(folder.StateFile(), log)
	if err != nil {
		lock.Close()
		return nil, fmt.Errorf("%s: %w", folder.StateFile(), err)
	}
	s := &Store{
		Identity: identity, lock: lock, db: db,
		Anchors:   Anchors{name: folder.Dir() + anchorsSuffix},
		revisions: revisions{name: folder.Dir() + revisionsSuffix},
	}
	err = s.View(func(tx *bolt.Tx) error {
		s.IsNew = tx.Bucket([]byte(metaBucket)).Sequence() == 0
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close releases the state.
func (s *Store) Close() error { return errors.Join(s.db.Close(), s.lock.Close()) }

// View runs work in a transaction that only reads. Damage comes back as ErrDamaged.
func (s *Store) View(work func(*bolt.Tx) error) error {
	return guardInUse(func() error { return s.db.View(work) })
}

// Update saves all that work writes, or none of it. Damage comes back as ErrDamaged.
func (s *Store) Update(work func(*bolt.Tx) error) error {
	return guardInUse(func() error { return s.db.Update(work) })
}

// NextRevision returns the number for all that a transaction sends.
func (s *Store) NextRevision(tx *bolt.Tx, now time.Time) (uint64, error) {
	return s.revisions.next(tx, now)
}

// openMended opens a state file in a locked folder. A damaged file is set aside,
// and a new one starts with what is whole of its outbox.
func openMended(name string, log *slog.Logger) (*bolt.DB, error) {
	db, err := openChecked(name)
	if errors.Is(err, ErrDamaged) {
		log.Error("the state file is damaged; it is set aside, and the transcripts will be read again",
			"cause", err, "kept_as", name+damagedSuffix)
		if err := os.Rename(name, name+unsalvagedSuffix); err != nil {
			return nil, err
		}
		db, err = openChecked(name)
	}
	if err != nil {
		return nil, err
	}

	err = db.Update(prepare)
	if err == nil {
		err = salvage(db, name, log)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// openToWrite maps more than the file holds, since bbolt copies all that a
// transaction has changed each time it outgrows the mapping.
func openToWrite(name string) (*bolt.DB, error) {
	options := bolt.Options{Timeout: time.Second, FreelistType: bolt.FreelistMapType}
	if runtime.GOOS != "windows" { // there the file would be as large as the mapping
		options.InitialMmapSize = mappedBytes
	}
	db, err := bolt.Open(name, 0o600, &options)
	if err == nil {
		db.AllocSize = growthBytes
	}
	return db, err
}

func prepare(tx *bolt.Tx) error {
	for _, name := range []string{
		metaBucket, string(Files), string(Sessions), string(Inventories), string(Held), string(Policies),
		string(Origins), string(Folders), string(Lineages), string(marks), string(changes),
		LibrariesBucket, InstallsBucket, ScriptsBucket, ScriptsGoneBucket, OutboxBucket,
	} {
		if _, err := tx.CreateBucketIfNotExists([]byte(name)); err != nil {
			return err
		}
	}
	return tx.Bucket([]byte(metaBucket)).Put([]byte("version"), []byte(strconv.Itoa(stateVersion)))
}
