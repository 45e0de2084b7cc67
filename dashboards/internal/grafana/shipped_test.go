package grafana

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const shippedRoot = "../../grafana"

// The tests read the committed files through these types, and not the generator's values.
type (
	shippedDashboard struct {
		UID, Title string
		Tags       []string
		Links      []shippedLink
		Panels     []shippedPanel
		Templating struct{ List []shippedVariable }
	}
	shippedVariable struct {
		Name, Type, AllValue string
		Query                any
		Refresh              int
	}
	shippedLink struct {
		Title, URL, Type, Placement string
		Tags                        []string
	}
	shippedPanel struct {
		ID          int
		Title, Type string
		GridPos     struct{ X, Y, W, H int }
		Datasource  struct{ Type, UID string }
		Targets     []struct{ RefID, RawSQL string }
		Options     struct {
			EnablePagination bool
			Footer           struct{ EnablePagination bool }
		}
		FieldConfig struct {
			Defaults struct {
				Custom  struct{ Filterable bool }
				NoValue string
				Links   []shippedLink
			}
			Overrides []struct {
				Matcher    struct{ Options string }
				Properties []struct {
					ID    string
					Value json.RawMessage
				}
			}
		}
	}
	shippedRule struct {
		UID, Title, Condition, For string
		NoDataState                string `yaml:"noDataState"`
		ExecErrState               string `yaml:"execErrState"`
		Labels, Annotations        map[string]string
		Data                       []struct {
			RefID         string                 `yaml:"refId"`
			DatasourceUID string                 `yaml:"datasourceUid"`
			Range         struct{ From, To int } `yaml:"relativeTimeRange"`
			Model         map[string]any
		}
	}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shipped(name ...string) []byte {
	return must(os.ReadFile(path.Join(shippedRoot, path.Join(name...))))
}

func readDashboard(t *testing.T, f flavour, name string) (board shippedDashboard) {
	t.Helper()
	if err := json.Unmarshal(shipped(f.dir, "dashboards", name+".json"), &board); err != nil {
		t.Fatal(err)
	}
	return board
}

func readRules(t *testing.T, f flavour) []shippedRule {
	t.Helper()
	var file struct {
		APIVersion int `yaml:"apiVersion"`
		Groups     []struct {
			OrgID                  int `yaml:"orgId"`
			Name, Folder, Interval string
			Rules                  []shippedRule
		}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(shipped(f.dir, "provisioning/alerting", f.prefix+".yaml")))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil || file.APIVersion != 1 || len(file.Groups) != 1 {
		t.Fatalf("want version 1 and one group, got %+v, %v", file, err)
	}
	return file.Groups[0].Rules
}

// dataLinks returns the links of the whole panel and of each of its fields.
func (p shippedPanel) dataLinks() []shippedLink {
	links := p.FieldConfig.Defaults.Links
	for _, override := range p.FieldConfig.Overrides {
		for _, property := range override.Properties {
			var more []shippedLink
			if property.ID == "links" && json.Unmarshal(property.Value, &more) == nil {
				links = append(links, more...)
			}
		}
	}
	return links
}

func TestShippedFilesAreCurrent(t *testing.T) {
	fresh := t.TempDir()
	if err := Write(fresh); err != nil {
		t.Fatal(err)
	}
	for _, root := range []string{fresh, shippedRoot} {
		for _, f := range flavours() {
			err := fs.WalkDir(os.DirFS(root), f.dir, func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				want, _ := os.ReadFile(path.Join(fresh, name))
				got, _ := os.ReadFile(path.Join(shippedRoot, name))
				if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
					t.Errorf("%s is out of date: run `make dashboards`", name)
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}
