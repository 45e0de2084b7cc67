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
  SELECT owner, ` + keysOf(keys) + `,
    countIf(outcome = 'substituted') AS substituted, countIf(outcome = 'both') AS "both",
    ` + machineCount + ` AS machines, max(started_at) AS last_seen, max(passes) AS chosen
  FROM (
    SELECT *, ` + hashOf(rival) + ` AS rival_key, $filters(requests) OR $filters(requests.instead) AS passes
    FROM ` + ownedRequests("$filters(sessions) AND (instead != '' OR "+rivalRan+")") + `)
  GROUP BY owner, rival_key
) AS taken JOIN (
  SELECT owner, count() AS requests FROM ` + ownedRequests("$filters(sessions)") + ` GROUP BY owner
) AS asked USING (owner)
WHERE chosen AND substituted + "both" > 0 ORDER BY substituted DESC, "both" DESC, ` + keys,
		Columns: append(ownerColumns(), text("instead", "Rival that ran"),
			text("instead_scope", "Scope").as(Tag).under("instead"), text("instead_dir", "Copy").as(Path).under("instead"),
			count("requests", "Requests"), count("substituted", "Substituted").in(Red), ratio("rate", "Rate").in(Red),
			count("both", "Both ran"), count("machines", "Machines"), moment("last_seen", "Last seen")),
	}
}

// pairedRequests has a row for each request and each other skill that fitted it.
// A pair's members are in the order of their names, and pair_key stands for them and their home.
const pairedRequests = `(
  SELECT *, least(toString(skill), toString(peer)) AS earlier, greatest(toString(skill), toString(peer)) AS later,
    if(` + isTeams + `, toString(repo), '') AS its_home,
    cityHash64(skill) + cityHash64(peer) + 3 * cityHash64(repo) * (repo != '' AND ` + isTeams + `) AS pair_key,
    NOT (` + wentUnused + `) AND skill < peer AS earlier_ran, NOT (` + wentUnused + `) AND skill > peer AS later_ran
  FROM (SELECT * FROM requests WHERE $time(started_at) AND notEmpty(also_fit)) ARRAY JOIN also_fit AS peer
  WHERE ($filters(requests.member) OR $filters(requests.peer)))`

// pairedSessions has a row for each pair and session, which may hold a request for each member.
const pairedSessions = `(
  SELECT started_at, [any(earlier), any(later)] AS pair, any(its_home) AS home, any(session) AS its_session, any(machine) AS its_machine,
    max(earlier_ran) AS first_ran, max(later_ran) AS second_ran
  FROM ` + pairedRequests + ` GROUP BY started_at, session_hash + pair_key)`

// contestedPairs counts four sets of sessions, which spares it a group for each session.
func contestedPairs() *Query {
	return &Query{
		Name: "contested-pairs", Title: "Contested pairs (estimated)", Limit: 8,
		SQL: `SELECT first_name AS skill, home, other, sessions, with_either - with_other AS skill_ran, with_either - with_skill AS other_ran,
  with_skill + with_other - with_either AS "both", sessions - with_either AS neither, last_seen
FROM (
  SELECT any(earlier) AS first_name, any(its_home) AS home, any(later) AS other, max(started_at) AS last_seen,
    ` + distinctSessions + " AS sessions, " + distinctSessionsIf("earlier_ran OR later_ran") + ` AS with_either,
    ` + distinctSessionsIf("earlier_ran") + " AS with_skill, " + distinctSessionsIf("later_ran") + ` AS with_other
  FROM ` + pairedRequests + ` GROUP BY pair_key)
WHERE with_either > 0 ORDER BY sessions DESC, skill, other, home`,
		Columns: []Column{
			text("skill", "Skill"), text("home", "Repository").under("skill"), text("other", "Other skill"), count("sessions", "Sessions that asked"),
			count("skill_ran", "Only it ran").in(Blue), count("other_ran", "Only the other").in(Purple),
			count("both", "Both ran"), count("neither", "Neither ran").in(Orange), moment("last_seen", "Last seen"),
		},
	}
}
