package catalog

const (
	// heardLately allows for several missed heartbeats.
	heardLately  = "received_at > now() - INTERVAL 10 MINUTE"
	noHeartbeats = "No machine has been heard."
	// heardMachines ignores the range, or a short one would hide those that have fallen silent.
	heardMachines = "machines WHERE heard AND $filters(machines)"
)

func pipelineHealth() Dashboard {
	totals := collectorTotals()
	stat := func(title, description, value string) Panel {
		return Panel{
			Kind: Stat, Title: title, Description: description, Width: 6,
			Query: totals, Values: []string{value}, Of: &Denominator{Whole: "collectors", Noun: "machines"}, Empty: noHeartbeats,
		}
	}
	return Dashboard{
		Name: "pipeline-health", Title: "Pipeline health",
		Description: "Do events arrive, and are the agents' transcripts understood?",
		Variables:   []string{"team"},
		Panels: []Panel{
			stat("Online", "Heard in the last 10 minutes. The rest may be asleep.", "online"),
			stat("Silent", "Not heard for three days, so the figures lack their sessions.", "silent"),
			stat("Paused", "Reading waited at the last heartbeat, as for a full outbox or disk.", "stopped"),
			stat("Behind", "At the last heartbeat, events had waited over 10 minutes, or over 100 transcripts were unread.", "behind"),
			{
				Kind: Table, Title: "Machines", Width: FullWidth,
				Description: "As of each one's last heartbeat, the silent and the troubled first. Run skilltail status on a machine for the remedy.",
				Query:       collectorStates(), Empty: noHeartbeats,
			},
			{
				Kind: Table, Title: "Agents' versions", Width: 16,
				Description: "Transcripts changed in this range. Where many have unreadable records or unattributed calls, counts may be too low.",
				Query:       understanding(), Empty: "No transcript changed in this range.",
			},
			{
				Kind: Table, Title: "Machines' releases", Description: "Shows how far an upgrade has come.", Width: 8,
				Query: collectorReleases(), Empty: noHeartbeats,
			},
		},
	}
}

// isBehind compares two times of one clock, so it holds even if that is wrong.
// A few transcripts are unread whenever agents are at work.
const isBehind = "(at > oldest_queued_at + INTERVAL 10 MINUTE OR pending_files > 100)"

func collectorTotals() *Query {
	return &Query{
		Name: "collector-totals", Title: "Machines",
		SQL: `SELECT count() AS collectors, countIf(` + heardLately + `) AS online, countIf(paused) AS stopped, countIf(` + isBehind + `) AS behind,
  countIf(` + isSilent + `) AS silent
FROM ` + heardMachines,
		Columns: []Column{
			count("collectors", "Machines"), count("online", "Online"), count("stopped", "Paused").in(Red), count("behind", "Behind").in(Orange),
			count("silent", "Silent").in(Red),
		},
	}
}

// A heartbeat that waited in NATS looks like one from a slow clock.
func collectorStates() *Query {
	return &Query{
		Name: "collector-states", Title: "Machines", Limit: 20,
		SQL: `SELECT collector, machine, team,
  multiIf(` + isSilent + `, 'silent', paused, 'paused', ` + isBehind + `, 'behind',
    at > received_at + INTERVAL 5 MINUTE, 'clock ahead', at < received_at - INTERVAL 5 MINUTE, 'late or clock behind',
    NOT (` + heardLately + `), 'offline', degraded, 'polling', 'ok') AS state,
  version, pending_files, outbox_batches, outbox_bytes, faults, received_at AS last_heard
FROM ` + heardMachines + `
ORDER BY state != 'silent', state IN ('ok', 'offline', 'polling'), paused DESC, outbox_bytes DESC, pending_files DESC, faults DESC, collector`,
		Columns: []Column{
			text("collector", "Machine ID"), text("machine", "Machine").under("collector"), text("team", "Team"), text("state", "State").as(Tag),
			text("version", "Release"), count("pending_files", "Files to read"), count("outbox_batches", "Batches queued"),
			count("outbox_bytes", "Bytes queued"), count("faults", "Faults").in(Orange), moment("last_heard", "Last heard"),
		},
	}
}

func understanding() *Query {
	return &Query{
		Name: "understanding", Title: "Agents' versions", Limit: 12,
		SQL: `SELECT agent, agent_version, uniqExactIf(collector, NOT ephemeral) AS machines, count() AS files,
  countIf(unreadable > 0) AS unreadable_files, countIf(unattributed > 0) AS unattributed_files, max(at) AS last_seen
FROM readings WHERE $time(at) AND $filters(readings)
GROUP BY agent, agent_version ORDER BY unreadable_files + unattributed_files DESC, last_seen DESC, agent, agent_version`,
		Columns: []Column{
			text("agent", "Agent"), text("agent_version", "Version").under("agent"), count("machines", "Machines"), count("files", "Transcripts"),
			count("unreadable_files", "With unreadable").in(Red), count("unattributed_files", "With unattributed").in(Orange), moment("last_seen", "Last seen"),
		},
	}
}

func collectorReleases() *Query {
	return &Query{
		Name: "collector-releases", Title: "Machines' releases", Limit: 12,
		SQL: `SELECT version, os, count() AS collectors FROM ` + heardMachines + `
GROUP BY version, os ORDER BY collectors DESC, version, os`,
		Columns: []Column{text("version", "Release"), text("os", "System").as(Tag), count("collectors", "Machines")},
	}
}

// Who was heard lately never depends on the range, or a past day would look like
// an outage. Sessions stand in for a collector that sends no heartbeat, and are
// filtered as heartbeats are.
func reporting() *Query {
	return &Query{
		Name: "reporting", Title: "Machines reporting",
		SQL: `SELECT uniqExact(collector) AS collectors, uniqExactIf(collector, last_heard >= now() - INTERVAL 1 DAY) AS active
FROM (
  SELECT collector, received_at AS last_heard FROM heartbeats WHERE $filters(heartbeats)
  UNION ALL SELECT collector, max(ended_at) FROM sessions
  WHERE ($time(started_at) OR started_at >= now() - INTERVAL 1 DAY) AND $filters(heartbeats) AND NOT ephemeral GROUP BY collector
) WHERE collector NOT IN (SELECT collector FROM enrolments WHERE revoked)`,
		Columns: []Column{count("collectors", "Machines"), count("active", "Heard in the last 24 hours")},
	}
}
