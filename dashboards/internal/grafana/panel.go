package grafana

import (
	"fmt"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/barchart"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// tableRows is how many rows a table fetches, since Grafana sorts, filters and
// pages only those that the browser holds.
const tableRows = 1000

// rowLimit returns how many rows a panel fetches, or 0 for all.
func rowLimit(p catalog.Panel) int {
	if p.Kind == catalog.Table && p.Query.Limit > 0 {
		return max(p.Query.Limit, tableRows)
	}
	return p.Query.Limit
}

// isCountTile holds for a stat that would show 0 where there is no data. A rate is null there.
func isCountTile(p catalog.Panel) bool {
	return p.Kind == catalog.Stat && findColumn(p.Query, p.Values[0]).Type == catalog.Integer
}

func buildPanel(f flavour, board catalog.Dashboard, p catalog.Panel) (dashboard.Panel, error) {
	panel, err := visualisation(p)
	if err != nil {
		return panel, err
	}
	target, err := f.panelTarget(board, p)
	if err != nil {
		return panel, err
	}
	description := p.Description
	if limit := rowLimit(p); limit > 0 {
		description = strings.TrimSpace(fmt.Sprintf("%s Shows at most %d rows.", description, limit))
	}
	panel.Title, panel.Description, panel.Datasource = &p.Title, &description, new(f.datasource())
	panel.Targets = []variants.Dataquery{variants.UnknownDataquery(f.addressed(target))}
	if panel.FieldConfig == nil {
		panel.FieldConfig = dashboard.NewFieldConfigSource()
	}
	panel.FieldConfig.Defaults.NoValue = new(p.EmptyOrNoData())
	if isCountTile(p) {
		panel.FieldConfig.Defaults.NoValue = new(noData)
	}

	cellLinks := map[string][]dashboard.DashboardLink{}
	for _, link := range p.Links {
		if built := dataLink(f, board, link); p.Kind == catalog.Table {
			cellLinks[link.Column] = append(cellLinks[link.Column], built)
		} else {
			panel.FieldConfig.Defaults.Links = append(panel.FieldConfig.Defaults.Links, built)
		}
	}
	fields := shownFields(p)
	for _, name := range fields {
		properties := columnProperties(p, findColumn(p.Query, name))
		if links := cellLinks[name]; links != nil {
			properties = append(properties, property{Id: "links", Value: links})
		}
		override(&panel, name, properties)
	}
	for _, field := range linkFields(f, p) {
		if !slices.Contains(fields, field.name) {
			fields = append(fields, field.name)
			override(&panel, field.name, hiddenProperties(p.Kind))
		}
	}
	if p.Kind != catalog.Table {
		panel.Transformations = keepInOrder(fields)
	}
	return panel, nil
}

// visualisation returns a panel with only its type and looks set. The SDK's
// defaults hide the legend and leave some choices empty, so each is spelt out.
func visualisation(p catalog.Panel) (dashboard.Panel, error) {
	legend := common.NewVizLegendOptionsBuilder().ShowLegend(true).
		DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
	tooltip := common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderNone)
	// Rates don't add up, so they are never stacked.
	rates := len(p.Values) > 0 && findColumn(p.Query, p.Values[0]).Unit == catalog.Ratio
	stacking := common.StackingModeNormal
	if rates {
		stacking = common.StackingModeNone
	}
	switch p.Kind {
	case catalog.Stat:
		return stat.NewPanelBuilder().Orientation(common.VizOrientationHorizontal).
			GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeValue).
			TextMode(common.BigValueTextModeValueAndName).
			ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"last"}).Fields("/.*/")).Build()
	case catalog.TimeSeries:
		builder := timeseries.NewPanelBuilder().Legend(legend).Tooltip(tooltip).Min(0).Interval("1m").
			Stacking(common.NewStackingConfigBuilder().Mode(stacking).Group("A"))
		if rates {
			// A rate needs wider buckets than a count to hold enough sessions.
			return builder.MaxDataPoints(30).DrawStyle(common.GraphDrawStyleLine).LineWidth(2).ShowPoints(common.VisibilityModeAlways).Build()
		}
		return builder.MaxDataPoints(100).DrawStyle(common.GraphDrawStyleBars).FillOpacity(80).ShowPoints(common.VisibilityModeNever).Build()
	case catalog.Bars:
		return barchart.NewPanelBuilder().Legend(legend).Tooltip(tooltip).Min(0).Stacking(stacking).
			Orientation(common.VizOrientationHorizontal).XTickLabelMaxLength(30).BarWidth(0.7).Build()
	case catalog.Table:
		return pagedTable()
	}
	return dashboard.Panel{}, fmt.Errorf("no Grafana panel draws the kind %q: add one to visualisation", p.Kind)
}

// pagedTable has a filter on each column. Its header sorts by itself.
func pagedTable() (dashboard.Panel, error) {
	panel, err := table.NewPanelBuilder().ShowHeader(true).CellHeight(common.TableCellHeightSm).Filterable(true).
		Footer(common.NewTableFooterOptionsBuilder().Show(false).Reducer([]string{}).EnablePagination(true)).Build()
	if options, ok := panel.Options.(*table.Options); ok {
		// Later releases of Grafana have moved the switch out of the footer.
		panel.Options = struct {
			*table.Options
			EnablePagination bool `json:"enablePagination"`
		}{options, true}
	}
	return panel, err
}

// shownFields names the columns that a panel draws, in order.
func shownFields(p catalog.Panel) []string {
	var names []string
	switch p.Kind {
	case catalog.Table:
		for _, column := range p.Query.Columns {
			names = append(names, column.Name)
		}
	case catalog.Stat:
		names = slices.Clone(p.Values)
		if p.Of != nil {
			for _, name := range []string{p.Of.Part, p.Of.Whole} {
				if name != "" && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	default:
		names = append([]string{p.Query.Columns[0].Name}, p.Values...)
	}
	return names
}

func keepInOrder(fields []string) []dashboard.DataTransformerConfig {
	order := object{}
	for i, name := range fields {
		order[name] = i
	}
	return []dashboard.DataTransformerConfig{
		{Id: "filterFieldsByName", Options: object{"include": object{"names": fields}}},
		{Id: "organize", Options: object{"indexByName": order}},
	}
}
