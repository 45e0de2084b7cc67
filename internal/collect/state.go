package collect

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/skilltail/skilltail/internal/session"
	"github.com/skilltail/skilltail/internal/source"
)

const (
	stateDir     = "collector"
	stateFile    = "state.db"
	stateVersion = 1
)

// The buckets of the state file. Values are JSON unless noted.
var (
	// metaBucket holds "version", in decimal.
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
	// outboxBucket holds a batch id and an envelope for each sequence number.
	outboxBucket = []byte("outbox")
)

type fileRecord struct {
	source.Stamp
	Cursor source.Cursor `json:"cursor"`
	// Policies holds, by repository root, the fingerprint of the policy that the
	// file was read under.
	Policies map[string]string `json:"policies,omitempty"`
	GoneAt   time.Time         `json:"gone_at,omitzero"`
}

type sessionRecord struct {
	State *session.State `json:"state"`
	// Inventory is a key of inventoriesBucket.
	Inventory string `json:"inventory"`
	// Files holds the paths that the session was read from.
	Files []string `json:"files"`
	Sent  sentRows `json:"sent"`
}

func openState(dataDir string) (*bolt.DB, error) {
	name := filepath.Join(dataDir, stateDir, stateFile)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, err
	}
	db, err := bolt.Open(name, 0o600, &bolt.Options{Timeout: time.Second, FreelistType: bolt.FreelistMapType})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another skilltail is already running on %s; stop it, or pass another --data folder", dataDir)
	}
	if err == nil {
		if err = db.Update(prepareState); err != nil {
			db.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return db, nil
}

func prepareState(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, filesBucket, sessionsBucket, inventoriesBucket, heldBucket, outboxBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	meta := tx.Bucket(metaBucket)
	if version, _ := strconv.Atoi(string(meta.Get([]byte("version")))); version > stateVersion {
		return fmt.Errorf("the state has version %d, and this release reads up to %d; upgrade skilltail", version, stateVersion)
	}
	return meta.Put([]byte("version"), []byte(strconv.Itoa(stateVersion)))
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
	if err := json.Unmarshal(data, value); err != nil {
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
	return tx.Bucket(bucket).Put([]byte(key), data)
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
