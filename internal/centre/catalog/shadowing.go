package catalog

const nothingHidden = "No intended copy was silently hidden."

func silentShadowing() Dashboard {
	const noShadows = "No skill hid another of the same name."
	totals := shadowingTotals()
	return Dashboard{
		Name: "silent-shadowing", Title: "Silent shadowing",
		Description: "Where a different skill of the same name hides the intended copy, whether or not it was used.",
		Variables:   commonVariables("scope", "owner"),
		Panels: []Panel{
			shadowingRate(),
			{
				Kind: Stat, Title: "Skills hidden", Description: "Skill names with a silent shadow.", Width: 6,
				Query: totals, Values: []string{"skills"}, Empty: nothingHidden,
			},
			{
				Kind: Stat, Title: "Machines affected", Description: "Machines with a silent shadow.", Width: 6,
				Query: totals, Values: []string{"machines"}, Empty: "No machine has a silent shadow.",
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
				Query: shadowingByRepo(), Values: []string{"sessions"}, Empty: nothingHidden, Links: filterBy("repo"),
			},
			{
				Kind: Table, Title: "Winners and hidden copies", Width: FullWidth,
				Description: "Where the kind is “other”, the hidden copy is not the intended one, or is not known to differ. “Read anyway” counts sessions that used the hidden copy all the same.",
				Query:       shadowingPairs(), Empty: "No skill hid a different one of the same name.",
				Links: []Link{drill("skill", "skill", "See which copy ran", "skill")},
			},
			{
				Kind: Table, Title: "Machines affected, and what to do", Description: "Silent shadows, the most recently seen first.", Width: FullWidth,
				Query: shadowedMachines(), Empty: nothingHidden,
				Links: append(filterBy("skill"), Link{
					Title: "See its timeline", Column: "latest_session", Dashboard: "session", Set: map[string]string{"session": "latest_session"},
				}),
			},
			{
				Kind: Table, Title: "Identical copies", Description: "Harmless until one of the two is edited. They never alert.", Width: FullWidth,
				Query: identicalCopies(), Empty: "No skill was hidden by an identical copy.", Links: filterBy("skill"),
			},
		},
	}
}

func shadowingRate() Panel {
	return Panel{
		Kind: Stat, Title: "Silent-shadowing rate", Description: "A differing copy of the same name hid the intended one.", Width: 6,
		Query: &Query{
			Name: "shadowing-rate", Title: "Silent-shadowing rate",
			SQL: "SELECT " + shadowedShare("'all'"), Columns: shadowedShareColumns(),
		},
		Values: []string{"rate"}, Empty: "No session or no such skill is here, so there is no rate.",
		Of: &Denominator{Part: "shadowed", Whole: "sessions", Noun: "sessions"},
	}
}

func shadowingRateOverTime() *Query {
	return &Query{
		Name: "shadowing-rate-over-time", Title: "Silent-shadowing rate over time",
		SQL:     "SELECT time, " + shadowedShare("$bucket(started_at)") + "\nGROUP BY time ORDER BY time $fill",
		Columns: append([]Column{moment("time", "Time")}, shadowedShareColumns()...),
	}
}

// shadowedShare is a select list and FROM clause for the share of sessions with
// a silent shadow. It counts each view by itself, in groups named time, which
// spares a join. The skill filter narrows only the part, if that skill is here.
func shadowedShare(bucket string) string {
	return `sum(hit) / nullIf(sum(seen), 0) AS rate, sum(hit) AS shadowed, sum(seen) AS sessions FROM (
  SELECT ` + bucket + ` AS time, uniqExact(session_hash) AS hit, toUInt64(0) AS seen
  FROM shadows WHERE silent AND $time(started_at) AND $filters(shadows) GROUP BY time
  UNION ALL SELECT ` + bucket + ` AS time, toUInt64(0), count()
  FROM sessions WHERE $time(started_at) AND $filters(sessions) AND ` + skillIsHere + ` GROUP BY time
)`
}

func shadowedShareColumns() []Column {
	return []Column{ratio("rate", "Silent-shadowing rate").in(Purple), count("shadowed", "Silently shadowed"), count("sessions", "Sessions")}
}

func shadowingHeadline() Panel {
	return Panel{
		Kind: Stat, Title: "Silently shadowed", Width: 6,
		Description: "Sessions in which a differing copy hid the intended one.",
		Query:       shadowingTotals(), Values: []string{"sessions"}, Empty: nothingHidden,
		Of: &Denominator{Whole: "shadowed_sessions", Noun: "with any shadow"},
	}
}

func shadowingTotals() *Query {
	return &Query{
		Name: "shadowing-totals", Title: "Silent shadowing",
		SQL: `SELECT uniqExactIf(session_hash, shadows.silent) AS sessions,
  uniqExact(session_hash) AS shadowed_sessions,
  uniqExactIf(cityHash64(skill), shadows.silent) AS skills,
  uniqExactIf(cityHash64(machine), shadows.silent AND NOT ephemeral) AS machines,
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
		SQL: `SELECT repo, uniqExact(session_hash) AS sessions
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
		SQL: `SELECT skill, if(silent, 'silent', 'other') AS kind,
  winner, winner_scope, winner_version, loser, loser_scope, loser_version,
  ` + machineCount + ` AS machines, count() AS sessions,
  countIf(evidence = 'observed') AS observed, sessions - observed AS inferred, countIf(loser_read) AS read_anyway,
  min(started_at) AS first_seen, max(started_at) AS last_seen
FROM shadows WHERE NOT identical AND $time(started_at) AND $filters(shadows)
GROUP BY skill, kind, winner, winner_scope, winner_version, loser, loser_scope, loser_version
ORDER BY kind DESC, sessions DESC, skill, winner, loser, winner_version, loser_version`,
		Columns: []Column{
			text("skill", "Skill"), text("kind", "Kind").as(Tag).under("skill"),
			text("winner", "Winner").as(Path), text("winner_scope", "Scope").as(Tag).under("winner"), text("winner_version", "Version").as(Digest).under("winner"),
			text("loser", "Hidden copy").as(Path), text("loser_scope", "Scope").as(Tag).under("loser"), text("loser_version", "Version").as(Digest).under("loser"),
			count("machines", "Machines"), count("sessions", "Sessions"), count("observed", "Observed"), count("inferred", "Inferred"),
			count("read_anyway", "Read anyway"), moment("first_seen", "First seen"), moment("last_seen", "Last seen"),
		},
	}
}

func shadowedMachines() *Query {
	const keys = "machine, team, skill, repo, winner, winner_scope"
	return &Query{
		Name: "shadowed-machines", Title: "Machines affected", Limit: 25,
		SQL: "SELECT " + keysOf(keys) + `,
  multiIf(winner_scope = 'personal', 'Turn this copy off with skilltail tidy, or rename it.',
    winner_scope = 'plugin', 'Disable the plugin, or rename the intended skill.',
    winner_scope = 'managed', 'Ask its administrator to rename it, or rename the intended skill.',
    winner_scope = 'bundled', 'It comes with the agent, so rename the intended skill.',
    'Turn one copy off with skilltail tidy, or rename it.') AS remedy,
  uniqExact(session_hash) AS sessions, max(started_at) AS last_seen, argMax(session, (started_at, session)) AS latest_session
` + groupedBy(keys, selected("shadows")+" AND silent") + `
ORDER BY last_seen DESC, ` + keys,
		Columns: []Column{
			text("machine", "Machine"), text("team", "Team").under("machine"), text("skill", "Skill"), text("repo", "Repository").under("skill"),
			text("winner", "Hidden by").as(Path), text("winner_scope", "Scope").as(Tag).under("winner"), text("remedy", "What to do"),
			count("sessions", "Sessions"), moment("last_seen", "Last seen"), text("latest_session", "Latest session"),
		},
	}
}

func identicalCopies() *Query {
	return &Query{
		Name: "identical-copies", Title: "Identical copies", Limit: 25,
		SQL: `SELECT skill, winner, winner_scope, loser, loser_scope, ` + machineCount + ` AS machines, count() AS sessions, max(started_at) AS last_seen
FROM shadows WHERE identical AND $time(started_at) AND $filters(shadows)
GROUP BY skill, winner, winner_scope, loser, loser_scope ORDER BY sessions DESC, skill, winner, loser, winner_scope, loser_scope`,
		Columns: []Column{
			text("skill", "Skill"), text("winner", "Winner").as(Path), text("winner_scope", "Scope").as(Tag).under("winner"),
			text("loser", "Hidden copy").as(Path), text("loser_scope", "Scope").as(Tag).under("loser"),
			count("machines", "Machines"), count("sessions", "Sessions"), moment("last_seen", "Last seen"),
		},
	}
}
