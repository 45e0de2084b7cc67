package catalog

import (
	"reflect"
	"slices"
	"testing"
)

// A name must mean one thing, since `report` takes dashboards and queries alike.
func TestNamesAreUnique(t *testing.T) {
	named := map[string]any{}
	claim := func(name string, thing any) {
		if earlier, ok := named[name]; ok && !reflect.DeepEqual(earlier, thing) {
			t.Errorf("two things are named %s", name)
		}
		named[name] = thing
	}
	for _, dashboard := range Dashboards() {
		claim(dashboard.Name, dashboard)
		for _, panel := range dashboard.Panels {
			claim(panel.Query.Name, panel.Query)
		}
	}
}

func TestPanelsReferToWhatExists(t *testing.T) {
	for _, dashboard := range Dashboards() {
		for _, name := range dashboard.Variables {
			if _, ok := FindVariable(name); !ok {
				t.Errorf("%s offers the unknown variable %s", dashboard.Name, name)
			}
		}
		filled := 0
		for _, panel := range dashboard.Panels {
			if filled = filled%FullWidth + panel.Width; panel.Width < 1 || filled > FullWidth {
				t.Errorf("%s: %s doesn't fit its row", dashboard.Name, panel.Title)
			}
			t.Run(dashboard.Name+"/"+panel.Title, func(t *testing.T) { checkPanel(t, dashboard, panel) })
		}
	}
}

func checkPanel(t *testing.T, dashboard Dashboard, panel Panel) {
	if panel.Title == "" || panel.Description == "" || panel.Empty == "" {
		t.Error("it needs a title, a description and an empty text")
	}
	if (panel.Kind == Table) != (len(panel.Values) == 0) {
		t.Errorf("a %s can't have the values %q", panel.Kind, panel.Values)
	}
	columns := slices.Clone(panel.Values)
	if panel.Of != nil {
		columns = append(columns, panel.Of.Part, panel.Of.Whole)
	}
	for _, column := range panel.Query.Columns {
		columns = append(columns, column.Under)
	}
	for _, link := range panel.Links {
		target, ok := dashboard, true
		if link.Dashboard != "" {
			target, ok = FindDashboard(link.Dashboard)
		}
		if !ok {
			t.Errorf("it links to the unknown dashboard %s", link.Dashboard)
		}
		if link.Panel != "" && !slices.ContainsFunc(Queries(target), func(q *Query) bool { return q.Name == link.Panel }) {
			t.Errorf("a link lands on %s, which its dashboard lacks", link.Panel)
		}
		columns = append(columns, link.Column)
		for name := range link.Fixed {
			if variable, _ := FindVariable(name); !variable.ByLink || !slices.Contains(target.Variables, name) {
				t.Errorf("a link fixes %s, which its dashboard lacks, or which is not for links", name)
			}
		}
		for variable, column := range link.Set {
			columns = append(columns, column)
			if !slices.Contains(target.Variables, variable) {
				t.Errorf("a link sets %s, which its dashboard lacks", variable)
			}
		}
	}
	for _, name := range columns {
		if name != "" && !slices.ContainsFunc(panel.Query.Columns, func(c Column) bool { return c.Name == name }) {
			t.Errorf("its query has no column %s", name)
		}
	}
}

func TestUnknownPlaceholderIsAnError(t *testing.T) {
	for _, sql := range []string{"SELECT $times(at)", "SELECT $filters"} {
		if _, err := (&Query{SQL: sql}).Render(&binder{}); err == nil {
			t.Errorf("%s was accepted", sql)
		}
	}
}

func TestCountLinksNameQueriesThatExist(t *testing.T) {
	for name := range countLinks() {
		if _, ok := FindQuery(name); !ok {
			t.Errorf("there is no query named %s", name)
		}
	}
}

func TestIgnoredFiltersAreNamed(t *testing.T) {
	selection := Selection{Values: map[string][]string{"outcome": {"both"}, "skill": {"deploy"}, "machine": {"m1"}}}
	got := IgnoredFilters(selection, substitutionTotals(), guardTotals(), coverageTotals())
	want := []string{"The outcome filter does not apply to guard-totals, coverage-totals, and was ignored there."}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
