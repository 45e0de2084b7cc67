package catalog

func substitution() Dashboard {
	totals := substitutionTotals()
	return Dashboard{
		Name: "substitution", Title: "Substitution",
		Description: "Where a rival ran instead of the skill that was meant to.",
		Variables:   commonVariables(),
		Panels: []Panel{
			substitutionHeadline(),
			{
				Kind: Stat, Title: "Substitution rate", Description: eligibleNote, Width: 6,
				Query: totals, Values: []string{"rate"}, Empty: nobodyAsked,
				Of: &Denominator{Part: "eligible_substituted", Whole: "eligible", Noun: eligibleNoun},
			},
			{
				Kind: Stat, Title: "Both ran", Description: "The intended skill and a rival ran in the same session.", Width: 6,
				Query: totals, Values: []string{"both"}, Empty: "No contest was judged.",
				Of: &Denominator{Whole: "verdicts", Noun: "judged"},
			},
			{
				Kind: Stat, Title: "Chosen on purpose", Description: "The person typed the rival's own name. These stay out of the rate.", Width: 6,
				Query: totals, Values: []string{"on_purpose"}, Empty: "Nothing was substituted.",
				Of: &Denominator{Whole: "substituted", Noun: "substituted"},
			},
			{
				Kind: TimeSeries, Title: "Outcomes over time", Description: "Every verdict, by its session's start.", Width: 16,
				Query: outcomesOverTime(), Values: []string{"substituted", "both", "neither", "intended"}, Empty: noVerdicts,
			},
			{
				Kind: Bars, Title: "By repository", Description: "Verdicts in which a rival ran.", Width: 8,
				Query: substitutionByRepo(), Values: []string{"substituted", "both"}, Empty: "No rival ran in any repository.",
				Links: filterBy("repo"),
			},
			{
				Kind: Table, Title: "Intended → rival", Width: FullWidth,
				Description: "The first rival that ran in each session.",
				Query:       substitutionPairs(), Empty: "No rival ran in place of an intended skill, or beside one.",
				Links: append(filterBy("skill"),
					Link{Title: "See this rival's uses", Column: "rival", Dashboard: "what-ran", Set: map[string]string{"skill": "rival"}}),
			},
		},
	}
}

func substitutionHeadline() Panel {
	return Panel{
		Kind: Stat, Title: "Substituted", Width: 6,
		Description: "Only a rival ran. Each contest in each session gets one verdict.",
		Query:       substitutionTotals(), Values: []string{"substituted"}, Empty: "No contest was judged.",
		Of: &Denominator{Whole: "verdicts", Noun: "judged"},
	}
}

func substitutionTotals() *Query {
	return &Query{
		Name: "substitution-totals", Title: "Substitution",
		SQL: `SELECT countIf(outcome = 'substituted') AS substituted,
  countIf(outcome = 'both') AS "both",
  countIf(outcome = 'substituted' AND deliberate) AS on_purpose,
  count() AS verdicts,
  countIf(outcome = 'substituted' AND ` + eligible + `) AS eligible_substituted,
  countIf(` + eligible + `) AS eligible,
  eligible_substituted / nullIf(eligible, 0) AS rate
FROM verdicts WHERE $time(started_at) AND $filters(verdicts)`,
		Columns: []Column{
			count("substituted", "Substituted").in(Red), count("both", "Both ran").in(Purple),
			count("on_purpose", "On purpose"), count("verdicts", "Verdicts"),
			count("eligible_substituted", "Asked, substituted"), count("eligible", "Asked"), ratio("rate", "Rate").in(Red),
		},
	}
}

func outcomesOverTime() *Query {
	return &Query{
		Name: "outcomes-over-time", Title: "Outcomes over time",
		SQL: `SELECT $bucket(started_at) AS time,
  countIf(outcome = 'substituted') AS substituted,
  countIf(outcome = 'both') AS "both",
  countIf(outcome = 'neither') AS neither,
  countIf(outcome = 'intended') AS intended
FROM verdicts WHERE $time(started_at) AND $filters(verdicts)
GROUP BY time ORDER BY time $fill`,
		Columns: []Column{
			moment("time", "Time"), count("substituted", "Substituted").in(Red), count("both", "Both ran").in(Purple),
			count("neither", "Neither used").in(Orange), count("intended", "Intended ran").in(Green),
		},
	}
}

func substitutionByRepo() *Query {
	return &Query{
		Name: "substitution-by-repo", Title: "Substitution by repository", Limit: 7,
		SQL: `SELECT repo, countIf(outcome = 'substituted') AS substituted, countIf(outcome = 'both') AS "both"
FROM verdicts WHERE outcome IN ('substituted', 'both') AND $time(started_at) AND $filters(verdicts)
GROUP BY repo ORDER BY count() DESC, repo`,
		Columns: []Column{text("repo", "Repository"), count("substituted", "Substituted").in(Red), count("both", "Both ran").in(Purple)},
	}
}

func substitutionPairs() *Query {
	return &Query{
		Name: "substitution-pairs", Title: "Intended → rival", Limit: 100,
		SQL: `SELECT contest AS skill, intended_scope, intended_dir, rival, rival_scope, rival_dir,
  countIf(outcome = 'substituted') AS substituted,
  countIf(outcome = 'both') AS "both",
  uniqExact(machine) AS machines,
  max(started_at) AS last_seen
FROM verdicts WHERE outcome IN ('substituted', 'both') AND $time(started_at) AND $filters(verdicts)
GROUP BY skill, intended_scope, intended_dir, rival, rival_scope, rival_dir
ORDER BY substituted DESC, "both" DESC, skill, rival, intended_dir, rival_dir`,
		Columns: []Column{
			text("skill", "Intended"), text("intended_scope", "Scope").as(Tag).under("skill"), text("intended_dir", "Copy").as(Path).under("skill"),
			text("rival", "Rival that ran"), text("rival_scope", "Scope").as(Tag).under("rival"), text("rival_dir", "Copy").as(Path).under("rival"),
			count("substituted", "Substituted").in(Red), count("both", "Both ran"), count("machines", "Machines"), moment("last_seen", "Last seen"),
		},
	}
}
