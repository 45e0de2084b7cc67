package grafana

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

type property = dashboard.DynamicConfigValue

// undefined stands for a null. A time series draws a null as whatever number
// JavaScript reads in this text, and it reads an empty one as 0.
const undefined = "–"

// noData is what a count's tile shows when its query gives no row.
const noData = "No data"

func findColumn(query *catalog.Query, name string) catalog.Column {
	for _, column := range query.Columns {
		if column.Name == name {
			return column
		}
	}
	return catalog.Column{Name: name}
}

func override(panel *dashboard.Panel, field string, properties []property) {
	panel.FieldConfig.Overrides = append(panel.FieldConfig.Overrides, dashboard.DashboardFieldConfigSourceOverrides{
		Matcher: dashboard.MatcherConfig{Id: "byName", Options: field}, Properties: properties,
	})
}

func columnProperties(p catalog.Panel, column catalog.Column) []property {
	properties := []property{{Id: "displayName", Value: displayName(p, column)}}
	add := func(id string, value any) { properties = append(properties, property{Id: id, Value: value}) }
	switch {
	case column.Unit == catalog.Ratio:
		add("unit", "percentunit")
		add("decimals", 1)
	case column.Type == catalog.String:
		// Or Grafana would show the name 007 as the number 7.
		add("unit", "string")
	case column.Type != catalog.Time:
		add("unit", "locale")
	case p.Kind != catalog.TimeSeries:
		add("unit", "dateTimeAsIso")
	}
	// The panel's text for no data would otherwise fill every empty cell.
	if p.Kind != catalog.Stat && column.Type == catalog.String {
		add("noValue", "")
	} else if p.Kind != catalog.Stat {
		add("noValue", undefined)
	}
	if len(column.Words) > 0 {
		words := object{}
		for value, word := range column.Words {
			words[value] = object{"text": word}
		}
		add("mappings", []object{{"type": "value", "options": words}})
	}
	if color := colorOf(p, column); color != "" {
		add("color", dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &color})
		if p.Kind == catalog.Table {
			add("custom.cellOptions", object{"type": "color-text"})
		}
	}
	if p.Kind == catalog.Table && (column.Unit == catalog.Path || column.Unit == catalog.Command) {
		add("custom.minWidth", 240)
		add("custom.inspect", true)
	}
	return properties
}

func displayName(p catalog.Panel, column catalog.Column) string {
	switch {
	case p.Of != nil && column.Name == p.Of.Whole && column.Name != p.Values[0]:
		return "Of all " + p.Of.Noun
	case column.Under != "":
		return findColumn(p.Query, column.Under).Title + ": " + strings.ToLower(column.Title)
	}
	return column.Title
}

// colorOf gives a stat's plain figures the text's colour, since Grafana would
// make them green, or red from 80 up.
func colorOf(p catalog.Panel, column catalog.Column) string {
	if p.Kind == catalog.Stat && (column.Color == "" || column.Name != p.Values[0]) {
		return "text"
	}
	return string(column.Color)
}

// hiddenProperties hides a field that is there only for links to read.
func hiddenProperties(kind catalog.Kind) []property {
	// A link reads the text that would be shown, so an empty name must stay empty.
	text := []property{{Id: "unit", Value: "string"}, {Id: "noValue", Value: ""}}
	if kind == catalog.Table {
		// Grafana 12 renamed the first to the second.
		return append(text, property{Id: "custom.hidden", Value: true}, property{Id: "custom.hideFrom.viz", Value: true})
	}
	return append(text, property{Id: "custom.hideFrom", Value: object{"viz": true, "legend": true, "tooltip": true}})
}
