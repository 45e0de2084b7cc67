package catalog

// Silence alone is no fault, since laptops sleep. But they go to sleep one by
// one, whereas a broken pipeline silences them all in the same two minutes.
func pipelineStalled() Alert {
	const name, title, days = "pipeline-stalled", "Pipeline stalled", 7
	return Alert{
		Name: name, Title: title, Severity: "critical", Lookback: lookback(days), OnHeartbeats: true,
		Summary: "Events are not arriving: {cause}. Machines affected: {collectors}.",
		Remedy:  "If all fell silent, check NATS, and the ingesters' /readyz and logs. If reading is paused, run skilltail status on those machines. Events wait meanwhile.",
		Link:    Link{Title: "See the machines", Dashboard: "pipeline-health"},
		Query: &Query{
			Name: name, Title: title,
			SQL: `SELECT cause, collectors FROM (
  SELECT 'all collectors fell silent at once' AS cause, count() AS collectors
  FROM (SELECT received_at, max(received_at) OVER () AS latest FROM heartbeats WHERE received_at > $now - INTERVAL 7 DAY)
  WHERE latest < $now - INTERVAL 10 MINUTE AND received_at >= latest - INTERVAL 2 MINUTE
  HAVING collectors >= 3
  UNION ALL
  SELECT 'reading is paused' AS cause, count() AS collectors
  FROM heartbeats WHERE paused AND received_at >= $now - INTERVAL 10 MINUTE
  HAVING collectors > 0
) ORDER BY cause`,
			Columns: []Column{text("cause", "Cause"), count("collectors", "Machines")},
		},
	}
}

// Transcripts are counted, not records: a change may touch only the few records
// that load a skill, and one damaged file may hold any number.
func parserOutdated() Alert {
	const name, title = "parser-outdated", "Agent's version not understood"
	return Alert{
		Name: name, Title: title, Severity: "warning", Lookback: lookback(1),
		Summary: "skilltail does not fully understand {agent} {agent_version}, so its counts may be too low. Transcripts affected in the last 24 hours: {transcripts}.",
		Remedy:  "Run skilltail scan on an affected machine to see the lines and causes. Upgrade skilltail, or report the version of {agent} to its maintainers.",
		Link:    Link{Title: "See the agents' versions", Dashboard: "pipeline-health"},
		Query: &Query{
			Name: name, Title: title,
			SQL: `SELECT agent, if(readings.agent_version = '', '(version unknown)', readings.agent_version) AS agent_version,
  countIf(unreadable > 0 OR unattributed > 0) AS transcripts
FROM readings WHERE at > $now - INTERVAL 24 HOUR AND at <= $now
GROUP BY agent, agent_version
HAVING countIf(unreadable > 0) >= greatest(3, count() / 10) OR countIf(unattributed > 0) >= greatest(3, count() / 4)
ORDER BY transcripts DESC, agent, agent_version`,
			Columns: []Column{text("agent", "Agent"), text("agent_version", "Version"), count("transcripts", "Transcripts")},
		},
	}
}
