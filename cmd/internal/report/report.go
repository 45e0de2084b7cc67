// Package report prints the catalogue's queries in a terminal.
package report

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// Report is a choice of queries.
type Report struct {
	queries []*catalog.Query
	// single is set where one query was asked for by name. Its rows are then
	// printed bare, whereas a dashboard's are always labelled.
	single bool
}

// New chooses dashboards and queries by name. With none, it takes them all.
func New(names []string) (*Report, error) {
	if len(names) == 0 {
		return &Report{queries: catalog.Queries(catalog.Dashboards()...)}, nil
	}
	var report Report
	var chosen catalog.Dashboard
	for _, name := range names {
		if dashboard, ok := catalog.FindDashboard(name); ok {
			chosen.Panels = append(chosen.Panels, dashboard.Panels...)
		} else if query, ok := catalog.FindQuery(name); ok {
			chosen.Panels = append(chosen.Panels, catalog.Panel{Query: query})
			report.single = len(names) == 1
		} else {
			return nil, fmt.Errorf("no dashboard or query is named %q; choose from:\n%s", name, Names())
		}
	}
	report.queries = catalog.Queries(chosen)
	return &report, nil
}

// Names lists each dashboard with its queries, for help texts.
func Names() string {
	var list strings.Builder
	for _, dashboard := range catalog.Dashboards() {
		fmt.Fprintf(&list, "  %s: %s\n", dashboard.Name, dashboard.Description)
		for _, query := range catalog.Queries(dashboard) {
			fmt.Fprintf(&list, "      %s\n", query.Name)
		}
	}
	return strings.TrimRight(list.String(), "\n")
}

// Print runs the queries and writes their rows to out, and remarks to warnings.
// Unless the selection has a limit, JSON and CSV hold every row.
func (r *Report) Print(ctx context.Context, db catalog.Database, selection catalog.Selection, format output.Format, out, warnings io.Writer) error {
	if format != output.Table && selection.Limit == 0 {
		selection.Limit = -1
	}
	answer, err := catalog.Run(ctx, db, selection, r.queries...)
	if err != nil {
		return err
	}
	for _, sentence := range catalog.IgnoredFilters(selection, r.queries...) {
		fmt.Fprintln(warnings, sentence)
	}
	if answer.Notice != "" {
		fmt.Fprintln(warnings, answer.Notice)
	} else if answer.Coverage.Sessions == 0 {
		fmt.Fprintln(warnings, "No stored session matches. Check --since, --until and the filters, or wait for the first transcripts to be read.")
	}
	grids := map[string]*output.Grid{}
	for _, query := range r.queries {
		result := answer.Results[query.Name]
		grids[query.Name] = result.Rows
		if result.Truncated {
			fmt.Fprintf(warnings, "%s: showing the first %d rows; raise --limit for more.\n", query.Name, len(result.Rows.Rows))
		}
	}
	switch {
	case format == output.Table:
		return r.printTables(out, answer)
	case r.single:
		return grids[r.queries[0].Name].Write(out, format)
	case format == output.JSON:
		return output.WriteJSON(out, grids)
	}
	return r.merge(grids).Write(out, format)
}

// merge makes one grid of several, since a CSV file has only one header.
func (r *Report) merge(grids map[string]*output.Grid) *output.Grid {
	merged := &output.Grid{Columns: []string{"query"}}
	for _, query := range r.queries {
		for _, column := range query.Columns {
			if !slices.Contains(merged.Columns, column.Name) {
				merged.Columns = append(merged.Columns, column.Name)
			}
		}
	}
	for _, query := range r.queries {
		for _, row := range grids[query.Name].Rows {
			cells := make([]any, len(merged.Columns))
			cells[0] = query.Name
			for i, column := range query.Columns {
				cells[slices.Index(merged.Columns, column.Name)] = row[i]
			}
			merged.Add(cells...)
		}
	}
	return merged
}

func (r *Report) printTables(out io.Writer, answer *catalog.Answer) error {
	var text bytes.Buffer
	fmt.Fprintf(&text, "Sessions: %d  Machines: %d  Dates and times: UTC\n", answer.Coverage.Sessions, answer.Coverage.Machines)
	for _, query := range r.queries {
		fmt.Fprintf(&text, "\n%s (%s)\n", query.Title, query.Name)
		panel, rows := firstPanel(query), answer.Results[query.Name].Rows.Rows
		grid := readable(query, rows)
		switch noData := answer.Results[query.Name].NoData; {
		case noData != "":
			fmt.Fprintln(&text, "  "+noData)
			continue
		case len(rows) == 0:
			fmt.Fprintln(&text, "  "+panel.Empty)
			continue
		case panel.Kind == catalog.TimeSeries && !r.single:
			grid = sparklines(query, rows, answer.Axis)
		}
		_ = grid.WriteIndented(&text, "  ") // a buffer takes everything
		if lacksRate(panel, rows[0]) {
			fmt.Fprintln(&text, "  "+panel.Empty)
		}
	}
	_, err := text.WriteTo(out)
	return err
}

// lacksRate reports whether a stat's figure is undefined, so that the zeros
// beside it would read as good news.
func lacksRate(panel catalog.Panel, row []any) bool {
	if panel.Kind != catalog.Stat {
		return false
	}
	i := slices.IndexFunc(panel.Query.Columns, func(c catalog.Column) bool { return c.Name == panel.Values[0] })
	return row[i] == nil
}

func firstPanel(query *catalog.Query) catalog.Panel {
	for _, dashboard := range catalog.Dashboards() {
		for _, panel := range dashboard.Panels {
			if panel.Query.Name == query.Name {
				return panel
			}
		}
	}
	return catalog.Panel{}
}
