package catalog

// TrackedRate is a rate that the digest follows from one period to the next.
type TrackedRate struct {
	// Panel is the Stat that shows the same rate on a dashboard.
	Panel Panel
	// Sums gives the rate's parts for each machine and UTC day, in the columns
	// machine, day, sessions, part and whole.
	Sums *Query
}

// TrackedRates returns the digest's rates, in display order.
func TrackedRates() []TrackedRate {
	const (
		substituted = "outcome = 'substituted'"
		neither     = "outcome = 'neither'"
	)
	asked := selected("verdicts") + " AND " + eligible
	return []TrackedRate{
		tracked(estimatedSubstitutionRate(), dailySums(substituted, selected("requests")+" AND "+isTeams)),
		tracked(estimatedNeitherRate(), dailySums(neither, selected("requests"))),
		tracked(shadowingRate(), dailyShadowSums()),
		tracked(substitutionRate().saying("In a contest, only a rival ran."), dailySums(substituted, asked)),
		tracked(neitherRate().saying("In a contest, no skill ran."), dailySums(neither, asked)),
	}
}

const machineAndDay = "machine, toUInt32(toDate(started_at, 'UTC')) AS day"

func tracked(panel Panel, sql string) TrackedRate {
	return TrackedRate{Panel: panel, Sums: &Query{
		Name: "daily-sums", Title: panel.Title, SQL: sql + "\nGROUP BY machine, day ORDER BY day, machine",
		Columns: []Column{
			text("machine", "Machine"), count("day", "Days since 1970"),
			count("sessions", "Sessions"), count("part", "Part"), count("whole", "Whole"),
		},
	}}
}

// dailySums counts some rows, and those of them that meet a condition.
func dailySums(condition, rows string) string {
	return "SELECT " + machineAndDay + ", uniqExact(session_hash) AS sessions, countIf(" + condition + ") AS part, count() AS whole\nFROM " + rows
}

// dailyShadowSums counts as shadowedShare does.
func dailyShadowSums() string {
	return `SELECT machine, day, sum(seen) AS sessions, sum(hit) AS part, sum(seen) AS whole FROM (
  SELECT ` + machineAndDay + `, uniqExact(session_hash) AS hit, toUInt64(0) AS seen
  FROM ` + selected("shadows") + ` AND silent GROUP BY machine, day
  UNION ALL SELECT ` + machineAndDay + `, toUInt64(0), count()
  FROM ` + selected("sessions") + " AND " + skillIsHere + ` GROUP BY machine, day
)`
}
