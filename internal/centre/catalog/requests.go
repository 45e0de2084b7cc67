package catalog

// Requests are estimates, so every title here says so, and no figure adds
// them to verdicts: one prompt may be in each.

const (
	// isTeams holds for the skills that can be substituted.
	isTeams = "scope IN ('managed', 'project', 'nested')"
	// wentUnused holds for a request whose own skill did not run.
	wentUnused = "outcome IN ('substituted', 'neither')"

	noRequests     = "No request for a skill has arrived, so there is no estimate."
	noTeamRequests = "No request for a team's skill has arrived, so there is no estimate of substitution."
)

func estimatedSubstitutionRate() Panel {
	return Panel{
		Kind: Stat, Title: "Estimated substitution rate", Width: 6,
		Description: "A prompt seemed to ask for a team's skill, and another with its job ran instead. Needs no policy.",
		Query:       requestTotals(), Values: []string{"substitution_rate"}, Empty: noTeamRequests,
		Of: &Denominator{Part: "substituted", Whole: "team_requests", Noun: "requests for a team's skill"},
	}
}

func estimatedNeitherRate() Panel {
	return Panel{
		Kind: Stat, Title: "Estimated neither-used rate", Width: 6,
		Description: "A prompt seemed to ask for a skill's job, and no skill that fits ran. Needs no policy.",
		Query:       requestTotals(), Values: []string{"neither_rate"}, Empty: noRequests,
		Of: &Denominator{Part: "neither", Whole: "requests", Noun: "requests"},
	}
}

func unmetRequestsPanel() Panel {
	return Panel{
		Kind: Table, Title: "Asked for and not used (estimated)", Width: FullWidth,
		Description: "The last four columns say what the model had been shown of the skill, when it went unused.",
		Query:       unmetRequests(), Empty: "No request was seen to miss its skill.", Links: toSkillDetail(),
	}
}

func latestRequestsPanel(links ...Link) Panel {
	return Panel{
		Kind: Table, Title: "Requests (estimated)", Width: FullWidth,
		Description: "The skills that prompts seemed to ask for, newest session first. A session that asked twice keeps its worse outcome.",
		Query:       latestRequests(), Empty: "No request for a skill has arrived.", Links: links,
	}
}

// estimatedRates selects both rates of a group of requests, with their parts
// and their denominators. estimatedRateColumns declares them.
const estimatedRates = `countIf(outcome = 'substituted') AS substituted, countIf(` + isTeams + `) AS team_requests,
  substituted / nullIf(team_requests, 0) AS substitution_rate,
  countIf(outcome = 'neither') AS neither, count() AS requests, neither / nullIf(requests, 0) AS neither_rate`

func estimatedRateColumns() []Column {
	return []Column{
		count("substituted", "Substituted"), count("team_requests", "Requests for a team's skill"),
		ratio("substitution_rate", "Est. substitution rate").in(Red),
		count("neither", "Neither used"), count("requests", "Requests"),
		ratio("neither_rate", "Est. neither-used rate").in(Orange),
	}
}

func requestTotals() *Query {
	return &Query{
		Name: "request-totals", Title: "Estimated rates",
		SQL:     "SELECT " + estimatedRates + "\nFROM " + selected("requests"),
		Columns: estimatedRateColumns(),
	}
}

func requestsOverTime() *Query {
	return &Query{
		Name: "requests-over-time", Title: "Estimated rates over time",
		SQL: "SELECT $bucket(started_at) AS time, " + estimatedRates + "\nFROM " + selected("requests") + `
GROUP BY time ORDER BY time $fill`,
		Columns: append([]Column{moment("time", "Time")}, estimatedRateColumns()...),
	}
}

// ownedRequests is the requests that meet a condition, with home and owner as in the library's queries.
func ownedRequests(condition string) string {
	return "(SELECT *, " + home + " AS home, " + ownerHash + " AS owner FROM requests WHERE $time(started_at) AND " + condition + ")"
}

func unmetRequests() *Query {
	return &Query{
		Name: "unmet-requests", Title: "Asked for and not used (estimated)", Limit: 8,
		SQL: "SELECT " + keysOf("skill, scope, home") + `, count() AS requests,
  countIf(outcome = 'substituted') AS substituted, countIf(outcome = 'neither') AS neither,
  (substituted + neither) / requests AS unused_rate,
  countIf(` + wentUnused + ` AND offered = 'whole') AS offered_whole,
  countIf(` + wentUnused + ` AND offered = 'bare') AS offered_bare,
  countIf(` + wentUnused + ` AND offered = 'hidden') AS offered_hidden,
  countIf(` + wentUnused + ` AND offered = 'unknown') AS offered_unknown
FROM ` + ownedRequests("$filters(requests)") + `
GROUP BY owner HAVING substituted + neither > 0 ORDER BY substituted + neither DESC, substituted DESC, skill, scope, home`,
		Columns: append(ownerColumns(), count("requests", "Requests"),
			count("substituted", "Substituted").in(Red), count("neither", "Neither used").in(Orange),
			ratio("unused_rate", "Not used").in(Orange),
			count("offered_whole", "Described"), count("offered_bare", "Name only"),
			count("offered_hidden", "Hidden"), count("offered_unknown", "Not known")),
	}
}

func latestRequests() *Query {
	query := &Query{
		Name: "latest-requests", Title: "Requests (estimated)", Limit: 10,
		Columns: []Column{
			text("session", "Session"), text("skill", "Asked for"), text("dir", "Copy").as(Path).under("skill"),
			text("outcome", "Outcome").as(Tag), text("instead", "Rival that ran"), text("instead_dir", "Copy").as(Path).under("instead"),
			text("others", "Also fit"), text("offered", "Offered").as(Tag), moment("at", "When"),
		},
	}
	return query.long("SELECT "+rowKey+`, skill, dir, outcome, instead, instead_dir, arrayStringConcat(also_fit, ', ') AS others, offered, at
FROM `+selected("requests"),
		newestFirst+", at, skill, dir, id")
}
