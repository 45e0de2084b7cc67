package catalog

func silentShadowing() Dashboard {
	const noShadows = "No skill hid another of the same name."
	totals := shadowingTotals()
	return Dashboard{
		Name: "silent-shadowing", Title: "Silent shadowing",
		Description: "Where a different skill of the same name hides the intended copy, whether or not it was used.",
		Variables:   commonVariables(),
		Panels: []Panel{
			shadowingHeadline(),
			{
				Kind: Stat, Title: "Skills hidden", Description: "Skill names with a silent shadow.", Width: 6,
				Query: totals, Values: []string{"skills"}, Empty: noShadows,
			},
			{
				Kind: Stat, Title: "Machines affected", Description: "Machines with a silent shadow.", Width: 6,
				Query: totals, Values: []string{"machines"}, Empty: noShadows,
			},
			{
				Kind: Stat, Title: "Observed", Width: 6,
				Description: "Seen on disk as the session began. The rest are inferred from the disk as it was later.",
				Query:       totals, Values: []string{"observed"}, Empty: "There is no silent shadow.",
				Of: &Denominator{Whole: "silent", Noun: "silent"},
			},
			{
				Kind: TimeSeries, Title: "Shadows over time", Description: "One for each hidden copy in each session.", Width: 16,
				Query: shadowingOverTime(), Values: []string{"silent_shadows", "other_shadows", "identical_copies"}, Empty: noShadows,
			},
			{
				Kind: Bars, Title: "By repository", Description: "Sessions with a silent shadow.", Width: 8,
				Query: shadowingByRepo(), Values: []string{"sessions"}, Empty: "No repository has a silent shadow.", Links: filterBy("repo"),
			},
			{
				Kind: Table, Title: "Winners and hidden copies", Width: FullWidth,
				Description: "To end a silent shadow, rename or remove the winner. In other shadows, the hidden copy is not the intended one, or is not known to differ.",
				Query:       shadowingPairs(), Empty: noShadows,
				Links: []Link{{Title: "See which copy ran", Column: "skill", Dashboard: "what-ran", Set: map[string]string{"skill": "skill"}}},
			},
		},
	}
}

func shadowingHeadline() Panel {
	return Panel{
		Kind: Stat, Title: "Silently shadowed", Width: 6,
		Description: "Sessions in which a differing copy hid the intended one.",
		Query:       shadowingTotals(), Values: []string{"sessions"}, Empty: "No intended copy was hidden.",
		Of: &Denominator{Whole: "shadowed_sessions", Noun: "with any shadow"},
	}
}

func shadowingTotals() *Query {
	return &Query{
		Name: "shadowing-totals", Title: "Silent shadowing",
		SQL: `SELECT uniqExactIf(` + sessionKey + `, shadows.silent) AS sessions,
  uniqExact(` + sessionKey + `) AS shadowed_sessions,
  uniqExactIf(skill, shadows.silent) AS skills,
  uniqExactIf(machine, shadows.silent) AS machines,
  countIf(shadows.silent) AS silent,
  countIf(shadows.silent AND evidence = 'observed') AS observed
FROM shadows WHERE $time(started_at) AND $filters(shadows)`,
		Columns: []Column{
			count("sessions", "Sessions").in(Red), count("shadowed_sessions", "Sessions with any shadow"), count("skills", "Skills"),
			count("machines", "Machines"), count("silent", "Silent shadows"), count("observed", "Observed"),
		},
	}
}

func shadowingOverTime() *Query {
	return &Query{
		Name: "shadowing-over-time", Title: "Shadows over time",
		SQL: `SELECT $bucket(started_at) AS time,
  countIf(silent) AS silent_shadows,
  countIf(NOT silent AND NOT identical) AS other_shadows,
  countIf(NOT silent AND identical) AS identical_copies
FROM shadows WHERE $time(started_at) AND $filters(shadows)
GROUP BY time ORDER BY time $fill`,
		Columns: []Column{
			moment("time", "Time"), count("silent_shadows", "Silent").in(Red),
			count("other_shadows", "Other").in(Blue), count("identical_copies", "Identical").in(Gray),
		},
	}
}

func shadowingByRepo() *Query {
	return &Query{
		Name: "shadowing-by-repo", Title: "Silent shadowing by repository", Limit: 7,
		SQL: `SELECT repo, uniqExact(` + sessionKey + `) AS sessions
FROM shadows WHERE silent AND $time(started_at) AND $filters(shadows)
GROUP BY repo ORDER BY sessions DESC, repo`,
		Columns: []Column{text("repo", "Repository"), count("sessions", "Sessions").in(Red)},
	}
}

// A session has one row for each hidden copy, so counting a group's rows
// counts its sessions.
func shadowingPairs() *Query {
	return &Query{
		Name: "shadowing-pairs", Title: "Winners and hidden copies", Limit: 100,
		SQL: `SELECT skill, multiIf(silent, 'silent', identical, 'identical', 'other') AS kind,
  winner, winner_scope, winner_version, loser, loser_scope, loser_version,
  count() AS sessions, uniqExact(machine) AS machines, max(started_at) AS last_seen
FROM shadows WHERE $time(started_at) AND $filters(shadows)
GROUP BY skill, kind, winner, winner_scope, winner_version, loser, loser_scope, loser_version
ORDER BY kind DESC, sessions DESC, skill, winner, loser, winner_version, loser_version`,
		Columns: []Column{
			text("skill", "Skill"), text("kind", "Kind").as(Tag).under("skill"),
			text("winner", "Winner").as(Path), text("winner_scope", "Scope").as(Tag).under("winner"), text("winner_version", "Version").as(Digest).under("winner"),
			text("loser", "Hidden copy").as(Path), text("loser_scope", "Scope").as(Tag).under("loser"), text("loser_version", "Version").as(Digest).under("loser"),
			count("sessions", "Sessions"), count("machines", "Machines"), moment("last_seen", "Last seen"),
		},
	}
}
