package collector

import (
	"errors"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// openSessions holds the sessions that one transaction has loaded.
type openSessions struct {
	tx      *bolt.Tx
	records map[string]*state.Session
	// Many sessions share an inventory, which is decoded and stored only once.
	inventories map[string]*skills.Inventory
	digests     map[*skills.Inventory]string
	// err holds the failures to load, which the transaction must end with.
	err error
}

func newOpenSessions(tx *bolt.Tx) *openSessions {
	return &openSessions{
		tx: tx, records: map[string]*state.Session{},
		inventories: map[string]*skills.Inventory{}, digests: map[*skills.Inventory]string{},
	}
}

// load returns a session with its inventory. An unknown one has no State.
func (s *openSessions) load(key string) *state.Session {
	if record := s.records[key]; record != nil {
		return record
	}
	record := new(state.Session)
	s.records[key] = record
	s.err = errors.Join(s.err, state.Sessions.Get(s.tx, key, record))
	if record.State == nil || record.Inventory == "" {
		return record
	}
	if s.inventories[record.Inventory] == nil {
		inv := new(skills.Inventory)
		s.err = errors.Join(s.err, state.Inventories.Get(s.tx, record.Inventory, inv))
		s.inventories[record.Inventory] = inv
		s.digests[inv] = record.Inventory
	}
	record.State.Inventory = s.inventories[record.Inventory]
	return record
}

// save stores a session, without what must not be kept.
func (s *openSessions) save(key string) error {
	record := s.records[key]
	record.State.Redact()
	if inv := record.State.Inventory; inv != nil {
		if s.digests[inv] == "" {
			digest, err := state.PutInventory(s.tx, inv)
			if err != nil {
				return err
			}
			s.digests[inv] = digest
		}
		record.Inventory = s.digests[inv]
	}
	return state.Sessions.Put(s.tx, key, record)
}
