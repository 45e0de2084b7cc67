package catalog

func machineDetail() Dashboard {
	return Dashboard{
		Name: "machine", Title: "Machine", Subject: "machine",
		Description: "One machine's state, the skills that it has, and what went wrong in its sessions.",
		Variables:   commonVariables("machine", "scope", "owner"),
		Panels: []Panel{
			{
				Kind: Table, Title: "Last heartbeat", Description: "How the machine stood then, whatever the time range.", Width: FullWidth,
				Query: machineStates(), Empty: "No heartbeat has come from a machine that matches.",
			},
			estimatedSubstitutionRate().across(8),
			estimatedNeitherRate().across(8),
			shadowingRate().across(8),
			shadowedMachinesPanel("Hidden skills, and what to do"),
			takenRequestsPanel(),
			substitutionPairsPanel(),
			installedCopiesPanel("Skills installed"),
			usedCopiesPanel(),
			latestSessionsPanel(),
		},
	}
}

func shadowedMachinesPanel(title string) Panel {
	return Panel{
		Kind: Table, Title: title, Description: "Silent shadows, the most recently seen first.", Width: FullWidth,
		Query: shadowedMachines(), Empty: nothingHidden,
	}
}

func machineStates() *Query {
	return &Query{
		Name: "machine-states", Title: "Machines, as last heard", Limit: 5,
		SQL: `SELECT machine, collector, team, os, version, if(guards = '', 'unknown', replaceAll(replaceAll(guards, ' ', ', '), '=', ' ')) AS agents,
  pending_files, received_at
FROM machines WHERE heard AND $filters(machines) ORDER BY machine, collector`,
		Columns: []Column{
			text("machine", "Machine"), text("collector", "Id").under("machine"), text("team", "Team"), text("os", "System"),
			text("version", "Release"), text("agents", "Guard"), count("pending_files", "Files to read"), moment("received_at", "Last heard"),
		},
	}
}
