package grafana

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

type (
	// drawing is a shipped panel and a frame for it.
	drawing struct {
		Panel  json.RawMessage `json:"panel"`
		Fields []object        `json:"fields"`
	}
	// drawn is what Grafana's own code makes of a drawing.
	drawn struct {
		Fields []drawnField
		// Figures holds a stat's texts.
		Figures []string
	}
	drawnField struct {
		Name, Title string
		Values      []any
		// Texts is how each value is shown, and Linked how a link reads it.
		Texts, Linked []string
	}
)

func draw(t *testing.T, drawings []drawing) (all []drawn) {
	t.Helper()
	testenv.Slow(t, "runs Grafana's JavaScript")
	if err := exec.CommandContext(t.Context(), "node", "-e", `require.resolve("@grafana/data")`).Run(); err != nil {
		const reason = "node or @grafana/data is missing: .ci/run installs the package, and names it in NODE_PATH"
		if os.Getenv("CI") != "" {
			t.Fatal(reason)
		}
		t.Skip(reason)
	}
	node := exec.CommandContext(t.Context(), "node", "testdata/draw.cjs")
	node.Env = append(os.Environ(), "LC_ALL=en_US.UTF-8")
	node.Stdin, node.Stderr = bytes.NewReader(must(json.Marshal(drawings))), t.Output()
	out, err := node.Output()
	if err == nil {
		err = json.Unmarshal(out, &all)
	}
	if err != nil || len(all) != len(drawings) {
		t.Fatalf("%d of %d panels were drawn: %v", len(all), len(drawings), err)
	}
	return all
}

// sample returns a column's field type, three cells, and how they must be shown.
// The last cell is null or empty wherever the column allows that.
func sample(column catalog.Column) (kind string, cells []any, texts []string) {
	switch {
	case column.Type == catalog.Time:
		return "time", []any{0.0, 6e4, 12e4}, []string{"1970-01-01 00:00:00", "1970-01-01 00:01:00", "1970-01-01 00:02:00"}
	case column.Type == catalog.String:
		return "string", []any{"007", "1e3", ""}, []string{"007", "1e3", ""}
	case column.Type == catalog.Integer:
		return "number", []any{1234.0, 0.0, 7.0}, []string{"1,234", "0", "7"}
	case column.Unit == catalog.Ratio:
		return "number", []any{0.4, 0.0, nil}, []string{"40.0%", "0.0%", "–"}
	}
	return "number", []any{1234.0, 0.0, nil}, []string{"1,234", "0", "–"}
}

// frameFor has a field for each column, and for each key that the flavour adds.
func frameFor(f flavour, panel catalog.Panel) (fields []object) {
	columns := slices.Clone(panel.Query.Columns)
	for _, field := range linkFields(f, panel) {
		if field.name != field.column {
			columns = append(columns, catalog.Column{Name: field.name, Type: catalog.String})
		}
	}
	for _, column := range columns {
		kind, cells, _ := sample(column)
		fields = append(fields, object{"name": column.Name, "type": kind, "values": cells})
	}
	return fields
}

func TestGrafanasOwnCodeDrawsThePanelsTruly(t *testing.T) {
	var drawings []drawing
	var checks []func(drawn)
	for _, f := range flavours() {
		for _, board := range catalog.Dashboards() {
			var file struct{ Panels []json.RawMessage }
			if err := json.Unmarshal(shipped(f.dir, "dashboards", board.Name+".json"), &file); err != nil {
				t.Fatal(err)
			}
			for i, panel := range board.Panels {
				name := f.dir + "/" + board.Name + ": " + panel.Title
				drawings = append(drawings, drawing{file.Panels[i], frameFor(f, panel)})
				checks = append(checks, func(got drawn) {
					checkShown(t, name, panel, got)
					checkLinked(t, name, linkFields(f, panel), got)
				})
				if !isCountTile(panel) {
					continue
				}
				noRow := frameFor(f, panel)
				for _, field := range noRow {
					field["values"] = []any{}
				}
				drawings = append(drawings, drawing{file.Panels[i], noRow})
				checks = append(checks, func(got drawn) {
					if !slices.Equal(slices.Compact(got.Figures), []string{"No data"}) {
						t.Errorf("%s: with no row, it reads %q", name, got.Figures)
					}
				})
			}
		}
	}
	for i, got := range draw(t, drawings) {
		checks[i](got)
	}
}

func checkShown(t *testing.T, name string, panel catalog.Panel, got drawn) {
	for i, shown := range shownFields(panel) {
		column := findColumn(panel.Query, shown)
		if i >= len(got.Fields) || got.Fields[i].Name != shown || got.Fields[i].Title != displayName(panel, column) {
			t.Errorf("%s: field %d is not %s under its title: %+v", name, i, shown, got.Fields)
			return
		}
		field := got.Fields[i]
		_, cells, texts := sample(column)
		if !reflect.DeepEqual(field.Values, cells) {
			t.Errorf("%s: %s turns from %v into %v", name, shown, cells, field.Values)
		}
		switch {
		case panel.Kind == catalog.Stat:
			want, figure := texts[2], got.Figures[i]
			if cells[2] == nil || cells[2] == "" {
				// The text for no data may go on to name the filters.
				want, figure = panel.Empty, figure[:min(len(figure), len(panel.Empty))]
			}
			if figure != want {
				t.Errorf("%s: %s reads %q, want %q", name, shown, got.Figures[i], want)
			}
		case panel.Kind == catalog.TimeSeries && i == 0: // the axis has its own format
		case !slices.Equal(field.Texts, texts):
			t.Errorf("%s: %s reads %q, want %q", name, shown, field.Texts, texts)
		}
	}
}

// checkLinked requires that a link gets each name as it is, even an empty one.
func checkLinked(t *testing.T, name string, fields []linkField, got drawn) {
	_, _, want := sample(catalog.Column{Type: catalog.String})
	for _, field := range fields {
		at := slices.IndexFunc(got.Fields, func(f drawnField) bool { return f.Name == field.name })
		if at < 0 {
			t.Errorf("%s: a link reads %s, which is gone", name, field.name)
		} else if !slices.Equal(got.Fields[at].Linked, want) {
			t.Errorf("%s: a link reads %s as %q, want %q", name, field.name, got.Fields[at].Linked, want)
		}
	}
}
