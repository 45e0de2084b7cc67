package catalog

// Each machine has one vote a day, the share of its requests that a rival
// took, so that a busy one weighs no more than the others. The last 24 hours'
// votes are compared with the 14 days' before by a two-proportion z-test.
func substitutionSpike() Alert {
	const name, title, days = "substitution-spike", "Substitution spike", 15
	return Alert{
		Name: name, Title: title, Severity: "warning", Lookback: lookback(days),
		Summary: "{skill} is substituted far more often than usual: {rival} ran instead of {intended}. Machines in the last 24 hours: {machines}.",
		Remedy:  "Turn off {rival} with skilltail tidy on those machines, narrow its description, or make the description of {intended} say when to use it. Look for a recent change to either.",
		Link:    Link{Title: "See the substitutions", Dashboard: "substitution", Set: map[string]string{"skill": "skill"}},
		Query: &Query{
			Name: name, Title: title,
			SQL: `SELECT skill, hit.1 AS rival, hit.2 AS intended, uniqExact(hit.3) AS machines
FROM (
  SELECT skill, groupArrayArrayIf(taken, age = 0) AS hits,
    countIf(age = 0) AS votes, countIf(age > 0) AS usual_votes,
    avgIf(share, age = 0) AS rate, avgIf(share, age > 0) AS usual_rate, avg(share) AS pooled
  FROM (
    SELECT contest AS skill, collector, intDiv(toUnixTimestamp($now) - toUnixTimestamp(started_at), 86400) AS age,
      avg(outcome = 'substituted') AS share,
      groupUniqArrayIf((if(rival_dir = '', verdicts.rival, rival_dir), intended_dir, collector), outcome = 'substituted') AS taken
    FROM verdicts WHERE ` + eligible + ` AND ` + observedWithin(days) + `
    GROUP BY skill, collector, age
  )
  GROUP BY skill
  HAVING countIf(age = 0 AND share > 0) >= 5 AND usual_votes >= 10
    AND rate - usual_rate >= greatest(0.15, 3.5 * sqrt(pooled * (1 - pooled) * (1 / votes + 1 / usual_votes)))
) ARRAY JOIN hits AS hit
GROUP BY skill, rival, intended ORDER BY machines DESC, skill, rival, intended`,
			Columns: []Column{
				text("skill", "Skill"), text("rival", "Rival").as(Path), text("intended", "Intended copy").as(Path), count("machines", "Machines"),
			},
		},
	}
}
