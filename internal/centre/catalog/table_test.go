package catalog_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func tables() []*catalog.Query {
	var all catalog.Dashboard
	for _, dashboard := range catalog.Dashboards() {
		all.Panels = append(all.Panels, dashboard.Panels...)
	}
	all.Panels = slices.DeleteFunc(all.Panels, func(p catalog.Panel) bool { return p.Kind != catalog.Table })
	return catalog.Queries(all)
}

func viewOf(t *testing.T, db catalog.Database, query *catalog.Query, view catalog.TableView) *catalog.Result {
	t.Helper()
	selection := catalog.Selection{Limit: -1, Tables: map[string]catalog.TableView{query.Name: view}}
	result, err := query.Run(t.Context(), db, selection, catalog.Axis{})
	if err != nil {
		t.Fatalf("%+v: %v", view, err)
	}
	return result
}

// compareCells puts unknown cells last in either direction.
func compareCells(a, b any, direction int) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	switch a := a.(type) {
	case string:
		return direction * cmp.Compare(strings.ToLower(a), strings.ToLower(b.(string)))
	case int64:
		return direction * cmp.Compare(a, b.(int64))
	case float64:
		return direction * cmp.Compare(a, b.(float64))
	}
	return direction * a.(time.Time).Compare(b.(time.Time))
}

func TestEveryTableSortsSearchesAndPages(t *testing.T) {
	db := catalogtest.Store(t)
	// Tables share columns. Each is sorted by once, and again if it had too few rows to show an order.
	sorted := map[string]bool{}
	for _, query := range tables() {
		t.Run(query.Name, func(t *testing.T) {
			all := viewOf(t, db, query, catalog.TableView{})
			var keys []int
			for i, column := range query.Columns {
				shared := fmt.Sprint(column)
				showedOrder, tried := sorted[shared]
				if i == 0 || !tried || !showedOrder && all.Total > 1 {
					keys = append(keys, i)
					sorted[shared] = showedOrder || all.Total > 1
				}
			}
			t.Parallel()
			for _, i := range keys {
				column := query.Columns[i]
				key, direction := column.Name, 1
				if i%2 == 1 {
					key, direction = "-"+key, -1
				}
				rows := viewOf(t, db, query, catalog.TableView{Sort: key}).Rows.Rows
				if len(rows) != len(all.Rows.Rows) || !slices.IsSortedFunc(rows, func(a, b []any) int { return compareCells(a[i], b[i], direction) }) {
					t.Errorf("by %s, its %d rows became %v", key, all.Total, rows)
				}
			}
			if past := viewOf(t, db, query, catalog.TableView{Offset: 1000, Limit: 1}); len(past.Rows.Rows) != 0 || past.Total != all.Total {
				t.Errorf("past its %d rows, it gave %v of %d", all.Total, past.Rows.Rows, past.Total)
			}
			want := slices.DeleteFunc(all.Rows.Rows, func(row []any) bool { return !strings.Contains(strings.ToLower(fmt.Sprint(row)), "deploy") })
			if got := viewOf(t, db, query, catalog.TableView{Search: "DePloy"}); fmt.Sprint(got.Rows.Rows) != fmt.Sprint(want) {
				t.Errorf("a search gave %v, want %v", got.Rows.Rows, want)
			}
		})
	}
}

// A table's search must not change the figure of a panel beside it.
func TestTablesHaveTheirQueriesToThemselves(t *testing.T) {
	for _, dashboard := range catalog.Dashboards() {
		kinds := map[string]catalog.Kind{}
		for _, panel := range dashboard.Panels {
			if kind, shared := kinds[panel.Query.Name]; shared && (kind == catalog.Table || panel.Kind == catalog.Table) {
				t.Errorf("%s shows %s as a %s and a %s", dashboard.Name, panel.Query.Name, kind, panel.Kind)
			}
			kinds[panel.Query.Name] = panel.Kind
		}
	}
}

func TestPagesOfTiedRowsHoldEachRowOnce(t *testing.T) {
	const uses, size = 400, 90
	db := testenv.ClickHouse(t)
	var updates []schema.Update
	for i := range uses {
		updates = append(updates, testenv.UseOf(fmt.Sprint("s", i), "deploy"))
	}
	catalogtest.Insert(t, db, updates...)
	for _, name := range []string{"skill-uses", "session-timeline"} {
		query, _ := catalog.FindQuery(name)
		for _, view := range []catalog.TableView{{}, {Sort: "-skill"}, {Search: "deploy"}} {
			all := viewOf(t, db, query, view).Rows.Rows
			var paged [][]any
			for view.Limit = size; view.Offset < uses; view.Offset += size {
				page := viewOf(t, db, query, view)
				if page.Total != uses || page.Truncated != (view.Offset+size < uses) {
					t.Errorf("%s, %+v: the total is %d, and truncated is %t", name, view, page.Total, page.Truncated)
				}
				paged = append(paged, page.Rows.Rows...)
			}
			if !reflect.DeepEqual(paged, all) {
				t.Errorf("%s, %+v: the pages differ from the whole", name, view)
			}
		}
	}
}

func TestSortKeysAndSearchesAreNeverSQL(t *testing.T) {
	db := catalogtest.Store(t)
	query, _ := catalog.FindQuery("used-copies")
	for _, key := range []string{"-", "--skill", "1", "skill DESC", "skill`, `dir", "rand()", "skill; SELECT 1", catalogtest.Hostile} {
		selection := catalog.Selection{Tables: map[string]catalog.TableView{query.Name: {Sort: key}}}
		if _, err := query.Run(t.Context(), db, selection, catalog.Axis{}); err == nil || !strings.Contains(err.Error(), "has no column") {
			t.Errorf("sorting by %q gave %v", key, err)
		}
	}
	for search, want := range map[string]int64{
		catalogtest.Hostile: 1, "PERSONAL deploy": 1, "personal": 2, " ": 3,
		"x') OR 1=1 --": 0, "d%y": 0, "d_ploy": 0, ".*": 0, `\N`: 0, "\x00": 0, "$limit": 0, "{page_offset:Int64}": 0,
	} {
		if got := viewOf(t, db, query, catalog.TableView{Search: search}); got.Total != want {
			t.Errorf("a search for %q found %s", search, brief(got))
		}
	}
}
