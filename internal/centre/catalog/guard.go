package catalog

import "slices"

const (
	noDecisions = "The guard has not stepped in. Run “skilltail hook install”, and set a contest's “guard” to warn or deny in .skilltail.yaml."
	// inDecisions selects decisions by their session's start, as every panel does.
	inDecisions = "FROM decisions WHERE $time(started_at) AND $filters(decisions)"
	// inCalls leaves out the decisions on prompts, which would swell the totals of those on calls.
	inCalls = inDecisions + " AND action NOT IN ('remind', 'allow')"
	// turnRate counts sessions, so that a model that tries three routes to a rival counts once.
	turnRate = `uniqExactIf((` + sessionKey + `, contest), action = 'deny' AND contest != '') AS stopped,
  uniqExactIf((` + sessionKey + `, contest), action = 'deny' AND then_intended) AS turned,
  turned / nullIf(stopped, 0) AS turn_rate`
	actionCounts = "countIf(action = 'deny') AS denials, countIf(action = 'warn') AS warnings"
)

func guard() Dashboard {
	totals := guardTotals()
	return Dashboard{
		Name: "guard", Title: "Guard",
		Description: "What the hook denied or warned of, and whether the model then turned to the intended skill.",
		Variables:   commonVariables(),
		Panels: []Panel{
			{
				Kind: Stat, Title: "Turned to the intended skill", Width: 8,
				Description: "Of the sessions that were denied a rival, those that used the intended skill afterwards. A session counts once for each contest.",
				Query:       totals, Values: []string{"turn_rate"}, Empty: "No rival was denied.",
				Of: &Denominator{Part: "turned", Whole: "stopped", Noun: "denied a rival"},
			},
			{
				Kind: Stat, Title: "Denials", Description: "Calls that were refused, for a rival or a rule.", Width: 8,
				Query: totals, Values: []string{"denials"}, Empty: "The guard has not stepped in.", Of: &Denominator{Whole: "decisions", Noun: "decisions"},
			},
			{
				Kind: Stat, Title: "Warnings", Description: "Calls that were let through with a warning.", Width: 8,
				Query: totals, Values: []string{"warnings"}, Empty: "The guard has not stepped in.", Of: &Denominator{Whole: "decisions", Noun: "decisions"},
			},
			{
				Kind: TimeSeries, Title: "Denials and warnings over time", Description: "By their session's start.", Width: FullWidth,
				Query: guardOverTime(), Values: []string{"denials", "warnings"}, Empty: noDecisions,
			},
			{
				Kind: Table, Title: "By contest", Description: "Where few sessions turn, check that the intended skill is offered.", Width: FullWidth,
				Query: guardContests(), Empty: noDecisions, Links: []Link{drill("skill", "skill", "See this skill", "skill")},
			},
			{
				Kind: Table, Title: "With and without the guard", Description: guardableNote + " " + eligibleNote, Width: FullWidth,
				Query: guardEffect(), Empty: noGuardable,
			},
			{
				Kind: Table, Title: "Reminders", Width: FullWidth,
				Description: "Prompts on which the hook told the model which skill is meant. To see whether that helps, run “skilltail compare --by reminder”.",
				Query:       guardReminders(), Empty: "No reminder was given. Set “remind: true” on a contest in .skilltail.yaml.",
				Links: []Link{drill("skill", "skill", "See this skill", "skill")},
			},
			{
				Kind: Table, Title: "By rule", Description: "The policy's rules hold whichever skill is in use.", Width: FullWidth,
				Query: guardRules(), Empty: "No call would have broken one of the policy's rules.",
			},
			{
				Kind: Table, Title: "Latest decisions", Description: "The newest first.", Width: FullWidth,
				Query: guardDecisions(), Empty: noDecisions, Links: []Link{toSession()},
			},
		},
	}
}

func actionColumns() []Column {
	return []Column{count("denials", "Denials").in(Purple), count("warnings", "Warnings").in(Orange)}
}

func turnColumns() []Column {
	return append(actionColumns(), count("stopped", "Sessions denied"), count("turned", "Turned"), ratio("turn_rate", "Turn rate").in(Green))
}

func guardTotals() *Query {
	return &Query{
		Name: "guard-totals", Title: "Guard",
		SQL:     "SELECT count() AS decisions, " + actionCounts + ",\n  " + turnRate + "\n" + inCalls,
		Columns: append([]Column{count("decisions", "Decisions")}, turnColumns()...),
	}
}

func guardOverTime() *Query {
	return &Query{
		Name: "guard-over-time", Title: "Denials and warnings over time",
		SQL:     "SELECT $bucket(started_at) AS time, " + actionCounts + "\n" + inDecisions + "\nGROUP BY time ORDER BY time $fill",
		Columns: append([]Column{moment("time", "Time")}, actionColumns()...),
	}
}

func guardContests() *Query {
	return &Query{
		Name: "guard-contests", Title: "Guard, by contest", Limit: 100,
		SQL: "SELECT contest AS skill, " + actionCounts + ",\n  " + turnRate + "\n" + inCalls +
			" AND contest != ''\nGROUP BY skill ORDER BY denials DESC, warnings DESC, skill",
		Columns: append([]Column{text("skill", "Contest")}, turnColumns()...),
	}
}

func guardReminders() *Query {
	return &Query{
		Name: "guard-reminders", Title: "Reminders, by contest", Limit: 100,
		SQL: "SELECT contest AS skill, count() AS reminders, uniqExact(" + sessionKey + `) AS sessions,
  uniqExactIf((` + sessionKey + `), then_intended) AS followed, followed / sessions AS follow_rate
` + inReminders + "\nGROUP BY skill ORDER BY sessions DESC, skill",
		Columns: []Column{
			text("skill", "Contest"), count("reminders", "Reminders"), count("sessions", "Sessions reminded"),
			count("followed", "Then intended"), ratio("follow_rate", "Share").in(Green),
		},
	}
}

func guardRules() *Query {
	return &Query{
		Name: "guard-rules", Title: "Guard, by rule", Limit: 100,
		SQL: "SELECT rule, uniqExact(" + sessionKey + ") AS sessions, " + actionCounts + "\n" + inDecisions +
			" AND rule != ''\nGROUP BY rule ORDER BY denials DESC, warnings DESC, rule",
		Columns: append([]Column{text("rule", "Rule"), count("sessions", "Sessions")}, actionColumns()...),
	}
}

func guardEffect() *Query {
	// The prefix keeps a verdict whose guard is empty from belonging to no side.
	byGuard := side{among: guardable, label: "concat('=', guard)"}
	return &Query{
		Name: "guard-effect", Title: "Rates with and without the guard",
		SQL: `SELECT substring(side, 2) AS guard, eligible, eligible_substituted, substitution_rate, eligible_neither, neither_rate,
  substitution_interval, neither_interval
FROM ` + byGuard.sideRates(noSkill) + `
ORDER BY indexOf(['=off', '=warn', '=ask', '=deny'], toString(side))`,
		Columns: slices.Concat([]Column{text("guard", "Guard").as(Tag)}, askedRateColumns(),
			[]Column{intervalOf("substitution", "substitution_rate"), intervalOf("neither", "neither_rate")}),
	}
}

func guardDecisions() *Query {
	query := &Query{
		Name: "guard-decisions", Title: "Latest decisions", Limit: 20,
		Columns: []Column{
			moment("at", "Time"), text("session", "Session"), text("machine", "Machine").under("session"), text("action", "Action").as(Tag),
			text("reason", "Contest or rule"), viaColumn(), text("rival_dir", "Rival").as(Path), text("turned", "Then intended"),
		},
	}
	return query.long("SELECT "+rowKey+`, at, machine, action, if(rule != '', rule, contest) AS reason, via, rival_dir,
  multiIf(contest = '', '', then_intended, 'yes', 'no') AS turned
`+inDecisions,
		"at DESC, "+newestFirst+", id")
}
