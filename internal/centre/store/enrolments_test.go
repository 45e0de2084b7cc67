package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestAMachineThatWasNeverHeardCanBeFoundAndErased(t *testing.T) {
	s, now := testenv.ClickHouse(t), time.Now()
	enrolments := []store.Enrolment{{Collector: "a", Team: "web", At: now, ChangedAt: now}, {Collector: "b", Team: "ops", At: now, ChangedAt: now}}
	for range 2 {
		if err := s.InsertEnrolments(t.Context(), enrolments); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, s, "SELECT collector, team, heard FROM machines ORDER BY collector", "[[a web false] [b ops false]]")
	if found, err := s.CollectorsNamed(t.Context(), "a"); err != nil || !slices.Equal(found, []string{"a"}) {
		t.Errorf("got %q, %v", found, err)
	}
	if err := store.Erase(t.Context(), []*store.Store{s}, "a"); err != nil {
		t.Fatal(err)
	}
	expect(t, s, "SELECT DISTINCT collector FROM raw_enrolments", "[[b]]")
}
