package catalog

func skillDetail() Dashboard {
	rivals := substitutionPairsPanel()
	rivals.Title = "What it replaces, and what replaces it (declared)"
	return Dashboard{
		Name: "skill", Title: "Skill", Subject: "skill",
		Description: "One skill's copies and who has them, what it replaces and what replaces it, its constraints, requests and uses.",
		Variables:   commonVariables("scope", "owner"),
		Panels: []Panel{
			estimatedSubstitutionRate().across(8),
			estimatedNeitherRate().across(8),
			usesHeadline().across(8),
			substitutionRate().across(8).opening("substitution", "See the rivals"),
			neitherRate().across(8).opening("neither-used", "See how it was offered"),
			shadowingRate().across(8).opening("silent-shadowing", "See the copies and machines"),
			installedVersionsPanel("Copies and versions"),
			rivals,
			takenRequestsPanel(),
			contestedPairsPanel(),
			unmetRequestsPanel(),
			constraintsPanel(),
			installedCopiesPanel("Who has which version"),
			usesOverTimePanel(16),
			{
				Kind: Bars, Title: "Routes", Description: "How it was reached, and which part of it.", Width: 8,
				Query: routesAndParts(), Values: []string{"instructions", "resources", "scripts"}, Empty: noUses,
			},
			usedCopiesPanel(),
			latestRequestsPanel(toSession()),
			{
				Kind: Table, Title: "Latest uses, with their sessions", Description: "Newest first.", Width: 14,
				Query: skillUses(), Empty: noUses, Links: []Link{toSession()},
			},
			{
				Kind: Table, Title: "Failures", Description: "Loads, reads and runs that failed or were denied, in any scope.", Width: 10,
				Query: skillFailures(), Empty: "Nothing failed.",
			},
		},
	}
}

func constraintsPanel() Panel {
	return Panel{
		Kind: Table, Title: "Constraints", Description: "Those of the contests here, whichever copy was intended, by what ran.", Width: FullWidth,
		Query: constraintsByOutcome(), Empty: noChecks,
	}
}

func installedVersionsPanel(title string) Panel {
	return Panel{
		Kind: Table, Title: title, Description: "Installed now, whatever the time range.", Width: FullWidth,
		Query: installedSkills(), Empty: noInstalls,
	}
}

func installedCopiesPanel(title string) Panel {
	return Panel{
		Kind: Table, Title: title, Description: "Each folder that is installed now, whatever the time range. Those that are stale or differ come first.", Width: FullWidth,
		Query: installedCopies(), Empty: noInstalls,
	}
}

// copyState is the word for a row of currentCopies.
const copyState = "multiIf(is_stale, 'stale', is_different, 'differs', '')"

func installedCopies() *Query {
	return &Query{
		Name: "installed-copies", Title: "Who has which version", Limit: 15,
		SQL: "SELECT skill, scope, home, host AS machine, dir, version, " + copyState + " AS state, modified FROM " + currentCopies + `
WHERE $filters(installs.state) ORDER BY is_stale DESC, is_different DESC, skill, scope, home, version, machine, dir, collector`,
		Columns: append(ownerColumns(), text("machine", "Machine"), text("dir", "Copy").as(Path),
			text("version", "Version").as(Digest), text("state", "State").as(Tag).under("version"), moment("modified", "Last changed")),
	}
}

func routesAndParts() *Query {
	return &Query{
		Name: "uses-by-route", Title: "Routes",
		SQL: `SELECT ` + route + ` AS route,
  countIf(part = 'instructions') AS instructions, countIf(part = 'resource') AS resources, countIf(part = 'script') AS scripts
FROM uses WHERE $time(started_at) AND $filters(uses)
GROUP BY via ORDER BY count() DESC, route`,
		Columns: []Column{
			text("route", "Route"), count("instructions", "Instructions").in(Blue),
			count("resources", "Other files").in(Purple), count("scripts", "Scripts run").in(Orange),
		},
	}
}

// The latest uses are listed, since grouping by session would hold every
// session of the range in memory.
func skillUses() *Query {
	query := &Query{
		Name: "skill-uses", Title: "Latest uses, with their sessions", Limit: 10,
		Columns: []Column{
			text("session", "Session"), text("repo", "Repository").under("session"),
			text("skill", "Skill"), text("dir", "Copy").as(Path).under("skill"), text("route", "Route").as(Tag), moment("at", "When"),
		},
	}
	return query.long("SELECT "+rowKey+", repo, skill, dir, "+route+" AS route, at FROM "+selected("uses"),
		"at DESC, "+newestFirst+", skill, dir, route, id")
}

func skillFailures() *Query {
	return &Query{
		Name: "skill-failures", Title: "Failures", Limit: 10,
		SQL: `SELECT skill, dir, countIf(why = 'error') AS errors, countIf(why = 'denied') AS denied, max(at) AS last_seen
FROM failures WHERE $time(started_at) AND $filters(failures)
GROUP BY skill, dir ORDER BY count() DESC, skill, dir`,
		Columns: []Column{
			text("skill", "Skill"), text("dir", "Copy").as(Path).under("skill"),
			count("errors", "Errors").in(Red), count("denied", "Denied").in(Orange), moment("last_seen", "Last seen"),
		},
	}
}
