package grafana

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// grafanaAll is how Grafana itself stores the choice of All.
const grafanaAll = "$__all"

// buildDashboard uses the classic model, the only one that Grafana 11 reads.
//
//nolint:staticcheck // the SDK deprecates the classic model
func buildDashboard(f flavour, board catalog.Dashboard) (dashboard.Dashboard, error) {
	tags := []string{"skilltail"}
	if board.Group != "" {
		tags = append(tags, groupTag(f, board.Group))
	}
	builder := dashboard.NewDashboardBuilder(board.Title).
		Uid(f.uid(board.Name)).Description(board.Description).Tags(tags).
		Time("now-30d", "now").Refresh("5m").Timezone("browser").Tooltip(dashboard.DashboardCursorSyncCrosshair)
	for _, name := range board.Variables {
		variable, err := buildVariable(f, name)
		if err != nil {
			return dashboard.Dashboard{}, err
		}
		builder.WithVariable(variable)
	}
	var panels []dashboard.PanelOrRowPanel
	for i, place := range layOut(board.Panels) {
		panel, err := buildPanel(f, board, board.Panels[i])
		if err != nil {
			return dashboard.Dashboard{}, fmt.Errorf("panel %q: %w", board.Panels[i].Title, err)
		}
		panel.Id, panel.GridPos = new(uint32(i+1)), &place
		panels = append(panels, dashboard.PanelOrRowPanel{Panel: &panel})
	}
	built, err := builder.Build()
	built.Panels, built.Links = panels, menu(f)
	return built, err
}

func buildVariable(f flavour, name string) (cog.Builder[dashboard.VariableModel], error) {
	variable, ok := catalog.FindVariable(name)
	if !ok {
		return nil, fmt.Errorf("there is no variable named %q", name)
	}
	if variable.Options == nil {
		return dashboard.NewTextBoxVariableBuilder(name).Label(variable.Title).
			DefaultValue(dashboard.StringOrMap{String: new("")}).Current(option("", "")), nil
	}
	found, err := f.variableQuery(variable)
	var query dashboard.StringOrMap
	switch found := found.(type) {
	case string:
		query.String = &found
	case object:
		query.Map = f.addressed(found)
	}
	// When options reload, Grafana drops a choice that is not among them and shows
	// the whole fleet. So they load once, and don't depend on the time range.
	return dashboard.NewQueryVariableBuilder(name).Label(variable.Title).
		Datasource(f.datasource()).Query(query).Refresh(dashboard.VariableRefreshOnDashboardLoad).
		Multi(variable.Multi).AllowCustomValue(false).
		IncludeAll(true).AllValue(f.allValue).Current(option("All", grafanaAll)), err
}

func option(text, value string) dashboard.VariableOption {
	return dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: &text},
		Value: dashboard.StringOrArrayOfString{String: &value},
	}
}

// layOut flows panels into rows, each as tall as its tallest panel needs.
func layOut(panels []catalog.Panel) []dashboard.GridPos {
	places := make([]dashboard.GridPos, len(panels))
	var x, y, rowHeight uint32
	rowStart := 0
	for i, panel := range panels {
		width := uint32(panel.Width)
		if x+width > catalog.FullWidth {
			x, y, rowHeight, rowStart = 0, y+rowHeight, 0, i
		}
		places[i] = dashboard.GridPos{X: x, Y: y, W: width}
		x += width
		rowHeight = max(rowHeight, height(panel.Kind))
		for j := rowStart; j <= i; j++ {
			places[j].H = rowHeight
		}
	}
	return places
}

func height(kind catalog.Kind) uint32 {
	switch kind {
	case catalog.Stat:
		return 5
	case catalog.Table:
		return 12
	}
	return 8
}
