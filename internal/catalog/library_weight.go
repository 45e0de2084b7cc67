package catalog

// heldSkills has a row for each skill that a library holds now. held_since is when
// it took its present standing, whatever versions it has had since. History is
// older than a library's first inventory, so what that found counts from its
// files' last change.
const heldSkills = `(
  SELECT collector, agent, repo, skill, scope, standing, entry_tokens,
    if(began <= first_inventory + INTERVAL 1 MINUTE, least(began, modified), began) AS held_since
  FROM (
    SELECT collector, agent, repo, skill, scope, standing, max(current AND $filters(installs)) AS chosen,
      maxIf(listing_tokens, current) AS entry_tokens, min(modified_at) AS modified, groupArrayIf(until, NOT current AND until > since) AS ends,
      arrayMax(arrayFilter(start -> NOT has(ends, start), groupArray(since))) AS began,
      min(min(since)) OVER (PARTITION BY collector, agent, repo) AS first_inventory
    FROM installs GROUP BY collector, agent, repo, skill, scope, standing)
  WHERE chosen)`

// libraryDays sums up each library's sessions by day, which bounds the size of
// the join. A day is (sessions, first start, last start).
const libraryDays = `(
  SELECT collector, agent, repo, groupArray((n, opened, closed)) AS days,
    sumMap(day_bare) AS bare_in, sumMap(day_unlisted) AS unlisted_in
  FROM (
    SELECT collector, agent, repo, count() AS n, min(started_at) AS opened, max(started_at) AS closed,
      CAST(sumMapIf(bare, arrayWithConstant(length(bare), 1), notEmpty(bare)), 'Map(String, UInt64)') AS day_bare,
      CAST(sumMapIf(unlisted, arrayWithConstant(length(unlisted), 1), notEmpty(unlisted)), 'Map(String, UInt64)') AS day_unlisted
    FROM sessions WHERE $time(started_at) AND $filters(sessions)
    GROUP BY collector, agent, repo, toDate(started_at))
  GROUP BY collector, agent, repo)`

// exposures gives each held skill the sessions that began while it was there.
// Of a day that held_since cuts in two, only the last session is sure to count.
const exposures = `(
  SELECT collector, skill, scope, ` + home + ` AS home, standing, entry_tokens,
    arrayFilter(d -> d.3 >= held_since, days) AS covered,
    toUInt64(arraySum(d -> if(d.2 >= held_since, d.1, 1), covered)) AS exposed,
    arrayMin(d -> if(d.2 >= held_since, d.2, d.3), covered) AS first_start, arrayMax(d -> d.3, covered) AS last_start,
    least(exposed, bare_in[skill] + unlisted_in[skill]) AS dropped
  FROM ` + heldSkills + ` AS held JOIN ` + libraryDays + ` AS activity USING (collector, agent, repo)
  WHERE exposed > 0)`

func deadWeight() *Query {
	return &Query{
		Name: "dead-weight", Title: "Dead weight", Limit: 20,
		SQL: `SELECT skill, scope, home, reason, collectors, sessions, first_session, last_session
FROM (
  SELECT skill, scope, home,
    multiIf(standing = 'shadowed', 'shadowed', NOT ` + listed + `, 'disabled',
      standing = 'name-only' OR dropped * 2 > exposed, 'description-dropped', 'never-chosen') AS reason,
    uniqExact(collector) AS collectors, sum(exposed) AS sessions, min(first_start) AS first_session, max(last_start) AS last_session
  FROM ` + exposures + ` GROUP BY skill, scope, home, reason
) AS candidates LEFT JOIN (
  SELECT skill, groupUniqArray((toString(scope), ` + home + `)) AS used FROM (
    SELECT skill, scope, repo FROM uses WHERE $time(started_at) AND $filters(uses) AND NOT for_edit GROUP BY skill, scope, repo)
  GROUP BY skill
) AS usage USING (skill)
WHERE NOT has(used, (toString(scope), home)) AND NOT has(used, ('unknown', ''))
ORDER BY sessions DESC, skill, scope, home, reason`,
		Columns: append(ownerColumns(), text("reason", "Reason").as(Tag), count("collectors", "Collectors"), count("sessions", "Sessions, at least"),
			moment("first_session", "From"), moment("last_session", "To")),
	}
}
