package store

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// The server reads a parameter as it would a field of a tab-separated file.
var (
	textEscaper = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", `\0`)
	})
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\s*(\w+)\s*:\s*(?:Nullable\()?(\w+)`) })
)

func bindParameters(sql string, params map[string]any) (clickhouse.Parameters, error) {
	bound := make(clickhouse.Parameters, len(params))
	for name, param := range params {
		value := reflect.ValueOf(param)
		switch t, isTime := param.(time.Time); {
		case isTime:
			bound[name] = timeParameter(sql, name, t)
		case value.Kind() == reflect.String:
			bound[name] = textEscaper().Replace(value.String())
		case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.String:
			items := make([]string, value.Len())
			for i := range items {
				items[i] = "'" + textEscaper().Replace(value.Index(i).String()) + "'"
			}
			bound[name] = "[" + strings.Join(items, ",") + "]"
		case value.Kind() == reflect.Bool && value.Bool():
			bound[name] = "1"
		case value.Kind() == reflect.Bool:
			bound[name] = "0"
		case value.CanInt(), value.CanUint():
			bound[name] = fmt.Sprintf("%d", param)
		case value.CanFloat():
			bound[name] = fmt.Sprint(value.Float())
		default:
			return nil, fmt.Errorf("parameter %s is a %T; pass a string, []string, time.Time, number or bool", name, param)
		}
	}
	return bound, nil
}

// timeParameter writes t in the form that its placeholder's type accepts. An
// instant is sent as Unix time, which no time zone can shift. Times before
// 1970, the zero time among them, become 1970.
func timeParameter(sql, name string, t time.Time) string {
	if t.Unix() < 0 {
		t = time.Unix(0, 0)
	}
	// Fewer digits would be read as a year.
	seconds := fmt.Sprintf("%010d", t.Unix())
	for _, match := range placeholder().FindAllStringSubmatch(sql, -1) {
		switch {
		case match[1] != name || match[2] == "DateTime64":
		case match[2] == "Date" || match[2] == "Date32":
			return t.UTC().Format(time.DateOnly)
		default:
			return seconds
		}
	}
	return fmt.Sprintf("%s.%09d", seconds, t.Nanosecond())
}
