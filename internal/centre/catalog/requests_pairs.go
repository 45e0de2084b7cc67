package catalog

// The skill filter keeps a pair if it names either member, and never changes
// the pair's figures.

func takenRequestsPanel() Panel {
	return Panel{
		Kind: Table, Title: "Asked for → ran instead (estimated)", Width: FullWidth,
		Description: "Where a pair is no contest yet, declare it in .skilltail.yaml, or dismiss it there under not_rivals.",
		Query:       takenRequests(), Empty: "No skill was seen to take a request for a team's skill.",
		Links: append(toSkillDetail(), toSkillIn("instead")),
	}
}

func contestedPairsPanel() Panel {
	return Panel{
		Kind: Table, Title: "Contested pairs (estimated)", Width: FullWidth,
		Description: "Both fit the same prompts, and neither outranks the other, so the model chose. Each session counts once.",
		Query:       contestedPairs(), Empty: "The model was not seen to choose between two skills of equal standing.",
		Links: append(toSkillDetail(), toSkillIn("other")),
	}
}

// toSkillIn links a column that holds a second skill's name.
func toSkillIn(column string) Link {
	return Link{Title: "See this skill", Column: column, Dashboard: "skill", Set: map[string]string{"skill": column}}
}

func takenRequests() *Query {
	const rival = "instead, instead_scope, instead_dir"
	const keys = "skill, scope, home, " + rival
	return &Query{
		Name: "taken-requests", Title: "Asked for → ran instead (estimated)", Limit: 8,
		SQL: "SELECT " + keys + `, requests, substituted, substituted / requests AS rate, "both", machines, last_seen
FROM (
  SELECT ` + keysOf(keys) + `, sum(count()) OVER (PARTITION BY owner) AS requests,
    countIf(outcome = 'substituted') AS substituted, countIf(outcome = 'both') AS "both",
    ` + machineCount + ` AS machines, max(started_at) AS last_seen, max(passes) AS chosen
  FROM (
    SELECT *, ` + hashOf(rival) + ` AS rival_key, $filters(requests) OR $filters(requests.instead) AS passes
    FROM ` + ownedRequests("$filters(sessions)") + `)
  GROUP BY owner, rival_key)
WHERE chosen AND substituted + "both" > 0 ORDER BY substituted DESC, "both" DESC, ` + keys,
		Columns: append(ownerColumns(), text("instead", "Rival that ran"),
			text("instead_scope", "Scope").as(Tag).under("instead"), text("instead_dir", "Copy").as(Path).under("instead"),
			count("requests", "Requests"), count("substituted", "Substituted").in(Red), ratio("rate", "Rate").in(Red),
			count("both", "Both ran"), count("machines", "Machines"), moment("last_seen", "Last seen")),
	}
}

// pairedSessions has a row for each pair and session, which may hold a request
// for each member. The members are in the order of their names. more adds to the select list.
func pairedSessions(more string) string {
	return `(
  SELECT arraySort([toString(skill), toString(peer)]) AS pair, if(` + isTeams + `, toString(repo), '') AS home,
    countIf(NOT (` + wentUnused + `) AND skill < peer) > 0 AS first_ran,
    countIf(NOT (` + wentUnused + `) AND skill > peer) > 0 AS second_ran, max(started_at) AS started` + more + `
  FROM requests ARRAY JOIN also_fit AS peer
  WHERE $time(started_at) AND ($filters(requests.member) OR $filters(requests.peer))
  GROUP BY pair, home, ` + sessionHash + `)`
}

func contestedPairs() *Query {
	return &Query{
		Name: "contested-pairs", Title: "Contested pairs (estimated)", Limit: 8,
		SQL: `SELECT pair[1] AS skill, home, pair[2] AS other, count() AS sessions,
  countIf(first_ran AND NOT second_ran) AS skill_ran, countIf(second_ran AND NOT first_ran) AS other_ran,
  countIf(first_ran AND second_ran) AS "both", countIf(NOT first_ran AND NOT second_ran) AS neither, max(started) AS last_seen
FROM ` + pairedSessions("") + `
GROUP BY pair, home HAVING neither < sessions ORDER BY sessions DESC, skill, other, home`,
		Columns: []Column{
			text("skill", "Skill"), text("home", "Repository").under("skill"), text("other", "Other skill"), count("sessions", "Sessions that asked"),
			count("skill_ran", "Only it ran").in(Blue), count("other_ran", "Only the other").in(Purple),
			count("both", "Both ran"), count("neither", "Neither ran").in(Orange), moment("last_seen", "Last seen"),
		},
	}
}
