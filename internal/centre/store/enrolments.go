package store

import (
	"context"
	"slices"
	"time"
)

// enrolmentsTable is not among the tables of events: no collector can write to
// it, and no retention empties it.
const enrolmentsTable = "raw_enrolments"

// everyTable is for what must reach all of a collector's rows.
func everyTable() []table { return append(slices.Clone(tables()), table{name: enrolmentsTable}) }

// Enrolment is the centre's own record of a collector's id.
type Enrolment struct {
	Collector, Team string
	At              time.Time
	Revoked         bool
	// ChangedAt decides between two records of one collector: the later holds.
	ChangedAt time.Time
}

// InsertEnrolments stores the records. Storing one again changes nothing.
func (s *Store) InsertEnrolments(ctx context.Context, enrolments []Enrolment) error {
	if err := s.CheckSchema(ctx); err != nil {
		return err
	}
	return s.fail("insert into "+enrolmentsTable, s.insertEnrolments(ctx, enrolments))
}

func (s *Store) insertEnrolments(ctx context.Context, enrolments []Enrolment) error {
	insert, err := s.conn.PrepareBatch(forInserts(ctx), "INSERT INTO "+enrolmentsTable+" (collector, team, enrolled_at, revoked, revision)")
	if err != nil {
		return err
	}
	defer insert.Close() // does nothing after Send
	for _, e := range enrolments {
		revision := uint64(storable(e.ChangedAt).UnixNano())
		if err := insert.Append(e.Collector, e.Team, storable(e.At), e.Revoked, revision); err != nil {
			return err
		}
	}
	return insert.Send()
}
