package pipetest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

// Collected says what one collector looked at.
type Collected struct {
	Host                agent.Host
	DataDir, PolicyFile string
	HookLogs            []string
	Agents              []agents.Own
}

// Identity is what a data folder's identity.json says of its local collector.
type Identity struct {
	ID  string `json:"id"`
	Key []byte `json:"key"`
}

// ReadIdentity fails until a collector has been opened on the data folder.
func ReadIdentity(dataDir string) (identity Identity, err error) {
	data, err := os.ReadFile(filepath.Join(dataDir, "identity.json"))
	if err != nil {
		return Identity{}, err
	}
	err = json.Unmarshal(data, &identity)
	return identity, err
}

// Scanned returns the rows that a scan of the collector's files gives, reduced,
// each as its view's name and its JSON.
func Scanned(ctx context.Context, c Collected) ([]string, error) {
	identity, err := ReadIdentity(c.DataDir)
	if err != nil {
		return nil, err
	}
	all, err := agents.With(c.Host, c.Agents)
	if err != nil {
		return nil, err
	}
	machine, err := transcript.NewMachine(c.Host, all, c.PolicyFile, func(fault.Fault) {})
	if err != nil {
		return nil, err
	}
	machine.HookLogs, machine.DataDir = c.HookLogs, c.DataDir
	machine.Policies.DataDir = c.DataDir
	result, err := scan.Run(ctx, machine, scan.Options{})
	if err != nil {
		return nil, err
	}
	reducer := privacy.Reducer{Key: identity.Key}
	var lines []string
	for _, report := range result.Sessions {
		update := reducer.Reduce(report)
		for kind, rows := range reflect.ValueOf(update.Rows).Fields() {
			for _, row := range rows.Seq2() {
				fields := fieldsOf(row.Interface())
				maps.Copy(fields, fieldsOf(update.Context))
				lines = append(lines, line(viewOf(kind), fields))
			}
		}
	}
	slices.Sort(lines)
	return lines, nil
}

// Stored returns one collector's rows in the views, in the form of Scanned.
func Stored(ctx context.Context, db *store.Store, collector string) (lines []string, err error) {
	for kind := range reflect.TypeFor[schema.Rows]().Fields() {
		wanted := fieldsOf(reflect.Zero(kind.Type.Elem()).Interface())
		maps.Copy(wanted, fieldsOf(schema.Context{}))
		columns := slices.Collect(maps.Keys(wanted))
		grid, err := db.Query(ctx, "SELECT `"+strings.Join(columns, "`, `")+"` FROM "+viewOf(kind)+" WHERE collector = {c:String}", map[string]any{"c": collector})
		if err != nil {
			return nil, err
		}
		for _, row := range grid.Rows {
			fields := map[string]any{}
			for i, cell := range row {
				if t, ok := cell.(time.Time); ok {
					cell = t.UTC()
				}
				fields[columns[i]] = cell
			}
			lines = append(lines, line(viewOf(kind), fieldsOf(fields)))
		}
	}
	slices.Sort(lines)
	return lines, nil
}

// Difference describes how the views differ from a scan of the collector's
// files, and is empty where they agree on every field.
func Difference(ctx context.Context, db *store.Store, c Collected) string {
	want, err := Scanned(ctx, c)
	if err != nil {
		return err.Error()
	}
	identity, err := ReadIdentity(c.DataDir)
	if err != nil {
		return err.Error()
	}
	got, err := Stored(ctx, db, identity.ID)
	if err != nil {
		return err.Error()
	}
	if slices.Equal(want, got) {
		return ""
	}
	return fmt.Sprintf("scan has %d rows and the views %d\nonly in scan:\n%s\nonly in the views:\n%s", len(want), len(got), without(want, got), without(got, want))
}

func without(lines, others []string) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
	return strings.Join(lines[:min(len(lines), 5)], "\n")
}

func viewOf(kind reflect.StructField) string {
	name, _, _ := strings.Cut(kind.Tag.Get("json"), ",")
	return name
}

func fieldsOf(value any) (fields map[string]any) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

// line leaves out what depends on who looked and when, not on the files.
func line(view string, fields map[string]any) string {
	delete(fields, "machine")
	delete(fields, "team")
	delete(fields, "evidence")
	encoded, _ := json.Marshal(fields)
	return view + " " + string(encoded)
}
