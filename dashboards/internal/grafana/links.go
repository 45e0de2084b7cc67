package grafana

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// groupTag marks the dashboards of one group, apart from the other flavour's.
func groupTag(f flavour, group catalog.Group) string { return f.uid(string(group)) }

// menu is a link to the home page, and a drop-down list for each group. It
// avoids the SDK's builder, whose links Grafana hides among the controls.
func menu(f flavour) []dashboard.DashboardLink {
	boards := catalog.Dashboards()
	links := []dashboard.DashboardLink{{
		Title: boards[0].Title, Tooltip: boards[0].Description, Type: dashboard.DashboardLinkTypeLink, Icon: "dashboard",
		Url: new("/d/" + f.uid(boards[0].Name)), Tags: []string{}, KeepTime: true, IncludeVars: true,
	}}
	listed := map[catalog.Group]bool{}
	for _, board := range boards {
		if board.Group == "" || listed[board.Group] {
			continue
		}
		listed[board.Group] = true
		name := string(board.Group)
		links = append(links, dashboard.DashboardLink{
			Title: strings.ToUpper(name[:1]) + name[1:], Type: dashboard.DashboardLinkTypeDashboards,
			Tags: []string{groupTag(f, board.Group)}, AsDropdown: true, KeepTime: true, IncludeVars: true,
		})
	}
	return links
}

// linkField is a field of a frame that a link reads, and the column that it comes from.
type linkField struct{ name, column string }

func linkFields(s source, panel catalog.Panel) []linkField {
	var fields []linkField
	for _, link := range panel.Links {
		for _, variable := range slices.Sorted(maps.Keys(link.Set)) {
			column := link.Set[variable]
			if field := (linkField{s.linkField(variable, column), column}); !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// dataLink keeps the time range, and each filter that both dashboards have and
// the link doesn't set.
func dataLink(f flavour, from catalog.Dashboard, link catalog.Link) dashboard.DashboardLink {
	to, _ := catalog.FindDashboard(cmp.Or(link.Dashboard, from.Name))
	parameters := []string{"${__url_time_range}"}
	for _, variable := range to.Variables {
		if column, ok := link.Set[variable]; ok {
			parameters = append(parameters, fmt.Sprintf("var-%s=${__data.fields.%s:percentencode}", variable, f.linkField(variable, column)))
		} else if value, ok := link.Fixed[variable]; ok {
			// Only typed variables are fixed, and only to plain words.
			parameters = append(parameters, "var-"+variable+"="+value)
		} else if slices.Contains(from.Variables, variable) {
			parameters = append(parameters, "${"+variable+":queryparam}")
		}
	}
	url := "/d/" + f.uid(to.Name) + "?" + strings.Join(parameters, "&")
	return dashboard.DashboardLink{Title: link.Title, Type: dashboard.DashboardLinkTypeLink, Url: &url, Tags: []string{}}
}

// alertLink is a template for the address of the dashboard that explains an alert.
func alertLink(f flavour, link catalog.Link) string {
	var parameters []string
	for _, variable := range slices.Sorted(maps.Keys(link.Set)) {
		parameters = append(parameters, "var-"+variable+"="+f.labelValue(variable, link.Set[variable]))
	}
	return "{{ externalURL }}d/" + f.uid(link.Dashboard) + "?" + strings.Join(parameters, "&")
}

// labelOf uses index, which gives an empty label as "" and not as "[no value]".
func labelOf(name string) string { return `index $labels "` + name + `"` }
