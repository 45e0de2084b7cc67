package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// The buckets that other packages give a meaning to.
const (
	// These four are package library's tables.
	LibrariesBucket   = "libraries"
	InstallsBucket    = "installs"
	ScriptsBucket     = "scripts"
	ScriptsGoneBucket = "scripts_gone"
	// OutboxBucket holds a sealed batch id and envelope for each sequence number.
	OutboxBucket = "outbox"
)

// metaBucket holds "version", in decimal and unsealed. Its sequence is the last revision.
const metaBucket = "meta"

const (
	// Files holds each transcript, by path.
	Files Table[File] = "files"
	// Inventories holds each inventory once, by its digest.
	Inventories Table[skills.Inventory] = "inventories"
	// Policies holds the text of each policy file that a session was judged by, by its fingerprint.
	Policies Table[string] = "policies"
	// Held holds the sessions whose rows are not sent yet, each with the time to
	// send them. The zero time means to look again at the next start.
	Held Table[time.Time] = "held"
)

// File is how far a transcript has been read, and under which rules.
type File struct {
	transcript.Stamp
	Cursor transcript.Cursor `json:"cursor"`
	// ReadingVersion is the session.ReadingVersion that the file was read with.
	ReadingVersion int `json:"reading_version,omitempty"`
	// Declared is the name of the team's own agent that the file was read for, if any.
	Declared string `json:"declared,omitempty"`
	// Policies holds, by repository root, the policy files that were on the disk
	// when the file was last read.
	Policies map[string]policy.Versions `json:"policy_versions,omitempty"`
	// Origins holds the repositories of its sessions, by start folder.
	Origins map[string]Origin `json:"origins,omitempty"`
	// Withheld is set while the repository rules keep the file's reading back.
	Withheld bool      `json:"withheld,omitempty"`
	GoneAt   time.Time `json:"gone_at,omitzero"`
}

// PutInventory stores an inventory unless it is there, and returns its digest.
func PutInventory(tx *bolt.Tx, inventory *skills.Inventory) (string, error) {
	encoded, err := json.Marshal(inventory)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(encoded)
	digest := hex.EncodeToString(sum[:16])
	if Inventories.Has(tx, digest) {
		return digest, nil
	}
	return digest, Inventories.putEncoded(tx, digest, encoded)
}

// Table names a bucket whose values are Rs, as sealed JSON.
type Table[R any] string

func (t Table[R]) bucket(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket([]byte(t)) }

// Has reports whether there is a record under key.
func (t Table[R]) Has(tx *bolt.Tx, key string) bool { return t.bucket(tx).Get([]byte(key)) != nil }

// Get leaves record as it is where there is no such key.
func (t Table[R]) Get(tx *bolt.Tx, key string, record *R) error {
	// It is called from within parsers, where a panic would be blamed on the transcript.
	return guardInUse(func() error {
		data := t.bucket(tx).Get([]byte(key))
		if data == nil {
			return nil
		}
		return t.decode(data, record)
	})
}

// Put adds or replaces a record.
func (t Table[R]) Put(tx *bolt.Tx, key string, record *R) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return t.putEncoded(tx, key, data)
}

// putEncoded leaves the record's pages alone if they hold the same already.
func (t Table[R]) putEncoded(tx *bolt.Tx, key string, data []byte) error {
	sealed := seal(recordMark, data)
	if bytes.Equal(t.bucket(tx).Get([]byte(key)), sealed) {
		return nil
	}
	return t.bucket(tx).Put([]byte(key), sealed)
}

// Delete removes the records that there are under keys.
func (t Table[R]) Delete(tx *bolt.Tx, keys ...string) error {
	for _, key := range keys {
		if err := t.bucket(tx).Delete([]byte(key)); err != nil {
			return err
		}
	}
	return nil
}

// Keys returns every key, in order, and decodes no record.
func (t Table[R]) Keys(tx *bolt.Tx) []string { return t.keysFrom(tx, "") }

// keysFrom returns the keys that start with prefix, in order.
func (t Table[R]) keysFrom(tx *bolt.Tx, prefix string) (keys []string) {
	cursor := t.bucket(tx).Cursor()
	for key, _ := cursor.Seek([]byte(prefix)); key != nil && bytes.HasPrefix(key, []byte(prefix)); key, _ = cursor.Next() {
		keys = append(keys, string(key))
	}
	return keys
}

// Each decodes every record. Visit must not change the table.
func (t Table[R]) Each(tx *bolt.Tx, visit func(key string, record *R)) error {
	return t.bucket(tx).ForEach(func(key, data []byte) error {
		record := new(R)
		if err := t.decode(data, record); err != nil {
			return err
		}
		visit(string(key), record)
		return nil
	})
}

func (t Table[R]) decode(data []byte, record *R) error {
	payload, whole := unseal(data)
	if !whole || json.Unmarshal(payload, record) != nil {
		return fmt.Errorf("%w: a record in %s can't be decoded", ErrDamaged, string(t))
	}
	return nil
}
