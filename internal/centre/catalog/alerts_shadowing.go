package catalog

// shadowMemoryDays is how long a machine's shadow is remembered. It is twice
// the baseline, so that a holiday doesn't make an old shadow look new.
const shadowMemoryDays = 30

const shadowRemedy = "Turn off {winner} with skilltail tidy on those machines, rename it, or make it identical to {loser}. If an installer or a dotfiles repository spreads it, change it there."

// shadowOnsets selects a row for each skill that became silently shadowed for
// a machine's agent in a repository. A shadow that the backfill already shows is
// not new; its collector is. An onset is sure if the machine was observed
// without the shadow, or the repository has a week of history, so that the
// first day of a fleet is no spike. A row is recent in its first 24 hours, and
// remains until a later session there starts without the shadow.
func shadowOnsets() string {
	return `SELECT skill, repo, collector, copies.1 AS winner, copies.2 AS loser, onset,
    onset > $now - INTERVAL 24 HOUR AS recent, last_shadowed >= last_watched AS remains,
    first_watched < onset OR repo_known < onset - INTERVAL 168 HOUR AS sure
  FROM (
    SELECT collector, agent, repo, minIf(started_at, evidence = 'observed') AS first_watched,
      maxIf(started_at, evidence = 'observed') AS last_watched, min(min(started_at)) OVER (PARTITION BY repo) AS repo_known
    FROM sessions WHERE ` + startedWithin(shadowMemoryDays) + `
    GROUP BY collector, agent, repo
  ) AS watched INNER JOIN (
    WITH silent AND evidence = 'observed' AS counted
    SELECT collector, agent, repo, skill, minIf(started_at, counted) AS onset, maxIf(started_at, counted) AS last_shadowed,
      argMinIf((winner, loser), (started_at, winner, loser), counted) AS copies, min(started_at) AS first_known
    FROM shadows WHERE silent AND ` + startedWithin(shadowMemoryDays) + `
    GROUP BY collector, agent, repo, skill HAVING countIf(counted) > 0
  ) AS shadowed USING (collector, agent, repo)
  WHERE first_watched < onset OR first_known = onset`
}

// The threshold is the skill's daily mean of onsets plus four standard
// deviations of a Poisson count, and at least five. Machines count towards it
// whatever their paths, but each pair of paths gets its own row, so that a
// row's labels stay the same while the rollout spreads.
func shadowingSpike() Alert {
	const name, title = "shadowing-spike", "Shadowing spike"
	return Alert{
		Name: name, Title: title, Severity: "critical", Lookback: lookback(shadowMemoryDays),
		Summary: "Silent shadowing of {skill} is spreading: {winner} newly hides {loser}. Machines in the last 24 hours: {machines}.",
		Remedy:  shadowRemedy,
		Link:    Link{Title: "See the machines", Dashboard: "silent-shadowing", Panel: "shadowed-machines", Set: map[string]string{"skill": "skill"}},
		Query: &Query{
			Name: name, Title: title,
			SQL: `SELECT skill, hit.1 AS winner, hit.2 AS loser, uniqExact(hit.3) AS machines
FROM (
  SELECT skill, groupUniqArrayIf((winner, loser, collector), recent AND remains) AS hits,
    uniqExactIf(collector, recent AND remains) AS today,
    uniqExactIf(collector, NOT recent AND onset > $now - INTERVAL 360 HOUR) / 14 AS usual
  FROM (` + shadowOnsets() + `) WHERE sure
  GROUP BY skill HAVING today >= greatest(5, usual + 4 * sqrt(usual))
) ARRAY JOIN hits AS hit
GROUP BY skill, winner, loser ORDER BY machines DESC, skill, winner, loser`,
			Columns: []Column{
				text("skill", "Skill"), text("winner", "Winner").as(Path), text("loser", "Hidden copy").as(Path), count("machines", "Machines"),
			},
		},
	}
}

func newSilentShadow() Alert {
	const name, title = "new-silent-shadow", "New silent shadow"
	return Alert{
		Name: name, Title: title, Severity: "warning", Lookback: lookback(shadowMemoryDays),
		Summary: "{skill} is newly shadowed in {repo}: {winner} hides {loser}. Machines in the last 24 hours: {machines}.",
		Remedy:  shadowRemedy,
		Link:    Link{Title: "See the machines", Dashboard: "silent-shadowing", Panel: "shadowed-machines", Set: map[string]string{"repo": "repo", "skill": "skill"}},
		Query: &Query{
			Name: name, Title: title,
			SQL: `SELECT repo, skill, winner, loser, uniqExact(collector) AS machines
FROM (` + shadowOnsets() + `)
WHERE recent AND remains
GROUP BY repo, skill, winner, loser ORDER BY machines DESC, repo, skill, winner, loser`,
			Columns: []Column{
				text("repo", "Repository"), text("skill", "Skill"),
				text("winner", "Winner").as(Path), text("loser", "Hidden copy").as(Path), count("machines", "Machines"),
			},
		},
	}
}
