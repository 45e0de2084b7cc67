package catalog

func skillDetail() Dashboard {
	return Dashboard{
		Name: "skill", Title: "Skill",
		Description: "One skill's copies, routes, requests, rivals and sessions. Choose it with the Skill filter.",
		Variables:   commonVariables(),
		Panels: []Panel{
			estimatedSubstitutionRate().across(8),
			estimatedNeitherRate().across(8),
			usesHeadline().across(8),
			substitutionRate().across(8).opening("substitution", "See the rivals"),
			neitherRate().across(8).opening("neither-used", "See how it was offered"),
			shadowingRate().across(8).opening("silent-shadowing", "See the copies and machines"),
			usesOverTimePanel(16),
			{
				Kind: Bars, Title: "Routes", Description: "How it was reached, and which part of it.", Width: 8,
				Query: routesAndParts(), Values: []string{"instructions", "resources", "scripts"}, Empty: noUses,
			},
			usedCopiesPanel(),
			unmetRequestsPanel(),
			takenRequestsPanel(),
			contestedPairsPanel(),
			latestRequestsPanel(toSession()),
			substitutionPairsPanel(),
			{
				Kind: Table, Title: "Latest uses, with their sessions", Description: "Newest first.", Width: 14,
				Query: skillUses(), Empty: noUses, Links: []Link{toSession()},
			},
			{
				Kind: Table, Title: "Failures", Description: "Loads, reads and runs that failed or were denied.", Width: 10,
				Query: skillFailures(), Empty: "Nothing failed.",
			},
		},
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
	return &Query{
		Name: "skill-uses", Title: "Latest uses, with their sessions", Limit: 10,
		SQL: `SELECT session, repo, skill, dir, ` + route + ` AS route, at
FROM uses WHERE $time(started_at) AND $filters(uses)
ORDER BY at DESC, session, skill, dir, route`,
		Columns: []Column{
			text("session", "Session"), text("repo", "Repository").under("session"),
			text("skill", "Skill"), text("dir", "Copy").as(Path).under("skill"), text("route", "Route").as(Tag), moment("at", "When"),
		},
	}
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
