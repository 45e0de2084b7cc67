package catalog

import (
	"fmt"
	"strings"

	"github.com/skilltail/skilltail/internal/base/deadweight"
)

// libraryHash identifies what one agent finds in one repository on one machine.
var libraryHash = hashOf("collector, agent, repo")

// heldSkills has a row for each skill that a library holds now. held_since is when
// it took its present standing, whatever versions it has had since. History is
// older than a library's first inventory, so what that found counts from its
// files' last change.
var heldSkills = `(
  SELECT library, collector, repo, skill, scope, standing, entry_tokens,
    if(began <= first_inventory + INTERVAL 1 MINUTE, least(began, modified), began) AS held_since
  FROM (
    SELECT library, ` + keysOf("collector, repo, skill, scope, standing") + `, max(passes) AS chosen,
      maxIf(listing_tokens, current) AS entry_tokens, min(modified_at) AS modified, groupArrayIf(until, NOT current AND until > since) AS ends,
      arrayMax(arrayFilter(start -> NOT has(ends, start), groupArray(since))) AS began,
      min(min(since)) OVER (PARTITION BY library) AS first_inventory
    FROM (SELECT *, ` + libraryHash + ` AS library, ` + hashOf("skill, scope, standing") + ` AS entry, current AND $filters(installs) AS passes FROM installs)
    GROUP BY library, entry)
  WHERE chosen)`

// libraryDays sums up each library's sessions by day, which bounds the size of
// the join. A day is (sessions, first start, last start).
var libraryDays = `(
  SELECT library, groupArray((n, opened, closed)) AS days,
    sumMap(day_bare) AS bare_in, sumMap(day_unlisted) AS unlisted_in
  FROM (
    SELECT ` + libraryHash + ` AS library, count() AS n, min(started_at) AS opened, max(started_at) AS closed,
      CAST(sumMapIf(bare, arrayWithConstant(length(bare), 1), notEmpty(bare)), 'Map(String, UInt64)') AS day_bare,
      CAST(sumMapIf(unlisted, arrayWithConstant(length(unlisted), 1), notEmpty(unlisted)), 'Map(String, UInt64)') AS day_unlisted
    FROM sessions WHERE $time(started_at) AND $filters(sessions)
    GROUP BY library, toDate(started_at))
  GROUP BY library)`

// exposures gives each held skill that meets a condition the sessions that began
// while it was there. Of a day that held_since cuts in two, only the last session is sure to count.
func exposures(condition string) string {
	return `(
  SELECT library, collector, skill, scope, ` + home + ` AS home, standing, entry_tokens, held_since,
    arrayFilter(d -> d.3 >= held_since, days) AS covered,
    toUInt64(arraySum(d -> if(d.2 >= held_since, d.1, 1), covered)) AS exposed,
    arrayMin(d -> if(d.2 >= held_since, d.2, d.3), covered) AS first_start, arrayMax(d -> d.3, covered) AS last_start,
    least(exposed, bare_in[skill] + unlisted_in[skill]) AS dropped
  FROM (SELECT * FROM ` + heldSkills + ` WHERE ` + condition + `) AS held JOIN ` + libraryDays + ` AS activity USING (library)
  WHERE exposed > 0)`
}

// demandKey identifies a name in a library. It goes by standing and not by
// scope, since that is all that also_fit tells of a skill.
func demandKey(name string) string {
	return mixed("library", "cityHash64("+name+")", "cityHash64(toUInt8("+isTeams+"))")
}

// demands counts the requests that each skill fitted, those that an equal one
// answered included. Where none ran, each that was asked for has its own row.
var demands = `(
  SELECT ` + demandKey("fitting") + ` AS demand_key, count() AS fitted
  FROM (
    SELECT ` + libraryHash + ` AS library, scope,
      arrayJoin(arrayConcat([toString(skill)], arrayFilter(peer -> outcome != 'neither', CAST(also_fit, 'Array(String)')))) AS fitting
    FROM requests WHERE $time(started_at) AND $filters(sessions))
  GROUP BY demand_key)`

// matchingCollectors says from when each collector's prompts are known to have
// been matched. An older release sends no requests, and nothing else tells it apart.
const matchingCollectors = `(
  SELECT collector, true AS matches, min(started_at) AS first_request FROM requests GROUP BY collector)`

// withDemand adds to exposures how many requests fitted each, and in how many of
// its sessions one would have been seen. Prompts are matched only against the
// skills that the model may choose, or that another hides.
func withDemand(exposures string) string {
	return `(
  SELECT *, greatest(held_since, first_request) AS watched_since,
    toUInt64(if(matches AND (` + listed + ` OR standing = 'shadowed'),
      arraySum(d -> if(d.2 >= watched_since, d.1, d.3 >= watched_since), covered), 0)) AS watched
  FROM (SELECT * FROM (SELECT *, ` + demandKey("skill") + ` AS demand_key FROM ` + exposures + `) AS exposure
    LEFT JOIN ` + demands + ` AS demanded USING (demand_key)) AS exposure
  LEFT JOIN ` + matchingCollectors + ` AS matching USING (collector))`
}

func deadWeight() *Query {
	// A use of an unknown copy may have been of any copy with its name.
	unknownCopy := hashOf("skill, 'unknown'")
	used := "(SELECT " + ownerHash + " AS owner FROM " + selected("uses") + " AND " + putToWork + " GROUP BY owner)"
	return &Query{
		Name: "dead-weight", Title: "Dead weight", Limit: 20,
		SQL: `SELECT skill, scope, home,
  ` + unusedBecause() + ` AS reason,
  uniqExact(collector) AS collectors, sum(exposed) AS sessions, min(first_start) AS first_session, max(last_start) AS last_session,
  multiIf(requests > 0, 'passed-over', matched_sessions > 0, 'never-asked', 'unknown') AS demand,
  sum(fitted) AS requests, sum(watched) AS matched_sessions
FROM ` + withDemand(exposures(ownerHash+" NOT IN "+used+" AND "+unknownCopy+" NOT IN "+used)) + `
GROUP BY skill, scope, home, reason ORDER BY sessions DESC, skill, scope, home, reason`,
		Columns: append(ownerColumns(), text("reason", "Reason").as(Tag), count("collectors", "Collectors"), count("sessions", "Sessions, at least"),
			moment("first_session", "From"), moment("last_session", "To"),
			text("demand", "Demand").as(Tag), count("requests", "Requests").in(Orange), count("matched_sessions", "Sessions checked")),
	}
}

// unusedBecause is deadweight.Why in SQL, for a row of exposures.
func unusedBecause() string {
	var branches []string
	for _, rule := range deadweight.Rules() {
		condition := "standing IN ('" + strings.Join(rule.Standings, "', '") + "')"
		if rule.UndescribedOver > 0 {
			condition += fmt.Sprintf(" OR dropped * 100 > exposed * %d", rule.UndescribedOver)
		}
		branches = append(branches, fmt.Sprintf("%s, '%s'", condition, rule.Reason))
	}
	return fmt.Sprintf("multiIf(%s, '%s')", strings.Join(branches, ",\n    "), deadweight.NeverChosen)
}
