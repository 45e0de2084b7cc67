package collector

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// openSessions holds the sessions that one transaction has loaded.
type openSessions struct {
	tx      *bolt.Tx
	records map[string]*state.Session
	// earlier holds the sessions that are in memory from earlier transactions,
	// and recent those of records that may stay there.
	earlier, recent recentSessions
	// Many sessions share an inventory, which is decoded and stored only once.
	inventories map[string]*skills.Inventory
	digests     map[*skills.Inventory]string
	// err holds the failures to load, which the transaction must end with.
	err error
}

func newOpenSessions(tx *bolt.Tx, earlier recentSessions) *openSessions {
	return &openSessions{
		tx: tx, records: map[string]*state.Session{}, earlier: earlier, recent: recentSessions{},
		inventories: map[string]*skills.Inventory{}, digests: map[*skills.Inventory]string{},
	}
}

// load returns a session with its inventory. An unknown one has no State.
func (s *openSessions) load(key string) *state.Session {
	if record := s.records[key]; record != nil {
		return record
	}
	recent := s.earlier.take(key)
	if recent == nil {
		recent = &recentSession{record: new(state.Session)}
		s.err = errors.Join(s.err, state.GetSession(s.tx, key, recent.record))
	}
	record := recent.record
	s.records[key], s.recent[key] = record, recent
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

// noteWritten says when the transcript of some sessions was written.
func (s *openSessions) noteWritten(records map[*state.Session]bool, at time.Time) {
	for record := range records {
		recent := s.recent[sessionKey(record.State.Agent, record.State.ID)]
		if recent != nil && at.After(recent.writtenAt) {
			recent.writtenAt = at
		}
	}
}

// chooseRecent gives a Memo to the sessions that are to stay in memory. It comes between reading and judging.
func (s *openSessions) chooseRecent(now time.Time) {
	s.recent.prune(now)
	for key, record := range s.records {
		switch {
		case s.recent[key] == nil:
			record.Memo = nil
		case record.Memo == nil || s.digests[record.State.Inventory] != record.Inventory:
			record.Memo = new(state.Memo)
		}
	}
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
	return state.PutSession(s.tx, key, record)
}
