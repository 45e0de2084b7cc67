package grafana

import (
	"github.com/grafana/grafana-foundation-sdk/go/common"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// object is JSON for which the SDK has no type.
type object = map[string]any

// flavour is one data source, and one set of files for it.
type flavour struct {
	source
	dir string
	// prefix starts every uid, so that the flavours can share a Grafana.
	prefix string
	// title names the data source and the folder.
	title              string
	pluginID, sourceID string
	// settings are the data source's, besides where to connect and as whom.
	settings object
	// allValue is what a variable holds when All is chosen.
	allValue string
}

// source writes what only one data source understands.
type source interface {
	panelTarget(board catalog.Dashboard, panel catalog.Panel) (object, error)
	variableQuery(variable catalog.Variable) (any, error)
	alertTarget(alert catalog.Alert) object
	// linkField names the field that holds column in the form that variable takes.
	linkField(variable, column string) string
	// labelValue is an alert template that gives a label in the form that
	// variable takes, fit for a URL.
	labelValue(variable, label string) string
}

const database = "skilltail"

func flavours() []flavour {
	return []flavour{
		{
			source: official{}, dir: "clickhouse", prefix: "skilltail", title: "skilltail",
			pluginID: "grafana-clickhouse-datasource", sourceID: "skilltail-clickhouse",
			settings: object{"protocol": "native", "defaultDatabase": database}, allValue: officialAll,
		},
		{
			source: plugin{}, dir: "plugin", prefix: "skilltail-plugin", title: "skilltail (plugin)",
			pluginID: "skilltail-skilltail-datasource", sourceID: "skilltail",
			settings: object{"database": database}, allValue: grafanaAll,
		},
	}
}

func (f flavour) uid(name string) string { return f.prefix + "-" + name }

func (f flavour) datasource() common.DataSourceRef {
	return common.DataSourceRef{Type: &f.pluginID, Uid: &f.sourceID}
}

// addressed completes a target with what every data source needs.
func (f flavour) addressed(target object) object {
	target["refId"], target["datasource"] = queryRef, f.datasource()
	return target
}

// queryRef is the refId of the one query that each panel and rule has.
const queryRef = "A"

// plugin is skilltail's own data source, which holds the SQL itself.
type plugin struct{}

func (plugin) panelTarget(board catalog.Dashboard, panel catalog.Panel) (object, error) {
	filters := object{}
	for _, name := range board.Variables {
		filters[name] = "$" + name
	}
	target := object{"kind": "panel", "name": panel.Query.Name, "filters": filters}
	if limit := rowLimit(panel); limit != panel.Query.Limit {
		target["limit"] = limit
	}
	if isCountTile(panel) {
		target["orNoRow"] = true
	}
	return target, nil
}

func (plugin) variableQuery(variable catalog.Variable) (any, error) {
	return object{"kind": "variable", "name": variable.Name, "filters": object{}, "allTime": true}, nil
}

func (plugin) alertTarget(alert catalog.Alert) object {
	return object{"kind": "alert", "name": alert.Name, "filters": object{}}
}

func (plugin) linkField(_, column string) string { return column }

func (plugin) labelValue(_, label string) string {
	return "{{ " + labelOf(label) + " | urlquery }}"
}
