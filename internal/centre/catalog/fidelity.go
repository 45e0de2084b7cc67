package catalog

const (
	noChecks = "No constraint was decided in a session that asked. Add constraints to a contest in .skilltail.yaml."
	// decidedChecks are the rows of every share met.
	decidedChecks = "checks WHERE result != 'unknown' AND " + eligible + " AND $time(started_at) AND $filters(checks)"
	// shareMet selects the columns that shareMetColumns declares.
	shareMet = "countIf(result = 'met') AS met, countIf(result = 'broken') AS broken, count() AS decided, met / nullIf(decided, 0) AS fidelity"
)

func shareMetColumns() []Column {
	return []Column{count("met", "Met").in(Green), count("broken", "Broken").in(Red), count("decided", "Decided"), ratio("fidelity", "Fidelity").in(Green)}
}

func fidelity() Dashboard {
	stat := func(name, title, description, condition string) Panel {
		return Panel{
			Kind: Stat, Title: title, Description: description, Width: 6,
			Query:  &Query{Name: name, Title: title, SQL: "SELECT " + shareMet + "\nFROM " + decidedChecks + condition, Columns: shareMetColumns()},
			Values: []string{"fidelity"}, Empty: "No such constraint was decided.",
			Of: &Denominator{Part: "met", Whole: "decided", Noun: "decided"},
		}
	}
	return Dashboard{
		Name: "fidelity", Title: "Fidelity",
		Description: "The share of a skill's constraints that sessions met, and what is lost when a rival runs.",
		Variables:   commonVariables(),
		Panels: []Panel{
			stat("fidelity-rate", "Fidelity", "Constraints that are not yet known are left out. "+eligibleNote, ""),
			stat("fidelity-intended", "When the intended skill ran", "Constraints met where no rival ran.", " AND outcome = 'intended'"),
			stat("fidelity-substituted", "When substituted", "Constraints met where only a rival ran.", " AND outcome = 'substituted'"),
			stat("fidelity-exclusive", "Exclusive, when substituted", "Those that only the intended skill asks for.", " AND outcome = 'substituted' AND exclusive"),
			{
				Kind: Table, Title: "By outcome, exclusive against shared", Width: FullWidth,
				Description: "A rival that does the job still drops what only the intended skill asks for.",
				Query:       fidelityByOutcome(), Empty: noChecks,
			},
			{
				Kind: TimeSeries, Title: "Constraints over time", Description: "By their session's start.", Width: FullWidth,
				Query: fidelityOverTime(), Values: []string{"broken", "met"}, Empty: noChecks,
			},
			constraintsByOutcomePanel(),
			{
				Kind: Table, Title: "Constraints, all outcomes together", Width: FullWidth,
				Description: "Sessions in which no skill ran count here too, so a low share need not be any skill's fault.",
				Query:       brokenConstraints(), Empty: noChecks, Links: []Link{drill("skill", "skill", "See this skill", "skill")},
			},
		},
	}
}

func constraintsByOutcomePanel() Panel {
	return Panel{
		Kind: Table, Title: "Most broken, by what ran", Width: FullWidth,
		Description: "Each constraint under each outcome, since each has another remedy. Sessions in which a skill ran come first.",
		Query:       constraintsByOutcome(), Empty: noChecks,
		Links: []Link{drill("skill", "skill", "See this skill", "skill"), toSession()},
	}
}

func fidelityByOutcome() *Query {
	return &Query{
		Name: "fidelity-by-outcome", Title: "Fidelity by outcome",
		SQL: `SELECT outcome,
  countIf(exclusive) AS exclusive_decided, countIf(exclusive AND result = 'met') / nullIf(exclusive_decided, 0) AS exclusive_fidelity,
  countIf(NOT exclusive) AS shared_decided, countIf(NOT exclusive AND result = 'met') / nullIf(shared_decided, 0) AS shared_fidelity
FROM ` + decidedChecks + `
GROUP BY outcome ORDER BY indexOf(['intended', 'both', 'substituted', 'neither'], toString(outcome))`,
		Columns: []Column{
			text("outcome", "Outcome").as(Tag),
			count("exclusive_decided", "Exclusive"), ratio("exclusive_fidelity", "Exclusive met").in(Purple),
			count("shared_decided", "Shared"), ratio("shared_fidelity", "Shared met").in(Blue),
		},
	}
}

func fidelityOverTime() *Query {
	return &Query{
		Name: "fidelity-over-time", Title: "Constraints over time",
		SQL: `SELECT $bucket(started_at) AS time, countIf(result = 'broken') AS broken, countIf(result = 'met') AS met
FROM ` + decidedChecks + `
GROUP BY time ORDER BY time $fill`,
		Columns: []Column{moment("time", "Time"), count("broken", "Broken").in(Red), count("met", "Met").in(Gray)},
	}
}

func brokenConstraints() *Query {
	return &Query{
		Name: "broken-constraints", Title: "Constraints, the most broken first", Limit: 100,
		SQL: `SELECT any(contest) AS skill, any(constraint) AS constraint, if(any(exclusive), 'exclusive', 'shared') AS kind,
  countIf(result = 'broken' AND outcome = 'intended') AS broken_by_intended, ` + shareMet + `
` + groupedBy("contest, constraint, exclusive", decidedChecks) + ` ORDER BY broken DESC, skill, constraint, kind`,
		Columns: append([]Column{
			text("skill", "Contest"), text("constraint", "Constraint"), text("kind", "Kind"), count("broken_by_intended", "Broken with the intended skill"),
		}, shareMetColumns()...),
	}
}

// constraintRemedy fits the advice to what ran. The guard only turns a model
// from a rival to the intended skill, so it is no help where no skill ran, or
// where the intended one does no better.
const constraintRemedy = `multiIf(broken = 0, '',
    outcome = 'intended', 'The intended skill ran and still broke it: reword the skill.',
    outcome = 'neither', 'No skill ran: improve the description, or turn on reminders.',
    intended_broken_rate >= broken_rate, 'The intended skill breaks it as often: reword that first.',
    'A rival ran: turn it off with skilltail tidy, or set the guard to deny.')`

func constraintsByOutcome() *Query {
	return &Query{
		Name: "constraints-by-outcome", Title: "Constraints, by what ran", Limit: 20,
		SQL: `SELECT skill, constraint, kind, outcome, broken, decided, broken_rate, ` + constraintRemedy + ` AS remedy, last_broken AS session
FROM (
  SELECT *, max(if(outcome = 'intended', broken_rate, 0)) OVER (PARTITION BY skill, constraint, kind) AS intended_broken_rate
  FROM (
    SELECT any(contest) AS skill, ` + keysOf("constraint, outcome") + `, if(any(exclusive), 'exclusive', 'shared') AS kind,
      countIf(result = 'broken') AS broken, count() AS decided, broken / decided AS broken_rate,
      argMaxIf(session, (started_at, session), result = 'broken') AS last_broken
    ` + groupedBy("contest, constraint, exclusive, outcome", decidedChecks) + `))
ORDER BY broken = 0, outcome = 'neither', broken DESC, skill, constraint, kind, outcome`,
		Columns: []Column{
			text("skill", "Contest"), text("constraint", "Constraint"), text("kind", "Kind").as(Tag).under("constraint"),
			text("outcome", "Outcome").as(Tag), count("broken", "Broken").in(Red), count("decided", "Decided"),
			ratio("broken_rate", "Share broken").in(Red), text("remedy", "What to do"), text("session", "Last broken in"),
		},
	}
}
