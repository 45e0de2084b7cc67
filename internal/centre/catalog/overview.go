package catalog

func overview() Dashboard {
	trends := ratesOverTime()
	const askedTrend = "Of the verdicts that asked, by their session's start."
	return Dashboard{
		Name: "overview", Title: "Overview",
		Description: "Are the intended skills the ones that run?",
		Variables:   commonVariables(),
		Panels: []Panel{
			substitutionRate().saying("Asked for a skill's job, and only a rival ran.").opening("substitution", "See the rivals"),
			neitherRate().saying("Asked for a skill's job, and no skill in its contest ran.").opening("neither-used", "See the contests"),
			shadowingRate().opening("silent-shadowing", "See the copies and machines"),
			Panel{
				Kind: Stat, Title: "Collectors reporting", Description: "Heard in this range, idle or not. Only the team filter applies.", Width: 6,
				Query: reporting(), Values: []string{"collectors"}, Empty: "No collector has reported, so the other figures say nothing yet.",
				Of: &Denominator{Part: "active", Whole: "collectors", Noun: "heard in the last 24 hours"},
			}.opening("pipeline-health", "See the collectors"),
			{
				Kind: TimeSeries, Title: "Substitution trend", Description: askedTrend, Width: 8,
				Query: trends, Values: []string{"substitution_rate"}, Empty: "No prompt that asked for a skill got only a rival.",
			},
			{
				Kind: TimeSeries, Title: "Neither-used trend", Description: askedTrend, Width: 8,
				Query: trends, Values: []string{"neither_rate"}, Empty: "No prompt that asked for a skill went without one.",
			},
			{
				Kind: TimeSeries, Title: "Silent-shadowing trend", Description: "Of all sessions, by their start.", Width: 8,
				Query: shadowingRateOverTime(), Values: []string{"rate"}, Empty: nothingHidden,
			},
			{
				Kind: Table, Title: "Worst contests", Width: FullWidth,
				Description: "Where the most requests missed the intended skill.",
				Query:       worstContests(), Empty: "No request missed a contested skill. " + howContestsArise,
				Links: append(filterBy("repo"), drill("skill", "skill", "See this skill here", "skill", "repo")),
			},
			{
				Kind: Table, Title: "Hidden skills", Description: "Silent shadows, on the most machines first.", Width: 14,
				Query: hiddenSkills(), Empty: nothingHidden,
				Links: []Link{drill("skill", "silent-shadowing", "See the machines, and what to do", "skill", "repo")},
			},
			latestUsesPanel(),
		},
	}
}

func ratesOverTime() *Query {
	return &Query{
		Name: "rates-over-time", Title: "Rates over time",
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
		SQL: `SELECT skill, repo, winner, winner_scope, uniqExact(machine) AS machines, max(started_at) AS last_seen
FROM shadows WHERE silent AND $time(started_at) AND $filters(shadows)
GROUP BY skill, repo, winner, winner_scope ORDER BY machines DESC, last_seen DESC, skill, repo, winner, winner_scope`,
		Columns: []Column{
			text("skill", "Skill"), text("repo", "Repository").under("skill"),
			text("winner", "Hidden by").as(Path), text("winner_scope", "Scope").as(Tag).under("winner"),
			count("machines", "Machines").in(Red), moment("last_seen", "Last seen"),
		},
	}
}
