package grafana

import (
	"maps"
	"strings"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// dashboardsPath is where Grafana is told to look for a flavour's dashboards.
const dashboardsPath = "/var/lib/grafana/dashboards/"

// provisioning returns a flavour's provisioning files, by path. The SDK has
// types only for the HTTP API, whose shapes differ.
//
// Grafana replaces $NAME from its environment everywhere in these files but in
// a rule's model and annotations.
func provisioning(f flavour) map[string]any {
	settings := object{
		"host": "$SKILLTAIL_CLICKHOUSE_HOST", "port": "$SKILLTAIL_CLICKHOUSE_PORT",
		"username": "$SKILLTAIL_CLICKHOUSE_USER", "secure": false,
	}
	maps.Copy(settings, f.settings)
	var rules []object
	for _, alert := range catalog.Alerts() {
		rules = append(rules, rule(f, alert))
	}
	files := map[string]any{}
	add := func(kind, key string, entry object) {
		files["provisioning/"+kind+"/"+f.prefix+".yaml"] = object{"apiVersion": 1, key: []object{entry}}
	}
	add("datasources", "datasources", object{
		"name": f.title, "type": f.pluginID, "uid": f.sourceID, "access": "proxy",
		"jsonData": settings, "secureJsonData": object{"password": "$SKILLTAIL_CLICKHOUSE_PASSWORD"},
	})
	add("dashboards", "providers", object{
		"name": f.prefix, "type": "file", "folder": f.title, "options": object{"path": dashboardsPath + f.prefix},
	})
	add("alerting", "groups", object{"orgId": 1, "name": f.prefix, "folder": f.title, "interval": "60s", "rules": rules})
	return files
}

// rule sends the query's table straight into a threshold. The query gives a row
// only for what is wrong, and has done its own waiting: so no data is good
// news, and there is no pending period.
func rule(f flavour, alert catalog.Alert) object {
	const conditionRef, expressions = "B", "__expr__"
	threshold := object{
		"refId": conditionRef, "type": "threshold", "expression": queryRef,
		"datasource": object{"type": expressions, "uid": expressions},
		"conditions": []object{{"evaluator": object{"type": "gt", "params": []int{0}}}},
	}
	return object{
		"uid": f.ruleUID(alert), "title": alert.Title, "condition": conditionRef,
		"for": "0s", "noDataState": "OK", "execErrState": "Error",
		"labels": object{"severity": alert.Severity, "service": "skilltail"},
		"annotations": object{
			"summary":     annotation(alert, alert.Summary),
			"description": annotation(alert, alert.Remedy),
			"link":        alertLink(f, alert.Link),
		},
		"data": []object{
			{
				"refId": queryRef, "datasourceUid": f.sourceID, "model": f.addressed(f.alertTarget(alert)),
				"relativeTimeRange": object{"from": int(alert.Lookback.Seconds()), "to": 0},
			},
			{
				"refId": conditionRef, "datasourceUid": expressions, "model": threshold,
				"relativeTimeRange": object{"from": 0, "to": 0},
			},
		},
	}
}

// ruleUID leaves room for a name of 30 characters within Grafana's 40.
func (f flavour) ruleUID(alert catalog.Alert) string {
	return strings.Replace(f.uid(alert.Name), "skilltail-plugin", "st-plugin", 1)
}

// annotation turns each {column} into Grafana's template for it.
func annotation(alert catalog.Alert, text string) string {
	var pairs []string
	for _, column := range alert.Query.Columns {
		value := labelOf(column.Name)
		switch number := "$values." + queryRef + ".Value"; column.Type {
		case catalog.Integer:
			value = number
		case catalog.Float:
			value = `printf "%.1f" ` + number
		}
		pairs = append(pairs, "{"+column.Name+"}", "{{ "+value+" }}")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
