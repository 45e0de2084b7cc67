package catalog

// These lists hold rows that a query derives from the views, and then counts.

// The names under which links filter those rows, once the other filters have chosen them.
const (
	listedSides    = "verdicts.listed"
	listedPairs    = "requests.listed"
	listedFolders  = "writes.listed"
	listedAttempts = "failures.listed"
)

// tableList is a list of one table.
func tableList(noun, description string, variables []string, query *Query) Dashboard {
	query.Name = noun + "-list-rows"
	return Dashboard{
		Name: noun + "-list", Title: query.Title, Description: "The rows behind a count.",
		Variables: variables, Panels: []Panel{listTable(description, query)},
	}
}

func collectorColumns() []Column {
	return []Column{text("collector", "Machine ID"), text("machine", "Machine").under("collector")}
}

// Finding a verdict's side takes several subqueries, which the list of verdicts is spared.
func sideList() Dashboard {
	rows := "(SELECT *, " + sideOf(guardable, guardLabel) + " AS guard_side,\n  " +
		sideOf(remindable, reminderLabel) + " AS reminder_side\n  FROM " + comparedVerdicts + ") WHERE $filters(" + listedSides + ")"
	checks := &Query{
		Name: "side-list-checks", Title: "Constraints decided",
		Columns: append([]Column{text("session", "Session"), text("machine", "Machine").under("session")}, checkColumns()...),
	}
	// A check repeats what the common filters and the rates ask of its verdict. Only a link's filters need the verdict itself.
	linked := anyLinkChosen("verdicts", listedSides)
	checks.long("SELECT "+rowKey+", machine, "+checkSelects+"\nFROM checks WHERE result != 'unknown' AND "+eligible+
		" AND $time(started_at) AND $filters(verdicts.any)\n  AND (NOT "+linked+" OR "+verdictHash+" IN (\n  SELECT "+verdictHash+
		" FROM "+rows+" AND checks_decided > 0 AND "+linked+"))", newestFirst+", skill, constraint, id")
	return list{
		noun: "side", from: rows, title: "Verdicts compared", description: "The verdicts on one side of a comparison, and their constraints.",
		variables: []string{"digest", "rival_side", "guard", "guardable", "guard_side", "reminder_side", "outcome"},
		selects:   "contest AS skill, outcome, guard",
		columns:   []Column{text("skill", "Contest"), text("outcome", "Outcome").as(Tag), text("guard", "Guard").as(Tag)},
		order:     "id",
		more:      []Panel{listTable("One for each constraint of those verdicts that was met or broken.", checks)},
	}.dashboard()
}

func pairList() Dashboard {
	variables := commonVariables("machine", "scope", "owner", "other", "pair_repo", "only")
	pairs := &Query{
		Title: "Sessions of contested pairs (estimated)",
		Columns: []Column{
			text("session", "Session"), moment("started_at", "Started"), text("machine", "Machine"),
			text("skill", "Skill"), text("home", "Repository").under("skill"), text("other", "Other skill"), text("ran", "What ran"),
		},
	}
	pairs.longOfGroups(`SELECT started_at, its_session AS session, its_machine AS machine, pair[1] AS skill, home, pair[2] AS other,
  multiIf(first_ran AND second_ran, 'both', first_ran, pair[1], second_ran, pair[2], 'neither') AS ran
FROM `+pairedSessions+" WHERE $filters("+listedPairs+")", byStart+", session, machine, skill, home, other, ran")
	return tableList("pair", "One for each pair in each session that asked for its job.", variables, pairs)
}

func folderList() Dashboard {
	return tableList("folder", "One for each skill folder on each machine.", commonVariables("machine", "only"), &Query{
		Title: "Skills that agents changed",
		SQL: `SELECT latest_skill AS skill, latest_scope AS scope, latest_dir AS dir, latest_machine AS machine,
  arrayStringConcat(arrayFilter(word -> NOT startsWith(word, 'not-'), ` + onlyVariable().column(listedFolders) + `), ', ') AS history,
  latest_session, last_changed
FROM ` + writtenCopies("") + `
WHERE $filters(` + listedFolders + `) ORDER BY last_changed DESC, skill`,
		Columns: []Column{
			text("skill", "Skill"), text("scope", "Scope").as(Tag).under("skill"), text("dir", "Copy").as(Path), text("machine", "Machine"),
			text("history", "What happened"), text("latest_session", "Last changed in"), moment("last_changed", "Last changed"),
		},
	})
}

func attemptList() Dashboard {
	const shared = "started_at, session, machine, at, skill, dir, part, file, file_version"
	variables := commonVariables("machine", "owner", "dir", "part", "file", "file_digest", "result", "only")
	attempts := &Query{
		Title: "Runs and failures",
		Columns: []Column{
			text("session", "Session"), text("machine", "Machine").under("session"), moment("at", "When"),
			text("skill", "Skill"), text("dir", "Copy").as(Path).under("skill"), text("part", "Part").as(Tag),
			text("file", "File").as(Path), text("file_version", "Version").as(Digest).under("file"), text("result", "Result").as(Tag),
		},
	}
	attempts.long("SELECT * FROM (\n  SELECT "+shared+", 'ok' AS result FROM "+selected("uses")+` AND part = 'script'
  UNION ALL SELECT `+shared+", toString(why) FROM "+selected("failures")+")\nWHERE $filters("+listedAttempts+")",
		"at DESC, "+byStart+", "+attempts.quotedColumns())
	return tableList("attempt", "Each script that ran, and each call for a skill that failed or was denied.", variables, attempts)
}

func scriptList() Dashboard {
	variables := []string{"repo", "skill", "team", "machine", "owner", "scope", "file", "file_digest", "state"}
	scripts := tableList("script", "One for each version of a script on each machine.", variables, &Query{
		Title: "New and changed scripts, by machine",
		SQL: `SELECT collector, host AS machine, skill, file, file_version, state, first_seen FROM (
  SELECT collector, argMax(machine, since) AS host, skill, file, file_version, state, min(since) AS first_seen
  FROM ` + knownScripts + ` WHERE $time(since) AND $filters(scripts) AND state != 'original'
  GROUP BY collector, skill, file, file_version, state)
ORDER BY first_seen DESC, collector`,
		Columns: append(append(collectorColumns(), scriptColumns()...), moment("first_seen", "First seen")),
	})
	scripts.Panels[0].Empty = "No script appeared or changed under this time range and these filters."
	return scripts
}

func readingList() Dashboard {
	variables := []string{"team", "machine", "read_agent", "agent_version"}
	readings := tableList("reading", "One for each version of an agent on each machine, by the transcripts changed in this range.", variables, &Query{
		Title: "Agents' versions, by machine",
		SQL: `SELECT collector, host AS machine, agent, agent_version, files, last_seen FROM (
  SELECT collector, argMax(machine, at) AS host, agent, agent_version, count() AS files, max(at) AS last_seen
  FROM readings WHERE $time(at) AND $filters(readings) AND NOT ephemeral GROUP BY collector, agent, agent_version)
ORDER BY last_seen DESC, collector`,
		Columns: append(collectorColumns(), text("agent", "Agent"), text("agent_version", "Version").under("agent"),
			count("files", "Transcripts"), moment("last_seen", "Last seen")),
	})
	readings.Panels[0].Empty = "No transcript changed under this time range and these filters."
	return readings
}
