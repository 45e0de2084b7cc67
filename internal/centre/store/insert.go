package store

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/schema"
)

// Batch is one valid envelope, and the collector that it came from.
type Batch struct {
	Collector string
	Envelope  *schema.Envelope
}

// Insert stores the batches' rows, with one insert per table, and returns nil
// once all are on disk. After an error some may be stored: repeat the call,
// for the views hide duplicates. It stores nothing unless CheckSchema passes.
func (s *Store) Insert(ctx context.Context, batches []Batch) error {
	if err := s.CheckSchema(ctx); err != nil {
		return err
	}
	ctx = forInserts(ctx)
	var group errgroup.Group
	for _, table := range tables() {
		group.Go(func() error { return s.fail("insert into "+table.name, s.insert(ctx, table, batches)) })
	}
	return group.Wait()
}

func forInserts(ctx context.Context) context.Context {
	return clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{
		// Either of these would otherwise acknowledge rows that are only queued.
		"async_insert":                  0,
		"distributed_foreground_insert": 1,
		// A backfill spans any number of days.
		"max_partitions_per_insert_block": 0,
		// The server builds dictionaries several times faster than the driver.
		"low_cardinality_allow_in_native_format": 0,
	}))
}

// blockRows is few enough for the driver to reuse its buffers, and for the rows
// to stay in the processor's cache. The server joins an insert's blocks again.
const blockRows = 1024

func (s *Store) insert(ctx context.Context, t table, batches []Batch) (err error) {
	var insert driver.Batch
	defer func() {
		if insert != nil {
			_ = insert.Close() // does nothing after Send
		}
	}()
	var room cells
	for rows := range t.blocksOf(batches) {
		if insert == nil {
			if insert, err = s.conn.PrepareBatch(ctx, t.statement); err != nil {
				return err
			}
		}
		for i, column := range t.columns {
			if err := insert.Column(i).Append(column.values(rows, &room)); err != nil {
				return fmt.Errorf("column %s: %w", column.name, err)
			}
		}
		if err := insert.Flush(); err != nil {
			return err
		}
	}
	if insert == nil {
		return nil
	}
	return insert.Send()
}

// table says how one kind of schema.Rows is stored.
type table struct {
	name string
	// updates, rows and kind are the indexes of the fields that lead from an
	// envelope to the events, such as Updates, Rows and Uses.
	updates, rows, kind int
	columns             []column
	statement           string
}

type column struct {
	name string
	// values returns a slice with the column's value for each row. It is valid
	// until the cells are used again.
	values func([]row, *cells) any
}

// cells is room for one column's values.
type cells struct {
	texts []string
	times []time.Time
	flags []bool
}

type row struct {
	collector string
	// update and event point to structs of the table's types.
	update, event unsafe.Pointer
}

// tables is derived from the types in package schema: the kind with the JSON
// name K goes to the table raw_K, and each field to the column of its JSON
// name. So a new kind or field needs only its migration.
var tables = sync.OnceValue(func() (all []table) {
	for updates := range reflect.TypeFor[schema.Envelope]().Fields() {
		if updates.Type.Kind() != reflect.Slice {
			continue
		}
		// What an update holds beside its rows is stored with each of them.
		update := updates.Type.Elem()
		rows := rowsField(update)
		shared := append(columnsOf(update, func(r *row) unsafe.Pointer { return r.update }),
			column{"collector", func(rows []row, room *cells) any {
				return gather(&room.texts, rows, func(r *row) string { return r.collector })
			}})
		machine := &shared[slices.IndexFunc(shared, func(c column) bool { return c.name == "machine" })]
		machine.values = withEphemeralNames(machine.values)
		for kind := range rows.Type.Fields() {
			t := table{name: "raw_" + jsonName(kind), updates: updates.Index[0], rows: rows.Index[0], kind: kind.Index[0]}
			t.columns = append(columnsOf(kind.Type.Elem(), func(r *row) unsafe.Pointer { return r.event }), shared...)
			names := make([]string, len(t.columns))
			for i, column := range t.columns {
				names[i] = quoteName(column.name)
			}
			t.statement = "INSERT INTO " + t.name + " (" + strings.Join(names, ", ") + ")"
			all = append(all, t)
		}
	}
	return all
})

// withEphemeralNames gives all who share an ephemeral credential its id for a name,
// so that no list of machines grows with their number.
func withEphemeralNames(machines func([]row, *cells) any) func([]row, *cells) any {
	return func(rows []row, room *cells) any {
		names := machines(rows, room).([]string)
		for i, r := range rows {
			if schema.IsEphemeral(r.collector) {
				names[i] = r.collector
			}
		}
		return names
	}
}

// rowsField returns the field in which a type of update holds its events. The
// types are compiled in, so an update without one is a bug.
func rowsField(update reflect.Type) reflect.StructField {
	for field := range update.Fields() {
		if field.Type == reflect.TypeFor[schema.Rows]() || field.Type == reflect.TypeFor[schema.MachineRows]() {
			return field
		}
	}
	panic(update.String() + " holds neither schema.Rows nor schema.MachineRows")
}

// blocksOf yields the table's rows, blockRows at a time, in one reused slice.
func (t table) blocksOf(batches []Batch) iter.Seq[[]row] {
	return func(yield func([]row) bool) {
		var rows []row
		for _, batch := range batches {
			updates := reflect.ValueOf(batch.Envelope).Elem().Field(t.updates)
			for i := range updates.Len() {
				update := updates.Index(i)
				events := update.Field(t.rows).Field(t.kind)
				for j := range events.Len() {
					rows = append(rows, row{batch.Collector, update.Addr().UnsafePointer(), events.Index(j).Addr().UnsafePointer()})
					if len(rows) == blockRows {
						if !yield(rows) {
							return
						}
						rows = rows[:0]
					}
				}
			}
		}
		if len(rows) > 0 {
			yield(rows)
		}
	}
}

// columnsOf returns a column for each field of the struct that part picks from
// a row. Cells are read at their offsets, since reflection would take an eighth of an ingester's time.
func columnsOf(structType reflect.Type, part func(*row) unsafe.Pointer) (columns []column) {
	for _, field := range reflect.VisibleFields(structType) {
		name := jsonName(field)
		if name == "" || name == "-" || field.Type.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct {
			continue
		}
		offset, fieldType := offsetOf(structType, field.Index), field.Type
		cell := func(r *row) unsafe.Pointer { return unsafe.Add(part(r), offset) }
		columns = append(columns, column{name, func(rows []row, room *cells) any {
			switch {
			case fieldType.Kind() == reflect.String:
				return gather(&room.texts, rows, func(r *row) string { return *(*string)(cell(r)) })
			case fieldType == reflect.TypeFor[time.Time]():
				return gather(&room.times, rows, func(r *row) time.Time { return storable(*(*time.Time)(cell(r))) })
			case fieldType.Kind() == reflect.Bool:
				return gather(&room.flags, rows, func(r *row) bool { return *(*bool)(cell(r)) })
			}
			values := reflect.MakeSlice(reflect.SliceOf(fieldType), len(rows), len(rows))
			for i := range rows {
				values.Index(i).Set(reflect.NewAt(fieldType, cell(&rows[i])).Elem())
			}
			return values.Interface()
		}})
	}
	return columns
}

// offsetOf follows embedded structs. It panics on an embedded pointer, of which package schema has none.
func offsetOf(structType reflect.Type, index []int) (offset uintptr) {
	for _, i := range index {
		field := structType.Field(i)
		offset += field.Offset
		structType = field.Type
	}
	return offset
}

// storable replaces a time that ClickHouse can't hold. Only a retracted row,
// whose other fields nobody validates or reads, can have one.
func storable(t time.Time) time.Time {
	if year := t.UTC().Year(); year < 1970 || year > 2200 {
		return time.Unix(0, 0)
	}
	return t
}

func gather[T any](room *[]T, rows []row, cell func(*row) T) []T {
	values := (*room)[:0]
	for i := range rows {
		values = append(values, cell(&rows[i]))
	}
	*room = values
	return values
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
