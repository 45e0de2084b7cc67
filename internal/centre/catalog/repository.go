package catalog

func repositoryDetail() Dashboard {
	return Dashboard{
		Name: "repository", Title: "Repository", Subject: "repo",
		Description: "Whether the intended skills run in one repository, which skills it has, and who works there.",
		Variables:   commonVariables("scope", "owner"),
		Panels: []Panel{
			estimatedSubstitutionRate().across(8),
			estimatedNeitherRate().across(8),
			shadowingRate().across(8),
			substitutionRate().across(12),
			neitherRate().across(12),
			takenRequestsPanel(),
			unmetRequestsPanel(),
			substitutionPairsPanel(),
			shadowedMachinesPanel("Hidden skills, and what to do"),
			constraintsPanel(),
			installedVersionsPanel("Skills installed"),
			{
				Kind: Table, Title: "Machines", Description: "Where its sessions ran. The skill filter doesn't narrow this.", Width: FullWidth,
				Query: sessionMachines(), Empty: noSuchSession,
			},
			latestSessionsPanel(),
		},
	}
}

func sessionMachines() *Query {
	return &Query{
		Name: "session-machines", Title: "Sessions, by machine", Limit: 10,
		SQL: `SELECT machine, argMax(team, started_at) AS latest_team, count() AS sessions, max(started_at) AS last_seen
FROM ` + selected("sessions") + " AND NOT ephemeral\nGROUP BY machine ORDER BY sessions DESC, machine",
		Columns: []Column{text("machine", "Machine"), text("latest_team", "Team"), count("sessions", "Sessions"), moment("last_seen", "Last seen")},
	}
}
