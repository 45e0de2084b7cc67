package catalog

import (
	"fmt"
	"strings"

	"github.com/skilltail/skilltail/internal/base/deadweight"
)

// libraryHash identifies what one agent finds in one repository on one machine.
var libraryHash = hashOf("collector, agent, repo")

// heldSkills has a row for each skill that a library holds now, and that meets a
// condition on its name, scope, standing or repository. began is when it took its
// present standing, whatever versions it has had since.
func heldSkills(condition string) string {
	return `(
  SELECT any(its_library) AS library, any(its_owner) AS owner, ` + keysOf("skill, scope, standing") + `, any(its_home) AS home,
    maxIf(listing_tokens, current) AS entry_tokens, min(modified_at) AS modified, groupArrayIf(until, NOT current AND until > since) AS ends,
    arrayMax(arrayFilter(start -> NOT has(ends, start), groupArray(since))) AS began
  FROM (
    SELECT *, ` + libraryHash + ` AS its_library, ` + ownerHash + ` AS its_owner, ` + home + ` AS its_home,
      ` + hashOf("collector, agent, repo, skill, scope, standing") + ` AS entry, current AND $filters(installs) AS passes
    FROM installs WHERE ` + condition + `)
  GROUP BY entry HAVING max(passes))`
}

// activeLibraries sums up each library's sessions by day, which bounds the size
// of a join. A day is (sessions, first start, last start), and the days are in order.
var activeLibraries = `(
  SELECT * FROM (
    SELECT library, arraySort(d -> d.2, groupArray((n, opened, closed))) AS days, max(closed) AS last_start,
      sumMap(day_bare) AS bare_in, sumMap(day_unlisted) AS unlisted_in
    FROM (
      SELECT ` + libraryHash + ` AS library, count() AS n, min(started_at) AS opened, max(started_at) AS closed,
        ` + tallyOf("bare") + ` AS day_bare,
        ` + tallyOf("unlisted") + ` AS day_unlisted
      FROM ` + selected("sessions") + `
      GROUP BY library, toDate(started_at))
    GROUP BY library
  ) AS activity JOIN (
    SELECT ` + libraryHash + ` AS library, any(cityHash64(collector)) AS holder, min(since) AS first_inventory FROM installs GROUP BY library
  ) AS inventories USING (library))`

// sessionsSince counts a library's sessions that began at a time or later. Of a
// day that the time cuts in two, only the last session is sure to count.
func sessionsSince(time string) string {
	return "toUInt64(arraySum(d -> if(d.2 >= " + time + ", d.1, d.3 >= " + time + "), days))"
}

// exposures gives each of heldSkills the sessions that began while it was in one
// of some libraries. History is older than a library's first inventory, so what
// that found counts from its files' last change.
func exposures(condition, libraries string) string {
	return `(
  SELECT *, if(began <= first_inventory + INTERVAL 1 MINUTE, least(began, modified), began) AS held_since,
    ` + sessionsSince("held_since") + ` AS exposed,
    least(exposed, ` + tallied("bare_in", "skill") + " + " + tallied("unlisted_in", "skill") + `) AS dropped,
    arrayFirst(d -> d.3 >= held_since, days) AS first_day, if(first_day.2 >= held_since, first_day.2, first_day.3) AS first_start
  FROM ` + heldSkills(condition) + ` AS held JOIN ` + libraries + ` AS libraries USING (library)
  WHERE last_start >= held_since)`
}

// matchedLibraries adds to activeLibraries how many of their sessions are known to
// have had their prompts matched. An older release sends no requests, and nothing
// else tells it apart.
var matchedLibraries = `(
  SELECT *, if(matches, ` + sessionsSince("first_started_at") + `, 0) AS matched
  FROM ` + activeLibraries + ` AS active
  LEFT JOIN (SELECT cityHash64(collector) AS holder, true AS matches, first_started_at FROM first_requests) AS matching USING (holder))`

// demandKey identifies a name in a library. It goes by standing and not by
// scope, since that is all that also_fit tells of a skill.
func demandKey(library, nameHash, isTeams string) string {
	return mixed(nameHash, "toUInt64("+isTeams+")", library)
}

// demands counts the requests that each skill fitted, those that an equal one
// answered included. Where none ran, each that was asked for has its own row.
var demands = `(
  SELECT name + nameless_key AS demand_key, count() AS fitted
  FROM (
    SELECT ` + demandKey(libraryHash, "0", isTeams) + ` AS nameless_key,
      arrayPushFront(arraySlice(arrayMap(peer -> cityHash64(peer), also_fit), 1, length(also_fit) * (outcome != 'neither')), cityHash64(skill)) AS names
    FROM requests WHERE $time(started_at) AND $filters(sessions))
  ARRAY JOIN names AS name
  GROUP BY demand_key)`

const nothingUnused = "No installed skill went unused in sessions that had it."

// unknownOwnerHash is the ownerHash of a use of an unknown copy, which may have
// been of any copy with its name.
var unknownOwnerHash = hashOf("skill, 'unknown'")

// unusedExposures has a row for each library that holds a skill whose owner is not
// among those that a subquery selects. It adds how many requests fitted the skill,
// and in how many of its sessions one would have been seen. Prompts are matched only
// against the skills that the model may choose, or that another hides.
func unusedExposures(usedOwners string) string {
	unused := ownerHash + " NOT IN (" + usedOwners + ") AND " + unknownOwnerHash + " NOT IN (" + usedOwners + ")"
	return `(
  SELECT *, if(` + listed + ` OR standing = 'shadowed', least(exposed, matched), 0) AS watched
  FROM (SELECT *, ` + demandKey("library", "cityHash64(skill)", isTeams) + ` AS demand_key FROM ` + exposures(unused, matchedLibraries) + `) AS exposure
  LEFT JOIN ` + demands + ` AS demanded USING (demand_key))`
}

const demandOfUnused = "multiIf(requests > 0, 'passed-over', matched_sessions > 0, 'never-asked', 'unknown')"

func deadWeight() *Query {
	return &Query{
		Name: "dead-weight", Title: "Dead weight, by repository and reason", Limit: 20,
		SQL: `SELECT skill, scope, home,
  ` + unusedBecause() + ` AS reason,
  uniqExact(holder) AS collectors, sum(exposed) AS sessions, min(first_start) AS first_session, max(last_start) AS last_session,
  ` + demandOfUnused + ` AS demand,
  sum(fitted) AS requests, sum(watched) AS matched_sessions
FROM ` + unusedExposures("SELECT "+ownerHash+" AS used FROM "+selected("uses")+" AND "+putToWork+" GROUP BY used") + `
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

// ownersUsage says, for each owner, whether the chosen sessions put it to work,
// whether any did, and how often the chosen ones only read it.
var ownersUsage = sharedRows{
	name: "owners_usage", columns: "owner, worked_here, worked, idle",
	rows: `
  SELECT ` + ownerHash + ` AS owner, max(` + putToWork + ` AND $filters(uses)) AS worked_here, max(` + putToWork + `) AS worked,
    countIf(NOT ` + putToWork + ` AND $filters(uses)) AS idle
  FROM uses WHERE $time(started_at) GROUP BY owner`,
}

// unusedSkills has one row for a name in a scope, however many repositories
// have such a skill. Its reason is the one that held in the most sessions.
func unusedSkills() *Query {
	return &Query{
		Name: "unused-skills", Title: "Dead weight", Limit: 20,
		SQL: `WITH ` + ownersUsage.declared() + `
SELECT skill, scope, repositories, reason, ` + unusedAdvice + ` AS advice, ` + demandOfUnused + ` AS demand,
  collectors, sessions, idle_reads
FROM (
  SELECT skill, scope, arrayStringConcat(arraySort(groupUniqArrayIf(home, home != '')), ', ') AS repositories,
    sumMap([why], [exposed]) AS by_reason, by_reason.1[indexOf(by_reason.2, arrayMax(by_reason.2))] AS reason,
    uniqExact(holder) AS collectors, sum(exposed) AS sessions, sum(fitted) AS requests, sum(watched) AS matched_sessions,
    max(worked) OR ` + unknownOwnerHash + ` IN (SELECT owner FROM ` + ownersUsage.read() + ` WHERE worked) AS in_use,
    arraySum(pair -> pair.2, groupUniqArray((owner, idle))) AS idle_reads
  FROM (
    SELECT *, ` + unusedBecause() + ` AS why FROM ` + unusedExposures("SELECT owner FROM "+ownersUsage.read()+" WHERE worked_here") + `
  ) AS unused LEFT JOIN ` + ownersUsage.read() + ` AS anywhere USING (owner)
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
