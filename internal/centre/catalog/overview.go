package catalog

func overview() Dashboard {
	declared, estimated := ratesOverTime(), requestsOverTime()
	const (
		askedTrend = "Of the verdicts that asked, by their session's start."
		inContest  = "In a contest, from a policy or two copies of one name: "
	)
	return Dashboard{
		Name: "overview", Title: "Overview",
		Description: "Are the intended skills the ones that run?",
		Variables:   commonVariables(),
		// What needs no policy comes first, and each declared rate lies under its estimate.
		Panels: []Panel{
			topActionsPanel(),
			estimatedSubstitutionRate().across(8).opening("substitution", "See the pairs"),
			estimatedNeitherRate().across(8).opening("neither-used", "See the skills"),
			shadowingRate().across(8).opening("silent-shadowing", "See the copies and machines"),
			substitutionRate().across(8).saying(inContest+"only a rival ran.").opening("substitution", "See the rivals"),
			neitherRate().across(8).saying(inContest+"no skill ran.").opening("neither-used", "See the contests"),
			Panel{
				Kind: Stat, Title: "Machines reporting", Description: "As of now, idle or not, whatever the range. Only the team filter applies.", Width: 8,
				Query: reporting(), Values: []string{"active"}, Empty: noHeartbeats,
				Of: &Denominator{Whole: "collectors", Noun: "were heard in the last 24 hours"},
			}.opening("pipeline-health", "See the machines"),
			{
				Kind: TimeSeries, Title: "Estimated substitution trend", Description: "Of requests for a team's skill, by session start.", Width: 8,
				Query: estimated, Values: []string{"substitution_rate"}, Empty: noTeamRequests,
				Of: &Denominator{Whole: "team_requests", Noun: "requests for a team's skill"},
			},
			{
				Kind: TimeSeries, Title: "Estimated neither-used trend", Description: "Of all requests, by their session's start.", Width: 8,
				Query: estimated, Values: []string{"neither_rate"}, Empty: noRequests,
				Of: &Denominator{Whole: "requests", Noun: "requests"},
			},
			{
				Kind: TimeSeries, Title: "Silent-shadowing trend", Description: "Of all sessions, by their start.", Width: 8,
				Query: shadowingRateOverTime(), Values: []string{"rate"}, Empty: nothingHidden,
				Of: &Denominator{Whole: "sessions", Noun: "sessions"},
			},
			takenRequestsPanel(),
			unmetRequestsPanel(),
			{
				Kind: TimeSeries, Title: "Declared substitution trend", Description: askedTrend, Width: 12,
				Query: declared, Values: []string{"substitution_rate"}, Empty: nobodyAsked,
				Of: &Denominator{Whole: "eligible", Noun: "asked"},
			},
			{
				Kind: TimeSeries, Title: "Declared neither-used trend", Description: askedTrend, Width: 12,
				Query: declared, Values: []string{"neither_rate"}, Empty: nobodyAsked,
				Of: &Denominator{Whole: "eligible", Noun: "asked"},
			},
			{
				Kind: Table, Title: "Worst contests", Width: FullWidth,
				Description: "The declared contests whose intended skill was missed most often.",
				Query:       worstContests(), Empty: "No contest's skill was missed where a prompt asked for it.",
				Links: append(filterBy("repo"), drill("skill", "skill", "See this skill here", "skill", "repo")),
			},
			{
				Kind: Table, Title: "Hidden skills", Description: "Silent shadows, on the most machines first.", Width: 14,
				Query: hiddenSkills(), Empty: nothingHidden,
				Links: []Link{drill("skill", "silent-shadowing", "See the machines, and what to do", "skill", "repo").at("shadowed-machines")},
			},
			latestUsesPanel(),
		},
	}
}

func ratesOverTime() *Query {
	return &Query{
		Name: "rates-over-time", Title: "Declared rates over time",
		SQL: `SELECT $bucket(started_at) AS time,
  countIf(outcome = 'substituted') / nullIf(count(), 0) AS substitution_rate,
  countIf(outcome = 'neither') / nullIf(count(), 0) AS neither_rate,
  count() AS eligible
FROM verdicts WHERE ` + eligible + ` AND $time(started_at) AND $filters(verdicts)
GROUP BY time ORDER BY time $fill`,
		Columns: []Column{
			moment("time", "Time"), ratio("substitution_rate", "Substitution rate").in(Red),
			ratio("neither_rate", "Neither-used rate").in(Orange), count("eligible", "Asked"),
		},
	}
}

func worstContests() *Query {
	return &Query{
		Name: "worst-contests", Title: "Worst contests", Limit: 6,
		SQL: `SELECT any(contest) AS skill, any(repo) AS repo, ` + askedRates + `
` + groupedBy("contest, repo", selected("verdicts")) + ` HAVING eligible_substituted + eligible_neither > 0
ORDER BY eligible_substituted + eligible_neither DESC, eligible_substituted DESC, skill, repo`,
		Columns: append([]Column{text("skill", "Contest"), text("repo", "Repository")}, askedRateColumns()...),
	}
}

func hiddenSkills() *Query {
	return &Query{
		Name: "hidden-skills", Title: "Hidden skills", Limit: 4,
		SQL: `SELECT skill, repo, winner, winner_scope, ` + machineCount + ` AS machines, max(started_at) AS last_seen
FROM shadows WHERE silent AND $time(started_at) AND $filters(shadows)
GROUP BY skill, repo, winner, winner_scope ORDER BY machines DESC, last_seen DESC, skill, repo, winner, winner_scope`,
		Columns: []Column{
			text("skill", "Skill"), text("repo", "Repository").under("skill"),
			text("winner", "Hidden by").as(Path), text("winner_scope", "Scope").as(Tag).under("winner"),
			count("machines", "Machines").in(Red), moment("last_seen", "Last seen"),
		},
	}
}
