package catalog

const usesByRoute = `countIf(via = 'tool') AS tool, countIf(via = 'user') AS typed, countIf(via = 'read') AS read,
  countIf(via = 'shell') AS shell, countIf(via = 'preload') AS preload`

// route is the word that dashboards use for a row's via.
const route = "if(via = 'user', 'typed', via)"

// viaColumn shows a stored via as its route.
func viaColumn() Column {
	column := text("via", "Route").as(Tag)
	column.Words = map[string]string{"user": "typed"}
	return column
}

const noUses = "No skill was used here. A use appears moments after an agent loads, reads or runs one."

func routeColumns() []Column {
	return []Column{
		count("tool", "Skill tool").in(Blue), count("typed", "Typed").in(Green), count("read", "Read").in(Purple),
		count("shell", "Shell").in(Orange), count("preload", "Preload").in(Gray),
	}
}

func whatRan() Dashboard {
	return Dashboard{
		Name: "what-ran", Title: "What ran",
		Description: "Which copy of which skill reached the model, and by which route.",
		Variables:   commonVariables("session"),
		Panels: []Panel{
			usesHeadline(),
			substitutionHeadline().opening("substitution", "See the rivals"),
			neitherHeadline().opening("neither-used", "See the contests"),
			shadowingHeadline().opening("silent-shadowing", "See the copies"),
			usesOverTimePanel(14),
			latestUsesPanel(),
			usedCopiesPanel(),
		},
	}
}

func usesHeadline() Panel {
	return Panel{
		Kind: Stat, Title: "Skill uses", Description: "A skill's content reached the model, or its script ran.", Width: 6,
		Query: useTotals(), Values: []string{"uses"}, Empty: noUses,
	}
}

func usesOverTimePanel(width int) Panel {
	return Panel{
		Kind: TimeSeries, Title: "Uses over time", Description: "By route, at their session's start.", Width: width,
		Query: usesOverTime(), Values: []string{"tool", "typed", "read", "shell", "preload"}, Empty: noUses,
	}
}

func latestUsesPanel() Panel {
	return Panel{
		Kind: Table, Title: "Latest uses", Description: "Newest first.", Width: 10,
		Query: latestUses(), Empty: noUses, Links: []Link{drill("skill", "skill", "See this skill", "skill")},
	}
}

func usedCopiesPanel() Panel {
	return Panel{
		Kind: Table, Title: "Copies that ran", Description: "One row for each location and version of a skill.", Width: FullWidth,
		Query: usedCopies(), Empty: noUses, Links: []Link{drill("skill", "skill", "See this skill", "skill")},
	}
}

func useTotals() *Query {
	return &Query{
		Name: "use-totals", Title: "What ran",
		SQL: `SELECT count() AS uses, uniqExact(cityHash64(skill)) AS skills
FROM uses WHERE $time(started_at) AND $filters(uses)`,
		Columns: []Column{count("uses", "Uses"), count("skills", "Skills")},
	}
}

func usesOverTime() *Query {
	return &Query{
		Name: "uses-over-time", Title: "Uses over time",
		SQL: `SELECT $bucket(started_at) AS time, ` + usesByRoute + `
FROM uses WHERE $time(started_at) AND $filters(uses)
GROUP BY time ORDER BY time $fill`,
		Columns: append([]Column{moment("time", "Time")}, routeColumns()...),
	}
}

func latestUses() *Query {
	query := &Query{
		Name: "latest-uses", Title: "Latest uses", Limit: 4,
		Columns: []Column{
			text("skill", "Skill"), text("scope", "Scope").as(Tag).under("skill"), text("dir", "Copy").as(Path).under("skill"),
			viaColumn(), moment("at", "When"),
		},
	}
	return query.long("SELECT started_at, skill, scope, dir, via, at FROM "+selected("uses"),
		"at DESC, "+byStart+", skill, dir, via, scope")
}

func usedCopies() *Query {
	const keys = "skill, dir, scope, version"
	columns := []Column{
		text("skill", "Skill"), text("dir", "Copy").as(Path),
		text("scope", "Scope").as(Tag).under("dir"), text("version", "Version").as(Digest).under("dir"), count("uses", "Uses"),
	}
	return &Query{
		Name: "used-copies", Title: "Copies that ran", Limit: 100,
		SQL: "SELECT " + keysOf(keys) + `, count() AS uses, ` + usesByRoute + `, max(at) AS last_used
` + groupedBy(keys, selected("uses")) + " ORDER BY uses DESC, " + keys,
		Columns: append(append(columns, routeColumns()...), moment("last_used", "Last used")),
	}
}
