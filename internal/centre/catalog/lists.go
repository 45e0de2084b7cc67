package catalog

import "cmp"

// A list shows the rows that a count counted, and the machines that they came from.

const nothingListed = "Nothing matches this time range and these filters."

// list describes the dashboard for one view.
type list struct {
	// noun is a row in the singular, and starts the names of the dashboard and its queries.
	noun, view         string
	title, description string
	// variables are those that links may set, besides the common ones.
	variables []string
	// columns follow those of the session, and selects gives them.
	selects string
	columns []Column
	// order lists the view's columns that settle the order of one session's rows.
	order string
	// bySession is set where a row of the list sums up the view's rows of one session.
	bySession bool
	// from replaces the view's selected rows. It ends in a WHERE clause.
	from string
	// more are further tables.
	more []Panel
}

func (l list) dashboard() Dashboard {
	rows := cmp.Or(l.from, selected(l.view))
	totals := &Query{
		Name: l.noun + "-list-totals", Title: l.title + ": sessions and machines",
		// No session is in two of the groups, since it has one collector.
		SQL: `SELECT sum(group_sessions) AS sessions, uniqExactIfMerge(group_machines) AS machines FROM (
  SELECT ` + distinctSessions + ` AS group_sessions, uniqExactIfState(cityHash64(machine), NOT ephemeral) AS group_machines
  FROM ` + rows + " GROUP BY toUInt8(cityHash64(collector)))",
		Columns: []Column{count("sessions", "Sessions"), count("machines", "Machines")},
	}
	listing := &Query{
		Name: l.noun + "-list-rows", Title: l.title, Limit: 25,
		Columns: append([]Column{
			text("session", "Session"), text("agent", "Agent").under("session"), moment("started_at", "Started"),
			text("machine", "Machine"), text("repo", "Repository").under("machine"),
		}, l.columns...),
	}
	order := newestFirst + ", " + l.order
	if l.bySession {
		listing.longOfGroups(sessionGroups("machine, repo", l.selects, rows), order)
	} else {
		listing.long("SELECT started_at, "+sessionKey+", machine, repo, "+l.order+", "+l.selects+"\nFROM "+rows, order)
	}
	machines := &Query{
		Name: l.noun + "-list-machines", Title: l.title + ", by machine", Limit: 25,
		SQL: "SELECT machine, argMax(team, started_at) AS latest_team, " + distinctSessions + ` AS sessions, max(started_at) AS last_seen
FROM ` + rows + " AND NOT ephemeral\nGROUP BY machine ORDER BY sessions DESC, machine",
		Columns: []Column{text("machine", "Machine"), text("latest_team", "Team"), count("sessions", "Sessions"), moment("last_seen", "Last seen")},
	}
	return Dashboard{
		Name: l.noun + "-list", Title: l.title, Description: l.description,
		Variables: commonVariables(append([]string{"machine", "session", "owner"}, l.variables...)...),
		Panels: append([]Panel{
			{
				Kind: Stat, Title: "Sessions", Description: "A session counts once, however many rows it has below.", Width: 12,
				Query: totals, Values: []string{"sessions"}, Empty: nothingListed,
			},
			{
				Kind: Stat, Title: "Machines", Description: "A CI runner is no machine.", Width: 12,
				Query: totals, Values: []string{"machines"}, Empty: nothingListed,
			},
			{Kind: Table, Title: l.title, Description: "The newest session first.", Width: FullWidth, Query: listing, Empty: nothingListed},
			{Kind: Table, Title: "By machine", Description: "Where those sessions ran.", Width: FullWidth, Query: machines, Empty: nothingListed},
		}, l.more...),
	}
}

// sessionGroups selects sessionKey, started_at, some keys and some sums, for each
// session and value of the keys.
func sessionGroups(keys, sums, rows string) string {
	return "SELECT started_at, " + keysOf(sessionKey+", "+keys) + ", " + sums +
		"\nFROM (SELECT *, " + mixed("session_hash", hashOf(keys)) + " AS group_key FROM " + rows + ")\nGROUP BY started_at, group_key"
}

// listTable shows a list's query under its own title.
func listTable(description string, query *Query) Panel {
	query.Limit = 25
	return Panel{Kind: Table, Title: query.Title, Description: description, Width: FullWidth, Query: query, Empty: nothingListed}
}

// whyNotInRates says whether a verdict or a check is eligible, and if not, why.
const whyNotInRates = "multiIf(NOT asked, 'no: not asked', deliberate, 'no: rival typed', maintenance, 'no: skill edited', 'yes')"

func verdictList() Dashboard {
	return list{
		noun: "verdict", view: "verdicts", title: "Verdicts", description: "The verdicts behind a count: one for each contest in each session.",
		variables: []string{
			"scope", "dir", "digest", "rival", "rival_scope", "rival_dir", "outcome", "offered", "counted",
			"on_purpose", "first", "named", "same_name", "rival_side", "only",
		},
		selects: "contest AS skill, intended_scope, intended_dir, outcome, offered, rival, rival_scope, rival_dir, " + whyNotInRates + " AS in_rates",
		columns: []Column{
			text("skill", "Intended"), text("intended_scope", "Scope").as(Tag).under("skill"), text("intended_dir", "Copy").as(Path).under("skill"),
			text("outcome", "Outcome").as(Tag), text("offered", "Offered").as(Tag),
			text("rival", "Rival that ran"), text("rival_scope", "Scope").as(Tag).under("rival"), text("rival_dir", "Copy").as(Path).under("rival"),
			text("in_rates", "In the rates"),
		},
		order: "id",
	}.dashboard()
}

func requestList() Dashboard {
	return list{
		noun: "request", view: "requests", title: "Requests (estimated)",
		description: "The requests behind a count: prompts that seemed to ask for a skill's job.",
		variables:   []string{"scope", "rival", "rival_scope", "rival_dir", "outcome", "offered", "only"},
		selects:     "skill, scope, dir, outcome, offered, instead, instead_scope, instead_dir",
		columns: []Column{
			text("skill", "Asked for"), text("scope", "Scope").as(Tag).under("skill"), text("dir", "Copy").as(Path).under("skill"),
			text("outcome", "Outcome").as(Tag), text("offered", "Offered").as(Tag),
			text("instead", "Rival that ran"), text("instead_scope", "Scope").as(Tag).under("instead"), text("instead_dir", "Copy").as(Path).under("instead"),
		},
		order: "at, id",
	}.dashboard()
}

func checkList() Dashboard {
	return list{
		noun: "check", view: "checks", title: "Constraints checked", description: "The checks behind a count: one for each constraint in each session.",
		variables: []string{"constraint", "sharing", "result", "outcome", "counted", "only"},
		selects:   checkSelects, columns: checkColumns(), order: "contest, id",
	}.dashboard()
}

// checkSelects selects the columns that checkColumns declares.
const checkSelects = "contest AS skill, constraint, if(exclusive, 'exclusive', 'shared') AS kind, result, outcome, " + whyNotInRates + " AS in_rates"

func checkColumns() []Column {
	return []Column{
		text("skill", "Contest"), text("constraint", "Constraint"), text("kind", "Kind").under("constraint"),
		text("result", "Result").as(Tag), text("outcome", "Outcome").as(Tag), text("in_rates", "In the rates"),
	}
}

// Shadows are counted in sessions, so their list has a row for each session.
func shadowList() Dashboard {
	joined := func(expression string) string {
		return "arrayStringConcat(arraySort(arrayDistinct(groupArray(toString(" + expression + ")))), ', ')"
	}
	return list{
		noun: "shadow", view: "shadows", title: "Shadowed sessions", description: "The sessions behind a count, in which one copy hid another.",
		variables: []string{"scope", "dir", "digest", "rival_scope", "rival_dir", "rival_digest", "shadow", "only"},
		selects:   joined("loser") + " AS hidden, " + joined("winner") + " AS winners, " + joined(shadowKindOf("")) + " AS kinds",
		columns:   []Column{text("hidden", "Hidden copies").as(Path), text("winners", "Hidden by").as(Path), text("kinds", "Kind")},
		bySession: true, order: "repo, machine",
	}.dashboard()
}

func useList() Dashboard {
	return list{
		noun: "use", view: "uses", title: "Uses", description: "The uses behind a count: each time a skill's content reached the model, or its script ran.",
		variables: []string{"scope", "dir", "digest", "route", "only"},
		selects:   "skill, scope, dir, version, " + route + " AS route, part",
		columns: []Column{
			text("skill", "Skill"), text("scope", "Scope").as(Tag).under("skill"), text("dir", "Copy").as(Path),
			text("version", "Version").as(Digest).under("dir"), text("route", "Route").as(Tag), text("part", "Part").as(Tag),
		},
		order: "at, id",
	}.dashboard()
}

func decisionList() Dashboard {
	sessions := &Query{
		Name: "decision-list-sessions", Title: "By session",
		Columns: []Column{
			text("session", "Session"), moment("started_at", "Started"), text("machine", "Machine"),
			text("skill", "Contest"), text("rule", "Rule"), count("decisions", "Decisions"),
		},
	}
	sessions.longOfGroups(sessionGroups("machine, contest, rule", "contest AS skill, count() AS decisions", selected("decisions")),
		newestFirst+", machine, skill, rule")
	return list{
		noun: "decision", view: "decisions", title: "Guard's decisions", description: "The guard's decisions behind a count.",
		variables: []string{"action", "rule", "only"},
		more:      []Panel{listTable("A session counts once for each contest or rule, however often the guard stepped in.", sessions)},
		selects:   "action, contest AS skill, rule, rival, rival_scope, rival_dir, multiIf(contest = '', '', then_intended, 'yes', 'no') AS turned",
		columns: []Column{
			text("action", "Action").as(Tag), text("skill", "Contest"), text("rule", "Rule"), text("rival", "Rival"),
			text("rival_scope", "Scope").as(Tag).under("rival"), text("rival_dir", "Copy").as(Path).under("rival"), text("turned", "Then intended"),
		},
		order: "at, id",
	}.dashboard()
}

// Copies belong to no session, so their list names only machines.
func copyList() Dashboard {
	return Dashboard{
		Name: "copy-list", Title: "Installed copies", Description: "The skill folders behind a count, and the machines that have them.",
		Variables: []string{"repo", "skill", "agent", "team", "machine", "owner", "scope", "state"},
		Panels: []Panel{installedCopiesPanel("Who has which version"), listTable("The machines that have those copies.", &Query{
			Name: "copy-list-machines", Title: "Installed copies, by machine",
			SQL: "SELECT collector, max(host) AS machine, count() AS copies FROM " + currentCopies +
				"\nWHERE $filters(installs.state) GROUP BY collector ORDER BY copies DESC, collector",
			Columns: append(collectorColumns(), count("copies", "Copies")),
		})},
	}
}
