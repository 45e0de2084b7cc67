package catalog

import "slices"

// linked gives every table's names a link to their pages, and the counts in
// countLinks one to their lists. A panel's own link on a cell wins, unless it
// leads to a skill's page: those all follow one rule, so that none loses its copy.
func linked(dashboards []Dashboard) []Dashboard {
	counts := countLinks()
	for _, dashboard := range dashboards {
		for i := range dashboard.Panels {
			panel := &dashboard.Panels[i]
			switch panel.Kind {
			case Table:
				panel.Links = cellLinks(*panel, counts[panel.Query.Name])
			case Stat:
				panel.Links = slices.Concat(panel.Links, statLinks(*panel, counts[panel.Query.Name]))
			case TimeSeries, Bars:
			}
		}
	}
	return dashboards
}

func cellLinks(panel Panel, counts []Link) []Link {
	links := slices.Clone(panel.Links)
	for _, link := range slices.Concat(pageLinks(panel.Query), counts) {
		own := slices.IndexFunc(links, func(l Link) bool { return l.Column == link.Column })
		switch {
		case own < 0:
			links = append(links, link)
		case links[own].Dashboard == "skill" && link.Dashboard == "skill":
			links[own] = link
		}
	}
	return links
}

// statLinks returns the link of the count that a tile shows, or that is its rate's part.
func statLinks(panel Panel, counts []Link) []Link {
	for _, link := range counts {
		if link.Column == panel.Values[0] || panel.Of != nil && link.Column == panel.Of.Part {
			link.Column = ""
			return []Link{link}
		}
	}
	return nil
}

// pageLinks knows a cell by its column's name.
func pageLinks(query *Query) []Link {
	var links []Link
	for _, column := range query.Columns {
		to := func(dashboard, variable string) {
			links = append(links, Link{
				Title: "See this " + dashboard, Column: column.Name, Dashboard: dashboard, Set: map[string]string{variable: column.Name},
			})
		}
		if column.Type != String {
			continue
		}
		switch column.Name {
		case "machine":
			to("machine", "machine")
		case "repo", "home":
			to("repository", "repo")
		case "session", "latest_session":
			to("session", "session")
		case "skill":
			links = append(links, copyLink(query, column.Name, query.firstOf("scope", "intended_scope", "loser_scope"), query.firstOf("home")))
		case "other":
			links = append(links, copyLink(query, column.Name, "", query.firstOf("home")))
		case "rival", "instead":
			links = append(links, copyLink(query, column.Name, query.firstOf(column.Name+"_scope"), ""))
		}
	}
	return links
}

// copyLink leads to a skill's page, for the copy that the row is about as far as
// its columns say. What an earlier link said of another copy is cleared.
func copyLink(query *Query, skill, scope, home string) Link {
	link := Link{
		Title: "See this skill", Column: skill, Dashboard: "skill",
		Set: map[string]string{"skill": skill}, Fixed: map[string]string{"scope": "", "owner": ""},
	}
	if scope != "" {
		link.Set["scope"] = scope
		link.Optional = append(link.Optional, "scope")
	}
	if home != "" {
		link.Set["owner"] = home
		link.Optional = append(link.Optional, "owner")
	}
	if query.firstOf("repo") != "" {
		link.Set["repo"] = "repo"
	}
	return link
}

// firstOf returns the first of some names that is a column of text, or "".
func (q *Query) firstOf(names ...string) string {
	for _, name := range names {
		if slices.ContainsFunc(q.Columns, func(c Column) bool { return c.Name == name && c.Type == String }) {
			return name
		}
	}
	return ""
}
