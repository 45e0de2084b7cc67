package fleettest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestShardsAnswerAsOneServerDoes(t *testing.T) {
	single, shards := catalogtest.Store(t), fleettest.NewShards(t, 2)
	for _, node := range shards.Stores() {
		catalogtest.Insert(t, node, catalogtest.History()...)
		if got := testenv.Answer(t, node, "SELECT count() > 0 FROM local_sessions"); got != "[[1]]" {
			t.Fatalf("a shard holds no session: %s", got)
		}
	}
	answers := func(db *store.Store) map[string][]string {
		rows := map[string][]string{}
		note := func(name string, result *catalog.Result) {
			for _, row := range result.Rows.Rows {
				rows[name] = append(rows[name], fmt.Sprint(row))
			}
			slices.Sort(rows[name]) // ties may come in any order
		}
		answer, err := catalog.Run(t.Context(), db, catalog.Selection{Limit: -1}, catalog.Queries(catalog.Dashboards()...)...)
		if err != nil {
			t.Fatal(err)
		}
		for name, result := range answer.Results {
			note(name, result)
		}
		// A page of a long list is found by a subquery, which must see every shard.
		for _, name := range []string{"verdict-list-rows", "shadow-list-rows", "session-timeline"} {
			query, _ := catalog.FindQuery(name)
			second := catalog.Selection{Tables: map[string]catalog.TableView{name: {Sort: "-session", Offset: 1, Limit: 1}}}
			result, err := query.Run(t.Context(), db, second, catalog.Axis{})
			if err != nil {
				t.Fatal(err)
			}
			note(name+", paged", result)
		}
		for _, alert := range catalog.Alerts() {
			for _, day := range []int{2, 30} {
				result, err := alert.Run(t.Context(), db, catalogtest.Day(day).Add(time.Second))
				if err != nil {
					t.Fatal(err)
				}
				note(fmt.Sprint(alert.Name, " on day ", day), result)
			}
		}
		return rows
	}
	reader, err := store.Open(t.Context(), shards.ReaderDSN())
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	got := answers(reader)
	for name, want := range answers(single) {
		if !slices.Equal(got[name], want) {
			t.Errorf("%s\n got %v\nwant %v", name, got[name], want)
		}
	}
}
