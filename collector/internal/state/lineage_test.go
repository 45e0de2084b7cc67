package state

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/lineage"
)

func TestOnlyOwnRecordsAfterPartingLeaveKinAlone(t *testing.T) {
	db, err := openMended(t.TempDir()+"/state.db", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	mark := func(second int64) lineage.Mark {
		m, _ := lineage.MarkOf([]byte("id"), time.Unix(1_800_000_000+second, 0))
		return m
	}
	for _, step := range []struct {
		name, session, file string
		origin              lineage.Origin
		seconds             []int64
		wantKin             bool
	}{
		{name: "a session alone", session: "a", seconds: []int64{1, 2, 10}},
		{name: "a fork", session: "b", seconds: []int64{1, 2, 11}, wantKin: true},
		{name: "going on", session: "a", seconds: []int64{12}},
		{name: "a record before the parting", session: "a", seconds: []int64{3}, wantKin: true},
		{name: "a record of the other's", session: "b", seconds: []int64{12}, wantKin: true},
		{name: "another origin", session: "a", origin: lineage.Origin{FirstHand: true}, seconds: []int64{13}, wantKin: true},
		{name: "another file", session: "a", file: "moved", seconds: []int64{14}, wantKin: true},
		{name: "going on again", session: "b", seconds: []int64{15}},
	} {
		trail := &lineage.Trail{Origin: step.origin}
		for _, second := range step.seconds {
			trail.Marks = append(trail.Marks, mark(second))
		}
		err := db.Update(func(tx *bolt.Tx) error {
			related, err := Index(tx, []Traced{{Session: step.session, File: step.file, Trail: trail}})
			if slices.Sort(related); err != nil || slices.Equal(related, []string{"a", "b"}) != step.wantKin {
				t.Errorf("%s: related are %v (%v)", step.name, related, err)
			}
			return NoteParted(tx, step.session, map[string]lineage.Mark{"": mark(10)})
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
