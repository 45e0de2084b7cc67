package catalog

import "slices"

// side is a way to split verdicts for a comparison.
type side struct {
	name, title, description string
	// among holds for the verdicts that may have a side. label names that side,
	// and is empty where it is not known.
	among, label string
	// baseline is the side that the others are set against. Where it is empty,
	// that is the largest.
	baseline string
}

// sideOf labels any verdict, and is empty where it belongs to no side.
func sideOf(among, label string) string { return "if(" + among + ", " + label + ", '')" }

func sides() []side {
	return []side{
		{"rival", "Rival", "Declared contests only, since an automatic one exists only where there is a rival.",
			"declared", rivalLabel, "without"},
		{"guard", "Guard", guardableNote, guardable, guardLabel, "off"},
		// As part of the label, remindable's sets are searched for the declared verdicts alone.
		{"reminder", "Reminder", likeForLike, "declared", sideOf(remindable, reminderLabel), "without"},
		{"version", "Version", "The intended skill's version, where it is known, against the one before.", "true", "intended_version", ""},
		{"model", "Model", "The first model that answered.", "true", "model", ""},
		{"agent", "Agent", "Agents differ in their models and their users too.", "true", "agent", ""},
	}
}

const (
	comparedVerdicts = "verdicts WHERE " + eligible + " AND $time(started_at) AND $filters(verdicts)"
	rivalLabel       = "if(rival_installed, 'with', 'without')"
	// agentsContest and verdictHash are mixed hashes, which a set holds more cheaply than names.
	agentsContest = "(cityHash64(agent) + 3 * cityHash64(contest))"
	verdictHash   = "(session_hash + 3 * cityHash64(contest))"
	usedIntended  = "countIf(outcome IN ('intended', 'both'))"
)

const (
	guardableNote = "Only sessions with a rival installed, in the contests and agents that had any guard."
	noGuardable   = "No session that asked had both a guard and a rival installed, so there is nothing to compare."
	// guardable leaves out the verdicts that a guard could not have changed, which
	// would flatter the side without one.
	guardable = "(rival_installed AND " + agentsContest + " IN (\n  SELECT DISTINCT " + agentsContest +
		" FROM " + contestedVerdicts + " AND " + hadGuard + "))"
	// contestedVerdicts are those that settle what is guardable. No link narrows them.
	contestedVerdicts = "verdicts WHERE " + eligible + " AND $time(started_at) AND $filters(verdicts.any) AND rival_installed"
	hadGuard          = "guard NOT IN ('', 'off')"
	guardLabel        = "transform(guard, [''], ['off'])"
)

const (
	inReminders = inDecisions + " AND action = 'remind'"
	likeForLike = "Only the contests and agents that had any reminder, and no session in which the person typed the skill."
)

// Reminders, typed skills and contests are matched in any case.
var (
	foldedInAgent   = hashOf("agent, lower(contest)")
	foldedInSession = mixed("session_hash", hashOf("lower(contest)"))
	// remindable leaves out the verdicts that could have had no reminder, and
	// would so differ from the reminded ones by more than that.
	remindable = "(declared AND " + foldedInAgent + " IN (SELECT " + foldedInAgent + " " + inReminders + ")\n  AND " + foldedInSession +
		" NOT IN (SELECT " + mixed("session_hash", hashOf("lower(skill)")) + " FROM " + selected("uses") + " AND via = 'user'))"
	reminderLabel = "if(" + foldedInSession + " IN (SELECT " + foldedInSession + " " + inReminders + "), 'with', 'without')"
)

func comparison() Dashboard {
	dashboard := Dashboard{
		Name: "compare", Title: "Compare",
		Description: "Rates side by side, each with its 95% interval. A row's command tests its difference from the baseline, which is no proof of cause.",
		Variables:   commonVariables(),
	}
	for _, s := range sides() {
		dashboard.Panels = append(dashboard.Panels, Panel{
			Kind: Table, Title: "By " + s.name, Width: FullWidth, Query: s.rates(), Empty: s.empty(),
			Description: s.description,
		})
	}
	return dashboard
}

func (s side) empty() string {
	switch s.name {
	case "rival":
		return "No prompt asked for a declared contest here."
	case "guard":
		return noGuardable
	case "reminder":
		return "No session that asked could have had a reminder, so there is nothing to compare."
	case "version", "model":
		return "No session that asked has a known " + s.name + "."
	}
	return nobodyAsked
}

// ComparisonSums returns the query that gives the parts of every compared rate
// for each side, machine and UTC day, the earliest first. By is "rival",
// "guard", "reminder", "version", "model" or "agent". Anything else makes one side, "all".
func ComparisonSums(by string) *Query {
	value, all := "'all'", sides()
	if i := slices.IndexFunc(all, func(s side) bool { return s.name == by }); i >= 0 {
		value = sideOf(all[i].among, all[i].label)
	}
	return &Query{
		Name: "compare-sums", Title: "Sums for a comparison",
		SQL: "SELECT " + value + ` AS side, machine, toUInt32(toDate(started_at, 'UTC')) AS day,
  uniqExact(session_hash) AS sessions, count() AS eligible, ` + usedIntended + ` AS intended,
  countIf(outcome = 'substituted') AS substituted, countIf(outcome = 'neither') AS neither,
  uniqExactIf(session_hash, checks_decided > 0) AS checked_sessions, sum(checks_decided) AS decided, sum(checks_met) AS met
FROM ` + comparedVerdicts + "\nGROUP BY side, machine, day HAVING side != '' ORDER BY min(started_at), side, machine",
		Columns: []Column{
			text("side", "Side"), text("machine", "Machine"), count("day", "Days since 1970"),
			count("sessions", "Sessions"), count("eligible", "Asked"), count("intended", "Intended"),
			count("substituted", "Substituted"), count("neither", "Neither used"),
			count("checked_sessions", "Sessions with a decided constraint"), count("decided", "Decided"), count("met", "Met"),
		},
	}
}
