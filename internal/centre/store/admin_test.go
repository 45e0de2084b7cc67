package store_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestStatementsThatOnlyAFullServerRunsAreWellFormed(t *testing.T) {
	s := testenv.ClickHouse(t)
	statements := slices.Concat(store.ReaderStatements("a`b", "secret's", "db"), store.ReplicatedStatements())
	for _, statement := range statements {
		if _, err := s.Query(t.Context(), "SELECT formatQuery({sql:String})", map[string]any{"sql": statement}); err != nil {
			t.Errorf("%s: %v", statement, err)
		}
		if strings.Contains(statement, "secret") || strings.Contains(statement, "= ReplacingMergeTree") {
			t.Errorf("holds the password, or is not replicated: %s", statement)
		}
	}
}
