package catalog

func substitution() Dashboard {
	const noSurprises, unchosenNoun = "No contest's skill was substituted, unless on purpose.", "substituted, not on purpose"
	totals, habits := substitutionTotals(), substitutionHabits()
	return Dashboard{
		Name: "substitution", Title: "Substitution",
		Description: "Where a rival ran instead of the skill that was meant to.",
		Variables:   commonVariables("scope", "owner"),
		Panels: []Panel{
			estimatedSubstitutionRate().across(12),
			substitutionRate().across(12),
			takenRequestsPanel(),
			contestedPairsPanel(),
			substitutionHeadline().across(8),
			{
				Kind: Stat, Title: "Both ran (declared)", Description: "The intended skill and a rival ran in the same session.", Width: 8,
				Query: totals, Values: []string{"both"}, Empty: "No contest was judged.",
				Of: &Denominator{Whole: "verdicts", Noun: "judged"},
			},
			{
				Kind: Stat, Title: "Chosen on purpose", Description: "The person typed the rival's own name. These stay out of the declared rate.", Width: 8,
				Query: totals, Values: []string{"on_purpose"}, Empty: "No contest's skill was substituted.",
				Of: &Denominator{Whole: "substituted", Noun: "substituted"},
			},
			{
				Kind: TimeSeries, Title: "Declared outcomes over time", Description: "Every verdict, by its session's start.", Width: 16,
				Query: outcomesOverTime(), Values: []string{"substituted", "both", "neither", "intended"}, Empty: noVerdicts,
			},
			{
				Kind: Bars, Title: "By repository", Description: "Verdicts in which a rival ran.", Width: 8,
				Query: substitutionByRepo(), Values: []string{"substituted", "both"}, Empty: "No contest's rival ran in any repository.",
				Links: filterBy("repo"),
			},
			substitutionPairsPanel(),
			{
				Kind: Stat, Title: "Rival opened first", Description: "Both ran, but the rival reached the model first.", Width: 8,
				Query: habits, Values: []string{"rival_first_rate"}, Empty: "No session ran both sides of a contest.",
				Of: &Denominator{Part: "rival_first", Whole: "both", Noun: "where both ran"},
			},
			{
				Kind: Stat, Title: "Reply named the rival", Description: "Otherwise the final reply gave no hint of which skill had run.", Width: 8,
				Query: habits, Values: []string{"named_rate"}, Empty: noSurprises,
				Of: &Denominator{Part: "replies_naming", Whole: "unchosen", Noun: unchosenNoun},
			},
			{
				Kind: Stat, Title: "Rival had the same name", Description: "These look like the intended skill in the transcript too.", Width: 8,
				Query: habits, Values: []string{"same_name_rate"}, Empty: noSurprises,
				Of: &Denominator{Part: "same_name", Whole: "unchosen", Noun: unchosenNoun},
			},
			{
				Kind: Table, Title: "By agent and model", Description: eligibleNote, Width: FullWidth,
				Query: ratesByModel(), Empty: nobodyAsked, Links: append(filterBy("agent"), filterBy("model")...),
			},
			{
				Kind: Table, Title: "Latest substitutions (declared)", Description: "Leaving out those chosen on purpose.", Width: FullWidth,
				Query: latestSubstitutions(), Empty: noSurprises, Links: append(filterBy("skill"), toSession()),
			},
		},
	}
}

func substitutionRate() Panel {
	return Panel{
		Kind: Stat, Title: "Declared substitution rate", Description: eligibleNote, Width: 6,
		Query: substitutionTotals(), Values: []string{"rate"}, Empty: nobodyAsked,
		Of: &Denominator{Part: "eligible_substituted", Whole: "eligible", Noun: eligibleNoun},
	}
}

func substitutionPairsPanel() Panel {
	return Panel{
		Kind: Table, Title: "Intended → rival (declared)", Width: FullWidth,
		Description: "The first rival that ran in each session. The rate is of the contest's verdicts that asked. A copy is named where there was only one.",
		Query:       substitutionPairs(), Empty: "No contest's rival ran in place of an intended skill, or beside one.",
		Links: []Link{
			drill("skill", "skill", "See this skill", "skill"),
			{Title: "See this rival's uses", Column: "rival", Dashboard: "skill", Set: map[string]string{"skill": "rival"}},
		},
	}
}

func substitutionHeadline() Panel {
	return Panel{
		Kind: Stat, Title: "Substituted (declared)", Width: 6,
		Description: "Only a rival ran. Each contest in each session gets one verdict.",
		Query:       substitutionTotals(), Values: []string{"substituted"}, Empty: "No contest was judged.",
		Of: &Denominator{Whole: "verdicts", Noun: "judged"},
	}
}

func substitutionTotals() *Query {
	return &Query{
		Name: "substitution-totals", Title: "Declared substitution",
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
		Name: "outcomes-over-time", Title: "Declared outcomes over time",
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
FROM verdicts WHERE ` + rivalRan + ` AND $time(started_at) AND $filters(verdicts)
GROUP BY repo ORDER BY count() DESC, repo`,
		Columns: []Column{text("repo", "Repository"), count("substituted", "Substituted").in(Red), count("both", "Both ran").in(Purple)},
	}
}

// substitutionPairs has one row for a contest and a rival's name. The skill
// filter keeps a pair if it names either member, and never changes its figures.
func substitutionPairs() *Query {
	const sole = "if(min(cityHash64(%[1]s)) = max(cityHash64(%[1]s)), toString(any(%[1]s)), '') AS sole_%[1]s"
	return &Query{
		Name: "substitution-pairs", Title: "Intended → rival (declared)", Limit: 100,
		SQL: `SELECT skill, sole_intended_scope AS intended_scope, sole_intended_dir AS intended_dir,
  rival, sole_rival_scope AS rival_scope, sole_rival_dir AS rival_dir, substituted, on_purpose, "both", machines, last_seen,
  eligible_substituted, eligible, eligible_substituted / nullIf(eligible, 0) AS rate
FROM (
  SELECT contest_key, any(contest) AS skill, any(rival) AS rival, ` + eachOf(sole, "intended_scope, intended_dir, rival_scope, rival_dir") + `,
    countIf(outcome = 'substituted') AS substituted,
    countIf(outcome = 'substituted' AND deliberate) AS on_purpose,
    countIf(outcome = 'both') AS "both",
    ` + machineCount + ` AS machines, max(started_at) AS last_seen,
    countIf(outcome = 'substituted' AND ` + eligible + `) AS eligible_substituted,
    max(passes) AS chosen
  FROM (
    SELECT *, cityHash64(contest) AS contest_key, cityHash64(rival) AS rival_key, ` + eitherMember + ` AS passes
    FROM verdicts WHERE $time(started_at) AND $filters(sessions) AND (rival != '' OR ` + rivalRan + `))
  GROUP BY contest_key, rival_key
) AS pairs JOIN (
  SELECT cityHash64(contest) AS contest_key, countIf(` + eligible + `) AS eligible
  FROM verdicts WHERE $time(started_at) AND $filters(sessions) GROUP BY contest_key
) AS contests USING (contest_key)
WHERE chosen AND substituted + "both" > 0 ORDER BY substituted DESC, "both" DESC, skill, rival`,
		Columns: []Column{
			text("skill", "Intended"), text("intended_scope", "Scope").as(Tag).under("skill"), text("intended_dir", "Copy").as(Path).under("skill"),
			text("rival", "Rival that ran"), text("rival_scope", "Scope").as(Tag).under("rival"), text("rival_dir", "Copy").as(Path).under("rival"),
			count("substituted", "Substituted").in(Red), count("on_purpose", "Of which on purpose"), count("both", "Both ran"),
			count("machines", "Machines"), moment("last_seen", "Last seen"),
			count("eligible_substituted", "Asked, substituted"), count("eligible", "Asked"), ratio("rate", "Rate").in(Red),
		},
	}
}

// rivalRan holds for a verdict or a request. Few meet it, so a table of rivals
// reads names only from those, and takes its denominators from a bare count.
const rivalRan = "outcome IN ('substituted', 'both')"

// eitherMember lets the skill filter choose a verdict by its contest or its rival.
const eitherMember = "($filters(verdicts) OR $filters(verdicts.rival))"

// unchosen selects the substitutions that the person did not bring about by
// typing the rival's name.
const unchosen = "outcome = 'substituted' AND NOT deliberate"

func substitutionHabits() *Query {
	return &Query{
		Name: "substitution-habits", Title: "How rivals ran",
		SQL: `SELECT countIf(outcome = 'both') AS "both",
  countIf(outcome = 'both' AND first = 'rival') AS rival_first,
  rival_first / nullIf("both", 0) AS rival_first_rate,
  countIf(` + unchosen + `) AS unchosen,
  countIf(` + unchosen + ` AND named) AS replies_naming,
  replies_naming / nullIf(unchosen, 0) AS named_rate,
  countIf(` + unchosen + ` AND rival = contest) AS same_name,
  same_name / nullIf(unchosen, 0) AS same_name_rate
FROM verdicts WHERE $time(started_at) AND $filters(verdicts)`,
		Columns: []Column{
			count("both", "Both ran"), count("rival_first", "Rival first"), ratio("rival_first_rate", "Rival-first rate").in(Purple),
			count("unchosen", "Substituted, not on purpose"), count("replies_naming", "Reply named it"), ratio("named_rate", "Named rate"),
			count("same_name", "Same name"), ratio("same_name_rate", "Same-name rate"),
		},
	}
}

func ratesByModel() *Query {
	return &Query{
		Name: "rates-by-model", Title: "Declared rates by agent and model", Limit: 30,
		SQL: "SELECT " + keysOf("agent, model") + ", " + askedRates + `
` + groupedBy("agent, model", selected("verdicts")) + ` HAVING eligible > 0 ORDER BY eligible DESC, agent, model`,
		Columns: append([]Column{text("agent", "Agent"), text("model", "Model")}, askedRateColumns()...),
	}
}

func latestSubstitutions() *Query {
	query := &Query{
		Name: "latest-substitutions", Title: "Latest substitutions (declared)", Limit: 10,
		Columns: []Column{
			text("session", "Session"), text("skill", "Intended"), text("repo", "Repository").under("skill"),
			text("rival", "Rival that ran"), text("rival_dir", "Copy").as(Path).under("rival"), text("machine", "Machine"), moment("started_at", "Started"),
		},
	}
	return query.long("SELECT "+rowKey+`, contest AS skill, repo, rival, rival_dir, machine
FROM verdicts WHERE $time(started_at) AND `+eitherMember+" AND "+unchosen,
		newestFirst+", skill, id")
}
