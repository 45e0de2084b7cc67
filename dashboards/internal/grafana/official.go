package grafana

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// official is Grafana's ClickHouse data source, which pastes variables into SQL.
//
// None of Grafana's quoting formats escapes a backslash, so every variable is
// pasted percent-encoded, which leaves nothing that could end a string or start
// a macro. That format joins several values with commas, which a name may hold
// too. So the value of a listed variable is a key: x, then the name in hex. The
// x keeps an empty name apart from no choice.
type official struct{}

const officialAll = "all"

func keyOf(column string) string { return `concat('x', hex("` + column + `"))` }

// keyed reports whether a variable's values are keys. A typed one holds plain text.
func keyed(name string) bool {
	variable, _ := catalog.FindVariable(name)
	return variable.Options != nil
}

func sqlTarget(sql string) object {
	const tableFormat = 1
	// The editor would migrate a target that names no version of 4 or later.
	return object{"editorType": "sql", "rawSql": sql, "format": tableFormat, "queryType": "table", "pluginVersion": "4.20.0"}
}

func (o official) panelTarget(board catalog.Dashboard, panel catalog.Panel) (object, error) {
	query := *panel.Query
	if isCountTile(panel) {
		query = *query.OrNoRow()
	}
	query.Limit = rowLimit(panel)
	sql, err := query.Render(macros{variables: board.Variables})
	var keys []string
	for _, field := range linkFields(o, panel) {
		if field.name != field.column {
			keys = append(keys, keyOf(field.column)+" AS "+field.name)
		}
	}
	if len(keys) > 0 {
		sql = "SELECT *, " + strings.Join(keys, ", ") + " FROM (\n" + sql + "\n)"
	}
	return sqlTarget(sql), err
}

func (official) variableQuery(variable catalog.Variable) (any, error) {
	sql, err := variable.Options.Render(timeless{})
	return "SELECT " + keyOf("value") + " AS key, if(value = '', '(none)', value) AS text FROM (\n" + sql + "\n)", err
}

func (official) alertTarget(alert catalog.Alert) object {
	return sqlTarget(alert.Render("$__toTime"))
}

func (official) linkField(variable, column string) string {
	if keyed(variable) {
		return column + "_key"
	}
	return column
}

func (official) labelValue(variable, label string) string {
	if keyed(variable) {
		return "x{{ " + labelOf(label) + ` | printf "%X" }}`
	}
	return plugin{}.labelValue(variable, label)
}

// timeless is macros with no time range.
type timeless struct{ macros }

func (timeless) Time(string) string { return "true" }

// macros is the catalogue's dialect for the official data source.
type macros struct {
	// variables are those that the dashboard defines.
	variables []string
}

func (macros) Time(column string) string {
	return fmt.Sprintf("(%s >= $__fromTime_ms AND %[1]s < $__toTime_ms)", column)
}

func (macros) Bucket(column string) string {
	return "toDateTime(intDiv(toUnixTimestamp(" + column + "), $__interval_s) * $__interval_s, 'UTC')"
}

func (m macros) Fill() string {
	return "WITH FILL FROM " + m.Bucket("$__fromTime") + " TO toDateTime(toUnixTimestamp($__toTime), 'UTC') STEP $__interval_s"
}

func (m macros) Match(variable catalog.Variable, column string) string {
	if !slices.Contains(m.variables, variable.Name) {
		return ""
	}
	chosen := "'${" + variable.Name + ":percentencode}'"
	if !keyed(variable.Name) {
		return fmt.Sprintf("\n  (%s = '' OR %s = decodeURLComponent(%[1]s))", chosen, column)
	}
	// %7B%7D is {}, an empty list.
	return fmt.Sprintf("\n  (%s IN ('%s', '', '%%7B%%7D') OR %s IN arrayMap(k -> unhex(substring(k, 2)), extractAll(decodeURLComponent(%[1]s), 'x[0-9A-F]*')))",
		chosen, officialAll, column)
}

func (macros) Limit(rows int) string { return fmt.Sprint("LIMIT ", rows) }
