package grafana

import (
	"errors"
	"image"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/plugins"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

var (
	validUID = regexp.MustCompile(`^[\w-]{1,40}$`)
	// reference matches $name and ${name:format}.
	reference = regexp.MustCompile(`\$(\w+)|\$\{([\w.]+)(?::(\w+))?\}`)
)

// newerPaging matches the one key that Grafana knows and its SDK does not yet.
var newerPaging = regexp.MustCompile(`"enablePagination": true,(\s+"footer")`)

func strictFaults(content []byte) error {
	content = newerPaging.ReplaceAll(content, []byte("$1"))
	err := new(dashboard.Dashboard).UnmarshalJSONStrict(content) //nolint:staticcheck // Grafana 11 reads only the classic model
	if faults, ok := errors.AsType[cog.BuildErrors](err); ok && len(faults) == 0 {
		return nil
	}
	return err
}

func TestDashboardsDecodeStrictly(t *testing.T) {
	plugins.RegisterDefaultPlugins()
	for _, f := range flavours() {
		for _, board := range catalog.Dashboards() {
			content := shipped(f.dir, "dashboards", board.Name+".json")
			if err := strictFaults(content); err != nil {
				t.Errorf("%s/%s: %v", f.dir, board.Name, err)
			}
			if strictFaults([]byte(strings.Replace(string(content), `"gridPos"`, `"gridPoss"`, 1))) == nil {
				t.Errorf("%s/%s: a misspelt key went unnoticed", f.dir, board.Name)
			}
		}
	}
}

func TestDashboardLint(t *testing.T) {
	variables := map[string][]string{}
	for _, f := range flavours() {
		for _, declared := range catalog.Dashboards() {
			board := readDashboard(t, f, declared.Name)
			if _, taken := variables[board.UID]; taken || !validUID.MatchString(board.UID) || board.Title == "" {
				t.Errorf("bad uid %q or title %q", board.UID, board.Title)
			}
			variables[board.UID] = []string{}
			for _, variable := range board.Templating.List {
				variables[board.UID] = append(variables[board.UID], variable.Name)
			}
		}
	}
	for _, f := range flavours() {
		for _, declared := range catalog.Dashboards() {
			t.Run(f.dir+"/"+declared.Name, func(t *testing.T) {
				board := readDashboard(t, f, declared.Name)
				for _, found := range reference.FindAllStringSubmatch(string(shipped(f.dir, "dashboards", declared.Name+".json")), -1) {
					if name := found[1] + found[2]; !strings.HasPrefix(name, "__") && !slices.Contains(variables[board.UID], name) {
						t.Errorf("%s is not defined", found[0])
					}
				}
				links := slices.DeleteFunc(board.Links, func(link shippedLink) bool { return link.Type == "dashboards" })
				for i, panel := range board.Panels {
					lintPanel(t, f, panel, board.Panels[:i])
					links = append(links, panel.dataLinks()...)
				}
				for _, link := range links {
					lintLink(t, strings.TrimPrefix(link.URL, "/d/"), variables)
				}
			})
		}
		for _, rule := range readRules(t, f) {
			lintLink(t, strings.TrimPrefix(rule.Annotations["link"], "{{ externalURL }}d/"), variables)
		}
	}
}

func TestTheMenuShowsEachGroupOfItsOwnFlavour(t *testing.T) {
	for _, f := range flavours() {
		want := map[string][]string{}
		for _, declared := range catalog.Dashboards() {
			if declared.Group != "" {
				want[string(declared.Group)] = append(want[string(declared.Group)], f.uid(declared.Name))
			}
		}
		tagged := map[string][]string{}
		for _, other := range flavours() {
			for _, declared := range catalog.Dashboards() {
				board := readDashboard(t, other, declared.Name)
				for _, tag := range board.Tags {
					tagged[tag] = append(tagged[tag], board.UID)
				}
			}
		}
		for _, declared := range catalog.Dashboards() {
			got := map[string][]string{}
			for _, link := range readDashboard(t, f, declared.Name).Links {
				if link.Placement != "" {
					t.Errorf("%s: the link %s is hidden %s", declared.Name, link.Title, link.Placement)
				}
				if link.Type == "dashboards" {
					got[strings.ToLower(link.Title)] = tagged[link.Tags[0]]
				}
			}
			if len(got) == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s/%s: the menu is %v, want %v", f.dir, declared.Name, got, want)
			}
		}
	}
}

// Grafana drops a choice that is missing from reloaded options.
func TestOptionsLoadOnlyWithTheDashboard(t *testing.T) {
	for _, f := range flavours() {
		for _, declared := range catalog.Dashboards() {
			for _, variable := range readDashboard(t, f, declared.Name).Templating.List {
				if variable.Type == "query" && variable.Refresh != int(dashboard.VariableRefreshOnDashboardLoad) {
					t.Errorf("%s/%s: %s has the refresh %d", f.dir, declared.Name, variable.Name, variable.Refresh)
				}
			}
		}
	}
}

func area(p shippedPanel) image.Rectangle {
	return image.Rect(p.GridPos.X, p.GridPos.Y, p.GridPos.X+p.GridPos.W, p.GridPos.Y+p.GridPos.H)
}

func lintPanel(t *testing.T, f flavour, panel shippedPanel, earlier []shippedPanel) {
	if panel.Title == "" || panel.FieldConfig.Defaults.NoValue == "" {
		t.Errorf("panel %d lacks a title, or a text for no data", panel.ID)
	}
	if len(panel.Targets) != 1 || panel.Targets[0].RefID == "" || panel.Datasource.UID != f.sourceID {
		t.Errorf("%s: want one target on %s, got %+v on %s", panel.Title, f.sourceID, panel.Targets, panel.Datasource.UID)
	}
	if area(panel).Empty() || area(panel).Max.X > catalog.FullWidth {
		t.Errorf("%s is off the grid, at %v", panel.Title, area(panel))
	}
	for _, other := range earlier {
		if other.ID == panel.ID || area(other).Overlaps(area(panel)) {
			t.Errorf("%s shares its id or its place with %s", panel.Title, other.Title)
		}
	}
	paged := panel.Options.EnablePagination && panel.Options.Footer.EnablePagination
	if panel.Type == "table" && (!paged || !panel.FieldConfig.Defaults.Custom.Filterable) {
		t.Errorf("%s can't be paged or filtered", panel.Title)
	}
	units := []string{`"percentunit"`, `"locale"`, `"string"`, `"dateTimeAsIso"`}
	styled := map[string]bool{}
	for _, override := range panel.FieldConfig.Overrides {
		if styled[override.Matcher.Options] {
			t.Errorf("%s styles %s twice", panel.Title, override.Matcher.Options)
		}
		styled[override.Matcher.Options] = true
		for _, property := range override.Properties {
			if property.ID == "unit" && !slices.Contains(units, string(property.Value)) {
				t.Errorf("%s: unknown unit %s", panel.Title, property.Value)
			}
		}
	}
}

func lintLink(t *testing.T, address string, variables map[string][]string) {
	uid, query, _ := strings.Cut(address, "?")
	if variables[uid] == nil {
		t.Errorf("%s leads to no dashboard", address)
	}
	for _, set := range regexp.MustCompile(`var-(\w+)=`).FindAllStringSubmatch(query, -1) {
		if !slices.Contains(variables[uid], set[1]) {
			t.Errorf("%s sets a variable that is not there", address)
		}
	}
}

func TestRuleLint(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range flavours() {
		for _, rule := range readRules(t, f) {
			if seen[rule.UID] || !validUID.MatchString(rule.UID) || rule.Title == "" {
				t.Errorf("bad uid %q or title %q", rule.UID, rule.Title)
			}
			seen[rule.UID] = true
			if _, err := time.ParseDuration(rule.For); err != nil || rule.NoDataState != "OK" || rule.ExecErrState != "Error" {
				t.Errorf("%s: bad waiting time or states: %q, %q, %q", rule.UID, rule.For, rule.NoDataState, rule.ExecErrState)
			}
			query, threshold := rule.Data[0], rule.Data[1]
			if query.DatasourceUID != f.sourceID || query.Range.From <= 0 {
				t.Errorf("%s: the query needs its data source and a time range", rule.UID)
			}
			if rule.Condition != threshold.RefID || threshold.RefID == query.RefID || threshold.Model["expression"] != query.RefID {
				t.Errorf("%s: the condition must be a threshold on the query", rule.UID)
			}
			for name, value := range rule.Labels {
				if strings.Contains(value, "$") {
					t.Errorf("%s: Grafana would fill in the label %s from its environment", rule.UID, name)
				}
			}
		}
	}
}
