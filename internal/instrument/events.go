package instrument

import (
	"context"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/metric"

	"github.com/skilltail/skilltail/schema"
)

// report counts an update's events, and logs them if that was asked for. Records
// are made from the schema's types, so they hold what an envelope holds and no more.
func (in *instruments) report(ctx context.Context, collector string, update *schema.Update) {
	for field, rows := range reflect.ValueOf(update.Rows).Fields() {
		if rows.Len() == 0 {
			continue
		}
		kind := strings.ToLower(field.Type.Elem().Name())
		in.rows.Add(ctx, int64(rows.Len()), metric.WithAttributes(attribute.String("skilltail.kind", kind)))
		if in.events == nil {
			continue
		}
		for _, row := range rows.Seq2() {
			in.events.Emit(ctx, event(kind, collector, update, row))
		}
	}
}

func event(kind, collector string, update *schema.Update, row reflect.Value) (record log.Record) {
	record.SetEventName("skilltail." + kind)
	record.SetBody(attribute.StringValue(kind))
	record.SetSeverity(log.SeverityInfo)
	record.SetTimestamp(update.StartedAt)
	if at := row.FieldByName("At"); at.IsValid() && !update.Retracted {
		record.SetTimestamp(at.Interface().(time.Time))
	}
	record.AddAttributes(
		attribute.String("skilltail.collector", collector),
		// A revision can exceed OTLP's signed integers.
		attribute.String("skilltail.revision", strconv.FormatUint(update.Revision, 10)),
		attribute.Bool("skilltail.retracted", update.Retracted),
	)
	addFields(&record, reflect.ValueOf(update.Context))
	addFields(&record, row)
	return record
}

func addFields(record *log.Record, row reflect.Value) {
	for field, value := range row.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		key := attribute.Key("skilltail." + name)
		at, isTime := reflect.TypeAssert[time.Time](value)
		names, isList := reflect.TypeAssert[[]string](value)
		switch {
		case field.Anonymous:
			addFields(record, value)
		case isTime:
			record.AddAttributes(key.String(at.UTC().Format(time.RFC3339Nano)))
		case isList && row.Type() != reflect.TypeFor[schema.Session]():
			// A session's lists can name a whole library, and would swell the queue of records.
			record.AddAttributes(key.StringSlice(names))
		case value.Kind() == reflect.String:
			record.AddAttributes(key.String(value.String()))
		case value.Kind() == reflect.Bool:
			record.AddAttributes(key.Bool(value.Bool()))
		case value.CanUint():
			record.AddAttributes(key.Int64(int64(value.Uint())))
		}
	}
}
