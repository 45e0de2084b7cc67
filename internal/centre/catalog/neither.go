package catalog

func neitherUsed() Dashboard {
	totals := neitherTotals()
	return Dashboard{
		Name: "neither-used", Title: "Neither used",
		Description: "Where a prompt asked for a skill's job, and neither that skill nor a rival ran.",
		Variables:   commonVariables("scope", "owner"),
		Panels: []Panel{
			estimatedNeitherRate().across(12),
			neitherRate().across(12),
			unmetRequestsPanel(),
			neitherHeadline().across(8),
			{
				Kind: Stat, Title: "Intended skill ran (declared)", Description: "Alone or beside a rival, over the declared rate's denominator.", Width: 8,
				Query: totals, Values: []string{"intended_rate"}, Empty: nobodyAsked,
				Of: &Denominator{Part: "eligible_intended", Whole: "eligible", Noun: eligibleNoun},
			},
			{
				Kind: Stat, Title: "Not fully offered (declared)", Description: "The model was shown only the skill's name, or not even that.", Width: 8,
				Query: totals, Values: []string{"not_offered_rate"},
				Empty: "No contest's skill was passed over, or the transcripts don't say what the model was shown.",
				Of:    &Denominator{Part: "not_offered", Whole: "offer_known", Noun: "where neither ran and the offer is known"},
			},
			{
				Kind: TimeSeries, Title: "Asked, over time", Description: "The verdicts behind the declared rate, by their session's start.", Width: FullWidth,
				Query: neitherOverTime(), Values: []string{"neither", "used"},
				Empty: "No prompt asked for a contest's job. " + howContestsArise,
			},
			{
				Kind: Table, Title: "By how the skill was offered (declared)", Width: FullWidth,
				Description: "A model can hardly choose a skill whose description it never saw.",
				Query:       neitherByOffer(), Empty: nobodyAsked,
			},
			{
				Kind: Table, Title: "Contests", Width: FullWidth,
				Description: "A high rate often means that the skill's description lacks the words that people type.",
				Query:       neitherContests(), Empty: noVerdicts, Links: []Link{drill("skill", "skill", "See this skill", "skill")},
			},
		},
	}
}

func neitherRate() Panel {
	return Panel{
		Kind: Stat, Title: "Declared neither-used rate", Description: eligibleNote, Width: 6,
		Query: neitherTotals(), Values: []string{"rate"}, Empty: nobodyAsked,
		Of: &Denominator{Part: "eligible_neither", Whole: "eligible", Noun: eligibleNoun},
	}
}

func neitherHeadline() Panel {
	return Panel{
		Kind: Stat, Title: "Neither used (declared)", Width: 6,
		Description: "A prompt asked for the job, and no skill in the contest ran.",
		Query:       neitherTotals(), Values: []string{"neither"}, Empty: "No contest was judged.",
		Of: &Denominator{Whole: "verdicts", Noun: "judged"},
	}
}

func neitherTotals() *Query {
	return &Query{
		Name: "neither-totals", Title: "Declared neither used",
		SQL: `SELECT countIf(outcome = 'neither') AS neither,
  countIf(outcome = 'neither' AND offered IN ('bare', 'hidden')) AS not_offered,
  count() AS verdicts,
  countIf(outcome = 'neither' AND ` + eligible + `) AS eligible_neither,
  countIf(outcome IN ('intended', 'both') AND ` + eligible + `) AS eligible_intended,
  countIf(` + eligible + `) AS eligible,
  eligible_neither / nullIf(eligible, 0) AS rate,
  eligible_intended / nullIf(eligible, 0) AS intended_rate,
  countIf(outcome = 'neither' AND offered IN ('whole', 'bare', 'hidden')) AS offer_known,
  countIf(outcome = 'neither' AND offered NOT IN ('whole', 'bare', 'hidden')) AS offer_unknown,
  not_offered / nullIf(offer_known, 0) AS not_offered_rate
FROM verdicts WHERE $time(started_at) AND $filters(verdicts)`,
		Columns: []Column{
			count("neither", "Neither used").in(Orange), count("not_offered", "Not fully offered"), count("verdicts", "Verdicts"),
			count("eligible_neither", "Asked, neither used"), count("eligible_intended", "Asked, intended ran"), count("eligible", "Asked"),
			ratio("rate", "Neither-used rate").in(Orange), ratio("intended_rate", "Intended rate").in(Green),
			count("offer_known", "Offer known"), count("offer_unknown", "Offer unknown"), ratio("not_offered_rate", "Share not fully offered"),
		},
	}
}

func neitherOverTime() *Query {
	return &Query{
		Name: "neither-over-time", Title: "Asked, over time",
		SQL: `SELECT $bucket(started_at) AS time, countIf(outcome = 'neither') AS neither, countIf(outcome != 'neither') AS used
FROM verdicts WHERE ` + eligible + ` AND $time(started_at) AND $filters(verdicts)
GROUP BY time ORDER BY time $fill`,
		Columns: []Column{moment("time", "Time"), count("neither", "Neither used").in(Orange), count("used", "A skill ran").in(Gray)},
	}
}

func neitherContests() *Query {
	return &Query{
		Name: "neither-contests", Title: "Neither used, by contest", Limit: 100,
		SQL: `SELECT contest AS skill,
  countIf(outcome = 'neither') AS neither,
  count() AS verdicts,
  countIf(outcome = 'neither' AND ` + eligible + `) AS eligible_neither,
  countIf(` + eligible + `) AS eligible,
  eligible_neither / nullIf(eligible, 0) AS rate
FROM verdicts WHERE $time(started_at) AND $filters(verdicts)
GROUP BY skill ORDER BY neither DESC, verdicts DESC, skill`,
		Columns: []Column{
			text("skill", "Contest"), count("neither", "Neither used").in(Orange), count("verdicts", "Verdicts"),
			count("eligible_neither", "Asked, neither used"), count("eligible", "Asked"), ratio("rate", "Rate").in(Orange),
		},
	}
}

func neitherByOffer() *Query {
	return &Query{
		Name: "neither-by-offer", Title: "Declared neither used, by how the skill was offered",
		SQL: `SELECT offered,
  multiIf(offered = 'whole', 'Its name and description', offered = 'bare', 'Only its name',
    offered = 'hidden', 'Nothing of the intended copy', 'The transcript does not say') AS meaning,
  count() AS eligible, countIf(outcome = 'neither') AS eligible_neither, eligible_neither / nullIf(eligible, 0) AS rate
FROM verdicts WHERE ` + eligible + ` AND $time(started_at) AND $filters(verdicts)
GROUP BY offered ORDER BY indexOf(['whole', 'bare', 'hidden', 'unknown'], toString(offered))`,
		Columns: []Column{
			text("offered", "Offered").as(Tag), text("meaning", "What the model saw"),
			count("eligible", "Asked"), count("eligible_neither", "Neither used"), ratio("rate", "Rate").in(Orange),
		},
	}
}
