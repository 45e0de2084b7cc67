package report

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
)

func TestAFilteredReportSaysWhatItKnows(t *testing.T) {
	db := catalogtest.Store(t)
	for _, c := range []struct{ name, variable, value, want, unwanted string }{
		{"silent-shadowing", "skill", "de_ploy", "No such skill here.", "0.0%"},
		{"latest-uses", "session", "s2", "typed", "user"},
		{"use-totals", "outcome", "both", "The outcome filter does not apply to use-totals", "No such"},
		{"verdict-list-rows", "outcome", "both", "both", "does not apply"},
	} {
		report, err := New([]string{c.name})
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		selection := catalog.Selection{Values: map[string][]string{c.variable: {c.value}}}
		if err := report.Print(t.Context(), db, selection, output.Table, &out, &out); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(out.String(), c.want) || strings.Contains(out.String(), c.unwanted) {
			t.Errorf("%s should say %q and not %q:\n%s", c.name, c.want, c.unwanted, &out)
		}
	}
}
