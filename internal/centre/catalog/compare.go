package catalog

import "slices"

// side is a way to split verdicts for a comparison.
type side struct {
	name, title, description string
	// value labels a verdict, and is empty where it belongs to no side.
	value string
}

func sides() []side {
	return []side{
		{"rival", "Rival", "Declared contests only, since an automatic one exists only where there is a rival.",
			"multiIf(NOT declared, '', rival_installed, 'with', 'without')"},
		{"guard", "Guard", "What the hook enforced for the contest.", "transform(guard, [''], ['off'])"},
		{"reminder", "Reminder", likeForLike, reminderSide},
		{"version", "Version", "The intended skill's version, where it is known.", "intended_version"},
		{"model", "Model", "The first model that answered.", "model"},
		{"agent", "Agent", "Agents differ in their models and their users too.", "agent"},
	}
}

const (
	comparedVerdicts = "verdicts WHERE " + eligible + " AND $time(started_at) AND $filters(verdicts)"
	usedIntended     = "countIf(outcome IN ('intended', 'both'))"
)

const (
	inReminders = inDecisions + " AND action = 'remind'"
	likeForLike = "Only the contests and agents that had any reminder, and no session in which the person typed the skill."
	// reminderSide leaves out the verdicts that could have had no reminder, and
	// would so differ from the reminded ones by more than that.
	reminderSide = `multiIf(NOT declared OR (agent, lower(contest)) NOT IN (SELECT agent, lower(contest) ` + inReminders + `), '',
  (` + sessionKey + `, lower(contest)) IN (SELECT ` + sessionKey + `, lower(skill) FROM uses WHERE $time(started_at) AND $filters(uses) AND via = 'user'), '',
  (` + sessionKey + `, lower(contest)) IN (SELECT ` + sessionKey + `, lower(contest) ` + inReminders + `), 'with', 'without')`
)

func comparison() Dashboard {
	dashboard := Dashboard{
		Name: "compare", Title: "Compare",
		Description: "Rates side by side. A difference may be chance, and is no proof of cause: “skilltail compare” gives its 95% interval.",
		Variables:   commonVariables(),
	}
	for _, s := range sides() {
		dashboard.Panels = append(dashboard.Panels, Panel{
			Kind: Table, Title: "By " + s.name, Width: FullWidth, Query: s.rates(), Empty: nobodyAsked,
			Description: s.description + " For intervals, run “skilltail compare --by " + s.name + "”.",
		})
	}
	return dashboard
}

func (s side) rates() *Query {
	labels, order, columns := s.value+" AS side", "eligible DESC, side", []Column{text("side", s.title)}
	groups := "FROM " + comparedVerdicts + "\nGROUP BY side"
	switch s.name {
	case "rival": // labels each group, and not each verdict
		groups = "FROM " + comparedVerdicts + "\nGROUP BY declared, rival_installed"
	case "version": // a version means something only within its skill
		labels, order, columns = "any(contest) AS skill, any(intended_version) AS side", "skill, min(started_at), side", []Column{text("skill", "Contest"), columns[0].as(Digest)}
		groups = groupedBy("contest, intended_version", comparedVerdicts)
	}
	return &Query{
		Name: "compare-by-" + s.name, Title: "Rates by " + s.name, Limit: 100,
		SQL: "SELECT " + labels + `, ` + machineCount + ` AS machines, count() AS eligible,
  ` + usedIntended + ` / eligible AS intended_rate,
  countIf(outcome = 'substituted') / eligible AS substitution_rate,
  countIf(outcome = 'neither') / eligible AS neither_rate,
  sum(checks_decided) AS decided, sum(checks_met) / nullIf(decided, 0) AS fidelity
` + groups + " HAVING side != '' ORDER BY " + order,
		Columns: append(columns,
			count("machines", "Machines"), count("eligible", "Asked"),
			ratio("intended_rate", "Intended use").in(Green), ratio("substitution_rate", "Substitution rate").in(Red),
			ratio("neither_rate", "Neither-used rate").in(Orange), count("decided", "Constraints decided"), ratio("fidelity", "Fidelity").in(Green)),
	}
}

// ComparisonSums returns the query that gives the parts of every compared rate
// for each side, machine and UTC day, the earliest first. By is "rival",
// "guard", "reminder", "version", "model" or "agent". Anything else makes one side, "all".
func ComparisonSums(by string) *Query {
	value, all := "'all'", sides()
	if i := slices.IndexFunc(all, func(s side) bool { return s.name == by }); i >= 0 {
		value = all[i].value
	}
	return &Query{
		Name: "compare-sums", Title: "Sums for a comparison",
		SQL: "SELECT " + value + ` AS side, machine, toUInt32(toDate(started_at, 'UTC')) AS day,
  uniqExact(` + sessionHash + `) AS sessions, count() AS eligible, ` + usedIntended + ` AS intended,
  countIf(outcome = 'substituted') AS substituted, countIf(outcome = 'neither') AS neither,
  uniqExactIf(` + sessionHash + `, checks_decided > 0) AS checked_sessions, sum(checks_decided) AS decided, sum(checks_met) AS met
FROM ` + comparedVerdicts + "\nGROUP BY side, machine, day HAVING side != '' ORDER BY min(started_at), side, machine",
		Columns: []Column{
			text("side", "Side"), text("machine", "Machine"), count("day", "Days since 1970"),
			count("sessions", "Sessions"), count("eligible", "Asked"), count("intended", "Intended"),
			count("substituted", "Substituted"), count("neither", "Neither used"),
			count("checked_sessions", "Sessions with a decided constraint"), count("decided", "Decided"), count("met", "Met"),
		},
	}
}
