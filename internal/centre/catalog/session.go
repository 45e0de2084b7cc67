package catalog

func sessionDetail() Dashboard {
	toSkill := drill("skill", "skill", "See this skill", "skill")
	return Dashboard{
		Name: "session", Title: "Session", Subject: "session",
		Description: "What happened to skills in one session, step by step. Choose it from the list.",
		// A skill filter, carried here by a link, would leave gaps in the timeline.
		Variables: []string{"repo", "agent", "model", "team", "machine", "session"},
		Panels: []Panel{
			latestSessionsPanel(),
			{
				Kind: Table, Title: "Timeline", Description: "Each session's steps and the guard's decisions in order, after the copies that were hidden as it began.", Width: FullWidth,
				Query: timeline(), Empty: "No skill was used, changed or hidden, and the guard did not step in.", Links: append(filterBy("session"), toSkill),
			},
			latestRequestsPanel(append(filterBy("session"), toSkill)...),
			{
				Kind: Table, Title: "Verdicts", Description: "One for each contest, and whether it counts towards the declared rates.", Width: FullWidth,
				Query: sessionVerdicts(), Empty: noVerdicts, Links: append(filterBy("session"), toSkill),
			},
			{
				Kind: Table, Title: "Constraints", Description: "What each contest's policy asks for, and whether the session met it.", Width: FullWidth,
				Query: sessionChecks(), Empty: "No constraint was checked. A contest declares them in .skilltail.yaml.",
			},
		},
	}
}

const noSuchSession = "No session matches. A session is found by its start, so try a longer time range."

func latestSessionsPanel() Panel {
	return Panel{
		Kind: Table, Title: "Sessions", Description: "Newest first, whichever skills they used.", Width: FullWidth,
		Query: latestSessions(), Empty: noSuchSession,
	}
}

func sessionChecks() *Query {
	query := &Query{
		Name: "session-checks", Title: "Constraints", Limit: 20,
		Columns: append([]Column{text("session", "Session")}, checkColumns()...),
	}
	return query.long("SELECT "+rowKey+", "+checkSelects+"\nFROM "+selected("checks"),
		newestFirst+", skill, constraint, id")
}

func latestSessions() *Query {
	query := &Query{
		Name: "latest-sessions", Title: "Sessions", Limit: 8,
		Columns: []Column{
			text("session", "Session"), text("evidence", "Evidence").as(Tag).under("session"),
			text("repo", "Repository"), text("branch", "Branch").under("repo"), text("agent", "Agent"), text("model", "Model").under("agent"),
			text("machine", "Machine"), text("team", "Team").under("machine"), moment("started_at", "Started"), moment("ended_at", "Last active"),
		},
	}
	return query.long("SELECT "+rowKey+", evidence, repo, branch, model, machine, team, ended_at FROM "+selected("sessions"),
		newestFirst+", id")
}

func timeline() *Query {
	const identity = "started_at, " + sessionKey
	const steps = `
  SELECT ` + identity + `, 0 AS step, started_at AS at, 'hidden' AS event, concat(if(silent, 'silently, by ', 'by '), winner) AS detail,
    skill, loser AS dir, loser_scope AS scope, loser_version AS version
  FROM shadows WHERE $time(started_at) AND $filters(shadows)
  UNION ALL SELECT ` + identity + `, 1, at,
    transform(action, ['deny', 'warn', 'ask', 'allow', 'remind'], ['denied', 'warned', 'asked', 'allowed', 'reminded'], action),
    concat(if(via = '', '', concat(` + route + `, ', ')), if(action = 'allow', 'by the person, ', 'by the guard, '),
      multiIf(rule != '', concat('for the rule ', rule), action = 'remind', concat('of ', contest), concat('as a rival of ', contest))),
    rival, rival_dir, rival_scope, rival_version
  ` + inDecisions + `
  UNION ALL SELECT ` + identity + `, 2, at, 'failed', concat(` + route + `, ', ', why), skill, dir, '', ''
  FROM failures WHERE $time(started_at) AND $filters(failures)
  UNION ALL SELECT ` + identity + `, 3, at, 'used',
    concat(` + route + `, ', ', part, if(subagent, ', in a subagent', ''), if(rewound, ', taken back', ''),
      if(incidental, ', incidental', '')), skill, dir, scope, version
  FROM uses WHERE $time(started_at) AND $filters(uses)
  UNION ALL SELECT ` + identity + `, 4, at, 'changed', change, skill, dir, scope, ''
  FROM writes WHERE $time(started_at) AND $filters(writes)`
	query := &Query{
		Name: "session-timeline", Title: "Timeline", Limit: 100,
		Columns: []Column{
			text("session", "Session"), moment("at", "When"), text("event", "Event").as(Tag), text("detail", "How"), text("skill", "Skill"),
			text("dir", "Copy").as(Path), text("scope", "Scope").as(Tag).under("dir"), text("version", "Version").as(Digest).under("dir"),
		},
	}
	return query.long(steps, newestFirst+", at, step, skill, dir, detail, event, scope, version")
}

func sessionVerdicts() *Query {
	query := &Query{
		Name: "session-verdicts", Title: "Verdicts", Limit: 20,
		Columns: []Column{
			text("session", "Session"), text("skill", "Contest"), text("intended_dir", "Copy").as(Path).under("skill"), text("outcome", "Outcome").as(Tag),
			text("rival", "Rival"), text("rival_dir", "Copy").as(Path).under("rival"), text("offered", "Offered").as(Tag), text("in_rates", "In the rates"),
		},
	}
	return query.long("SELECT "+rowKey+", contest AS skill, intended_dir, outcome, rival, rival_dir, offered,\n  "+
		whyNotInRates+" AS in_rates FROM "+selected("verdicts"),
		newestFirst+", skill, id")
}
