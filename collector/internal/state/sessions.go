package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/revise"
	"github.com/skilltail/skilltail/internal/judge/session"
)

// This file stores a session as a record and the changes since, so that an
// append writes as much in a long session as in a short one.

const (
	// Sessions holds each session, by "agent/id", as it was last written whole. A
	// change alters only its threads and what was sent; for those, use GetSession.
	Sessions Table[Session] = "sessions"
	// changes holds what has happened to each since, by its key and a rising number.
	changes Table[sessionChange] = "changes"
)

// minChangeBytes is the room for changes that even the shortest session has.
// Writing a record also rewrites its neighbours on the page, which may be long.
const minChangeBytes = 64 << 10

// Session is what is known of a session, and what was sent of it.
type Session struct {
	State *session.State `json:"state"`
	// Inventory is a key of Inventories.
	Inventory string `json:"inventory"`
	// Files holds the paths that the session was read from.
	Files []string    `json:"files"`
	Sent  revise.Sent `json:"sent"`

	// Memo is set for a session that stays in memory between transactions.
	Memo *Memo `json:"-"`
}

// Memo is a session as it is stored. The zero Memo has it written whole.
type Memo struct {
	session.Memo
	inventory string
	files     []string
	sent      revise.Sent
	// room is how many more bytes of changes may follow the record. It starts at
	// the record's size, so writing that anew at most doubles the bytes written.
	room int
}

type sessionChange struct {
	State session.Change `json:"state"`
	Sent  revise.Sent    `json:"sent"`
}

// GetSession leaves record as it is where there is no such key.
func GetSession(tx *bolt.Tx, key string, record *Session) error {
	if err := Sessions.Get(tx, key, record); err != nil || record.State == nil {
		return err
	}
	return guardInUse(func() error {
		for _, changeKey := range changeKeys(tx, key) {
			var change sessionChange
			if err := changes.Get(tx, changeKey, &change); err != nil {
				return err
			}
			record.State.Apply(change.State)
			record.Sent.Apply(change.Sent)
		}
		return nil
	})
}

// PutSession stores a session, or with a Memo only what has changed if that will
// do. Unless the transaction is then saved, the Memo is void.
func PutSession(tx *bolt.Tx, key string, record *Session) error {
	memo := record.Memo
	if memo != nil {
		if change, suffices := memo.advance(record); suffices && memo.room > 0 {
			return memo.append(tx, key, change)
		}
	}
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if memo != nil {
		memo.room = max(len(data), minChangeBytes)
	}
	return errors.Join(changes.Delete(tx, changeKeys(tx, key)...), Sessions.putEncoded(tx, key, data))
}

func (m *Memo) advance(record *Session) (change sessionChange, suffices bool) {
	var stateSuffices, sentSuffices bool
	change.State, stateSuffices = m.Change(record.State)
	change.Sent, sentSuffices = record.Sent.Since(m.sent)
	suffices = stateSuffices && sentSuffices && m.inventory == record.Inventory && slices.Equal(m.files, record.Files)
	m.inventory, m.files, m.sent = record.Inventory, slices.Clone(record.Files), record.Sent
	return change, suffices
}

func (m *Memo) append(tx *bolt.Tx, key string, change sessionChange) error {
	data, err := json.Marshal(change)
	if err != nil {
		return err
	}
	number, err := changes.bucket(tx).NextSequence()
	if err != nil {
		return err
	}
	m.room -= len(data)
	return changes.putEncoded(tx, fmt.Sprintf("%s%016x", changePrefix(key), number), data)
}

// changePrefix ends in a byte that no session's key holds.
func changePrefix(key string) string { return key + "\x00" }

// changeKeys returns the keys of a session's changes, oldest first.
func changeKeys(tx *bolt.Tx, key string) []string { return changes.keysFrom(tx, changePrefix(key)) }

// deleteSessions removes the records and their changes.
func deleteSessions(tx *bolt.Tx, keys []string) error {
	err := Sessions.Delete(tx, keys...)
	for _, key := range keys {
		err = errors.Join(err, changes.Delete(tx, changeKeys(tx, key)...))
	}
	return err
}
