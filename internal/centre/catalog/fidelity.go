package catalog

const (
	noChecks = "No constraint was decided in a session that asked. Add constraints to a contest in .skilltail.yaml."
	// decidedChecks is the FROM clause of every share met.
	decidedChecks = "FROM checks WHERE result != 'unknown' AND " + eligible + " AND $time(started_at) AND $filters(checks)"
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
			Query:  &Query{Name: name, Title: title, SQL: "SELECT " + shareMet + "\n" + decidedChecks + condition, Columns: shareMetColumns()},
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
			{
				Kind: Table, Title: "Most broken", Width: FullWidth,
				Description: "Where the intended skill ran and still broke one, its wording needs work. Otherwise turn on the guard.",
				Query:       brokenConstraints(), Empty: noChecks, Links: []Link{drill("skill", "skill", "See this skill", "skill")},
			},
		},
	}
}

func fidelityByOutcome() *Query {
	return &Query{
		Name: "fidelity-by-outcome", Title: "Fidelity by outcome",
		SQL: `SELECT outcome,
  countIf(exclusive) AS exclusive_decided, countIf(exclusive AND result = 'met') / nullIf(exclusive_decided, 0) AS exclusive_fidelity,
  countIf(NOT exclusive) AS shared_decided, countIf(NOT exclusive AND result = 'met') / nullIf(shared_decided, 0) AS shared_fidelity
` + decidedChecks + `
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
` + decidedChecks + `
GROUP BY time ORDER BY time $fill`,
		Columns: []Column{moment("time", "Time"), count("broken", "Broken").in(Red), count("met", "Met").in(Gray)},
	}
}

func brokenConstraints() *Query {
	return &Query{
		Name: "broken-constraints", Title: "Constraints, the most broken first", Limit: 100,
		SQL: `SELECT contest AS skill, constraint, if(exclusive, 'exclusive', 'shared') AS kind,
  countIf(result = 'broken' AND outcome = 'intended') AS broken_by_intended, ` + shareMet + `
` + decidedChecks + `
GROUP BY skill, constraint, kind ORDER BY broken DESC, skill, constraint, kind`,
		Columns: append([]Column{
			text("skill", "Contest"), text("constraint", "Constraint"), text("kind", "Kind"), count("broken_by_intended", "Broken with the intended skill"),
		}, shareMetColumns()...),
	}
}
