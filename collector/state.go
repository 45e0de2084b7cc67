package collector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

const (
	lockFile     = "lock"
	stateFile    = "state.db"
	stateVersion = 1
)

// The buckets of the state file. Values are JSON unless noted, and all but
// metaBucket's are sealed.
var (
	// metaBucket holds "version", in decimal. Its sequence is the last revision.
	metaBucket = []byte("meta")
	// filesBucket holds a fileRecord for each transcript, by path.
	filesBucket = []byte("files")
	// sessionsBucket holds a sessionRecord for each "agent/id".
	sessionsBucket = []byte("sessions")
	// inventoriesBucket holds each skills.Inventory once, by its digest.
	inventoriesBucket = []byte("inventories")
	// heldBucket holds the sessions whose rows are not sent yet, each with the
	// time to send them. The zero time means to look again at the next start.
	heldBucket = []byte("held")
	// librariesBucket holds a library, and installsBucket its sentInstalls, for
	// each agent and repository.
	librariesBucket = []byte("libraries")
	installsBucket  = []byte("installs")
	// scriptsBucket holds the schema.Script rows that were sent of each copy.
	scriptsBucket = []byte("scripts")
	// outboxBucket holds a batch id and an envelope for each sequence number.
	outboxBucket = []byte("outbox")
)

type fileRecord struct {
	transcript.Stamp
	Cursor transcript.Cursor `json:"cursor"`
	// Policies holds, by repository root, the fingerprint of the policy that the
	// file was read under.
	Policies map[string]string `json:"policies,omitempty"`
	// Repos holds the name of each of those repositories.
	Repos map[string]string `json:"repos,omitempty"`
	// Withheld is set while the repository rules keep the file's reading back.
	Withheld bool      `json:"withheld,omitempty"`
	GoneAt   time.Time `json:"gone_at,omitzero"`
}

type sessionRecord struct {
	State *session.State `json:"state"`
	// Inventory is a key of inventoriesBucket.
	Inventory string `json:"inventory"`
	// Files holds the paths that the session was read from.
	Files []string `json:"files"`
	Sent  sentRows `json:"sent"`
}

// lockState claims a state folder. The lock is not the state file's own,
// because a damaged state file is replaced while the lock is held.
func lockState(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// ReadStatus holds the lock for an instant, and so does a process just killed.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(dir, lockFile))
	_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("another skilltail is already running on %s; stop it, or pass another --data folder", filepath.Dir(dir))
	}
	return lock, err
}

// openState opens the state in a locked folder. A damaged file is set aside,
// and a new one starts with what is whole of its outbox.
func openState(dir string, log *slog.Logger) (*bolt.DB, error) {
	name := filepath.Join(dir, stateFile)
	db, err := openChecked(name)
	if errors.Is(err, errDamagedState) {
		log.Error("the state file is damaged; it is set aside, and the transcripts will be read again", "cause", err, "kept_as", name+damagedSuffix)
		if err = os.Rename(name, name+unsalvagedSuffix); err == nil {
			db, err = openChecked(name)
		}
	}
	if err == nil {
		if err = db.Update(prepareState); err == nil {
			err = salvage(db, name, log)
		}
		if err != nil {
			db.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return db, nil
}

func prepareState(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, filesBucket, sessionsBucket, inventoriesBucket, heldBucket, librariesBucket, installsBucket, scriptsBucket, outboxBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put([]byte("version"), []byte(strconv.Itoa(stateVersion)))
}

// get leaves value as it is where there is no such key.
func get(tx *bolt.Tx, bucket []byte, key string, value any) error {
	data := tx.Bucket(bucket).Get([]byte(key))
	if data == nil {
		return nil
	}
	return decode(bucket, data, value)
}

func decode(bucket, data []byte, value any) error {
	if payload, whole := unseal(data); !whole || json.Unmarshal(payload, value) != nil {
		return fmt.Errorf("%w: a record in %s can't be decoded", errDamagedState, bucket)
	}
	return nil
}

var errDamagedState = errors.New("the state is damaged")

func put(tx *bolt.Tx, bucket []byte, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return tx.Bucket(bucket).Put([]byte(key), seal(recordMark, data))
}

// each decodes every record of a bucket. Visit must not change the bucket.
func each[R any](tx *bolt.Tx, bucket []byte, visit func(key string, record *R)) error {
	return tx.Bucket(bucket).ForEach(func(key, data []byte) error {
		record := new(R)
		if err := decode(bucket, data, record); err != nil {
			return err
		}
		visit(string(key), record)
		return nil
	})
}
