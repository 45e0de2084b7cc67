package plugin

import (
	"fmt"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// frameOf returns a result as a frame with a field per column, even if it has
// no rows. Titles, units and colours are the dashboard's to set, so that both
// flavours of it match fields by the same names.
func frameOf(query *catalog.Query, result *catalog.Result) *data.Frame {
	frame := data.NewFrame(query.Name)
	for i, column := range query.Columns {
		field := data.NewFieldFromFieldType(fieldType(column.Type), len(result.Rows.Rows))
		field.Name = column.Name
		for r, row := range result.Rows.Rows {
			if row[i] != nil {
				field.SetConcrete(r, row[i])
			}
		}
		frame.Fields = append(frame.Fields, field)
	}
	if result.Truncated {
		frame.AppendNotices(data.Notice{
			Severity: data.NoticeSeverityInfo,
			Text:     fmt.Sprintf("Only the first %d rows are shown. Narrow the filters or the time range to see others.", frame.Rows()),
		})
	}
	return frame
}

func fieldType(t catalog.Type) data.FieldType {
	switch t {
	case catalog.Integer:
		return data.FieldTypeInt64
	case catalog.Float:
		return data.FieldTypeNullableFloat64
	case catalog.Time:
		return data.FieldTypeTime
	default:
		return data.FieldTypeString
	}
}
