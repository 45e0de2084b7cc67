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
func demandKey(library, nameHash, isTeams string) string {
	return mixed(nameHash, "toUInt64("+isTeams+")", library)
}

// demands counts the requests that each skill fitted, those that an equal one
// answered included. Where none ran, each that was asked for has its own row.
var demands = `(
  SELECT ` + demandKey("library", "fitting", "teams") + ` AS demand_key, toUInt64(sum(times)) AS fitted
  FROM (
    SELECT any(its_library) AS library, any(name) AS asked_for, any(is_teams) AS teams, count() AS n,
      groupArrayArrayIf(arrayMap(peer -> cityHash64(peer), also_fit), outcome != 'neither') AS peers
    FROM (SELECT *, ` + libraryHash + ` AS its_library, cityHash64(skill) AS name, toUInt8(` + isTeams + `) AS is_teams
      FROM requests WHERE $time(started_at) AND $filters(sessions))
    GROUP BY ` + demandKey("its_library", "name", "is_teams") + `)
  ARRAY JOIN arrayPushFront(peers, asked_for) AS fitting, arrayPushFront(arrayWithConstant(length(peers), toUInt64(1)), n) AS times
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
  FROM (SELECT * FROM (SELECT *, ` + demandKey("library", "cityHash64(skill)", isTeams) + ` AS demand_key FROM ` + exposures + `) AS exposure
    LEFT JOIN ` + demands + ` AS demanded USING (demand_key)) AS exposure
  LEFT JOIN ` + matchingCollectors + ` AS matching USING (collector))`
}

const nothingUnused = "No installed skill went unused in sessions that had it."

// unusedIn holds for a copy that none of some uses put to work. A use of an
// unknown copy may have been of any copy with its name.
func unusedIn(uses string) string {
	used := "(SELECT " + ownerHash + " AS owner FROM " + uses + " AND " + putToWork + " GROUP BY owner)"
	return ownerHash + " NOT IN " + used + " AND " + hashOf("skill, 'unknown'") + " NOT IN " + used
}

// unusedExposures has a row for each library that holds a skill which the chosen sessions never put to work.
func unusedExposures() string { return withDemand(exposures(unusedIn(selected("uses")))) }

const demandOfUnused = "multiIf(requests > 0, 'passed-over', matched_sessions > 0, 'never-asked', 'unknown')"

func deadWeight() *Query {
	return &Query{
		Name: "dead-weight", Title: "Dead weight, by repository and reason", Limit: 20,
		SQL: `SELECT skill, scope, home,
  ` + unusedBecause() + ` AS reason,
  uniqExact(collector) AS collectors, sum(exposed) AS sessions, min(first_start) AS first_session, max(last_start) AS last_session,
  ` + demandOfUnused + ` AS demand,
  sum(fitted) AS requests, sum(watched) AS matched_sessions
FROM ` + unusedExposures() + `
GROUP BY skill, scope, home, reason ORDER BY sessions DESC, skill, scope, home, reason`,
		Columns: append(ownerColumns(), text("reason", "Reason").as(Tag), count("collectors", "Machines"), count("sessions", "Sessions, at least"),
			moment("first_session", "From"), moment("last_session", "To"),
			text("demand", "Demand").as(Tag), count("requests", "Requests").in(Orange), count("matched_sessions", "Sessions checked")),
	}
}

// unusedAdvice explains a skill's reason, and suggests deleting only what no
// session of the time range put to work, whatever the filters.
var unusedAdvice = fmt.Sprintf(`multiIf(in_use, 'It is in use outside these filters: keep it.',
    reason = '%s', 'Another copy of its name hides it: rename or delete one of the two.',
    reason = '%s', 'It is off, unloadable, untrusted or only to be typed: mend it, or delete it.',
    reason = '%s', 'The model saw little or none of its description: make room in the listing.',
    requests > 0, 'Prompts asked for its job, and the model passed it over: improve its description.',
    'The model was offered it, and never took it: improve its description, or delete it.')`,
	deadweight.Shadowed, deadweight.Disabled, deadweight.DescriptionDropped)

// unusedSkills has one row for a name in a scope, however many repositories
// have such a skill. Its reason is the one that held in the most sessions.
func unusedSkills() *Query {
	return &Query{
		Name: "unused-skills", Title: "Dead weight", Limit: 20,
		SQL: `SELECT skill, scope, repositories, reason, ` + unusedAdvice + ` AS advice, ` + demandOfUnused + ` AS demand,
  collectors, sessions, idle_reads
FROM (
  SELECT skill, scope, arrayStringConcat(arraySort(groupUniqArrayIf(home, home != '')), ', ') AS repositories,
    sumMap([why], [exposed]) AS by_reason, by_reason.1[indexOf(by_reason.2, arrayMax(by_reason.2))] AS reason,
    uniqExact(collector) AS collectors, sum(exposed) AS sessions, sum(fitted) AS requests, sum(watched) AS matched_sessions,
    max(worked OR ` + hashOf("skill") + ` IN (
      SELECT ` + hashOf("skill") + ` FROM uses WHERE $time(started_at) AND scope = 'unknown' AND ` + putToWork + `)) AS in_use,
    arraySum(pair -> pair.2, groupUniqArray((owner, idle))) AS idle_reads
  FROM (
    SELECT *, ` + unusedBecause() + ` AS why, ` + mixed("cityHash64(skill)", "cityHash64(scope)", "cityHash64(home) * (home != '')") + ` AS owner
    FROM ` + unusedExposures() + `
  ) AS unused LEFT JOIN (
    SELECT ` + ownerHash + ` AS owner, max(` + putToWork + `) AS worked, countIf(NOT (` + putToWork + `) AND $filters(uses)) AS idle
    FROM uses WHERE $time(started_at) GROUP BY owner
  ) AS anywhere USING (owner)
  GROUP BY skill, scope)
ORDER BY in_use, sessions DESC, skill, scope`,
		Columns: []Column{
			text("skill", "Skill"), text("scope", "Scope").as(Tag).under("skill"), text("repositories", "Unused in").under("skill"),
			text("reason", "Reason").as(Tag), text("advice", "What to do"), text("demand", "Demand").as(Tag).under("reason"),
			count("collectors", "Machines"), count("sessions", "Sessions, at least"), count("idle_reads", "Reads to edit, or by a search"),
		},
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
