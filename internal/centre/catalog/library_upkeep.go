package catalog

const noWrites = "No agent created, edited or deleted a skill here."

// copyHash identifies one folder on one machine.
var copyHash = mixed("cityHash64(collector)", "cityHash64(dir)", homeHash)

func upkeep() Dashboard {
	totals := upkeepTotals()
	return Dashboard{
		Name: "upkeep", Title: "Upkeep",
		Description: "Whether the skills that agents write get used, and which scripts ran, failed or changed.",
		Variables:   commonVariables(),
		Panels: []Panel{
			{
				Kind: Stat, Title: "Growth", Description: "Skills that agents created, less those that they deleted.", Width: 6,
				Query: totals, Values: []string{"growth"}, Empty: noWrites,
				Of: &Denominator{Part: "created", Whole: "written", Noun: "skills that agents changed were new"},
			},
			{
				Kind: Stat, Title: "Reuse rate", Description: "Created skills that were used afterwards, other than by a read made in order to edit.", Width: 6,
				Query: totals, Values: []string{"reuse_rate"}, Empty: "No agent created a skill.", Of: &Denominator{Part: "reused", Whole: "created", Noun: "created"},
			},
			{
				Kind: Stat, Title: "Repair rate", Description: "Created skills that an agent edited in a later session.", Width: 6,
				Query: totals, Values: []string{"repair_rate"}, Empty: "No agent created a skill.",
				Of: &Denominator{Part: "repaired", Whole: "created", Noun: "created"},
			},
			{
				Kind: Stat, Title: "Reuse after repair", Description: "Repaired skills that were used after their first repair.", Width: 6,
				Query: totals, Values: []string{"repair_reuse_rate"}, Empty: "No agent repaired a skill that an agent had created.",
				Of: &Denominator{Part: "repaired_reused", Whole: "repaired", Noun: "repaired"},
			},
			{
				Kind: Table, Title: "Write, use, repair", Description: "By the model that wrote. Much growth with little reuse fills the library with dead weight.", Width: FullWidth,
				Query: upkeepByModel(), Empty: noWrites, Links: filterBy("model"),
			},
			{
				Kind: TimeSeries, Title: "Skills written over time", Description: "A skill counts once in each session that wrote to it.", Width: FullWidth,
				Query: writesOverTime(), Values: []string{"created", "edited", "deleted"}, Empty: noWrites,
			},
			{
				Kind: Table, Title: "Scripts that ran", Description: "One row for each version of a script, the most failures first.", Width: FullWidth,
				Query: scriptRuns(), Empty: "No skill's script was run here.", Links: toSkillDetail(),
			},
			{
				Kind: Table, Title: "New and changed scripts", Description: "Against the skill as each machine first saw it. Those of a skill that an agent created are new.", Width: FullWidth,
				Query: changedScripts(), Empty: "No script appeared or changed in this period.", Links: toSkillDetail(),
			},
		},
	}
}

// folderLabels describe a folder, as of its latest write.
const folderLabels = "machine, skill, scope, dir"

// sessionWrites has a row for each session and copy that it wrote to, among the
// writes that meet a condition. Edits in the session that created a skill are
// part of creating it.
func sessionWrites(condition string) string {
	return `(
  SELECT started_at, any(writer) AS model, ` + copyHash + ` AS folder,
    max(change = 'created') AS made, max(change = 'edited') AND NOT made AS mended, max(change = 'deleted') AS removed,
    minIf(at, change != 'deleted') AS written_at, max(at) AS last_at, any(session) AS its_session,
    ` + eachOf("argMax(%[1]s, at) AS its_%[1]s", folderLabels) + `
  FROM (SELECT *, model AS writer FROM writes WHERE $time(started_at) AND ` + condition + `)
  GROUP BY started_at, ` + hashOf(sessionKey+", writer") + `, folder)`
}

// What became of one of writtenCopies.
const (
	wasReused            = "was_made AND last_use > made_at"
	wasRepaired          = "notEmpty(repairs)"
	wasReusedAfterRepair = wasRepaired + " AND last_use > arrayMin(repairs)"
)

// upkeepSums counts the copies within each group of writers. The rates follow
// the copies that a group created.
func upkeepSums(writer string) string {
	return `countIf(was_made) AS created, countIf(was_mended) AS edited, countIf(was_removed) AS deleted, created - deleted AS growth,
  countIf(` + wasReused + `) AS reused, reused / nullIf(created, 0) AS reuse_rate,
  countIf(` + wasRepaired + `) AS repaired, repaired / nullIf(created, 0) AS repair_rate,
  countIf(` + wasReusedAfterRepair + `) AS repaired_reused,
  repaired_reused / nullIf(repaired, 0) AS repair_reuse_rate, count() AS written
FROM ` + writtenCopies(writer)
}

// writtenCopies has a row for each copy within each group of writers. Any later
// repair or use counts, so the filters choose only the group's own writes.
//
// With ANY, ClickHouse keeps the sides of the last join. It would otherwise swap
// them and test every use against the folders, which is slower than grouping them all.
func writtenCopies(writer string) string {
	return `(
  SELECT *, arrayFilter(edit -> was_made AND edit > made_at, edits) AS repairs
  FROM (
    SELECT ` + writer + `folder, max(made) AS was_made, max(mended) AS was_mended, max(removed) AS was_removed,
      minIf(written_at, made) AS made_at, max(last_at) AS last_changed,
      ` + eachOf("argMax(its_%[1]s, concat(toString(last_at), its_session)) AS latest_%[1]s", "session, "+folderLabels) + `
    FROM ` + sessionWrites("$filters(writes)") + ` GROUP BY ` + writer + `folder
  ) AS own LEFT JOIN (
    SELECT folder, groupArray(written_at) AS edits FROM ` + sessionWrites("true") + ` WHERE mended GROUP BY folder
  ) AS anyones USING (folder)
) AS copies LEFT ANY JOIN (
  SELECT ` + copyHash + ` AS folder, max(at) AS last_use FROM uses WHERE $time(started_at) AND ` + putToWork + ` GROUP BY folder
) AS usage USING (folder)`
}

func changeColumns() []Column {
	return []Column{count("created", "Created").in(Blue), count("edited", "Edited").in(Green), count("deleted", "Deleted").in(Gray)}
}

func upkeepColumns() []Column {
	return append(changeColumns(), count("growth", "Growth"), count("reused", "Created, then used"), ratio("reuse_rate", "Reuse rate").in(Blue),
		count("repaired", "Created, then repaired"), ratio("repair_rate", "Repair rate").in(Green),
		count("repaired_reused", "Repaired, then used"), ratio("repair_reuse_rate", "Reuse after repair").in(Purple),
		count("written", "Skills changed"))
}

func upkeepTotals() *Query {
	return &Query{Name: "upkeep-totals", Title: "Upkeep", SQL: "SELECT " + upkeepSums(""), Columns: upkeepColumns()}
}

func upkeepByModel() *Query {
	return &Query{
		Name: "upkeep-by-model", Title: "Write, use, repair", Limit: 20,
		SQL:     "SELECT model, " + upkeepSums("model, ") + "\nGROUP BY model ORDER BY growth DESC, model",
		Columns: append([]Column{text("model", "Model")}, upkeepColumns()...),
	}
}

func writesOverTime() *Query {
	return &Query{
		Name: "writes-over-time", Title: "Skills written over time",
		SQL: `SELECT $bucket(started_at) AS time, countIf(made) AS created, countIf(mended) AS edited, countIf(removed) AS deleted
FROM ` + sessionWrites("$filters(writes)") + ` GROUP BY time ORDER BY time $fill`,
		Columns: append([]Column{moment("time", "Time")}, changeColumns()...),
	}
}

// knownScripts is the view scripts, in which those of a skill that an agent
// created are new. A collector calls them original, since it first saw the skill
// with them, and only the writes tell where the skill came from.
var knownScripts = `(
  SELECT * REPLACE (if(state = 'original' AND by_agent AND since >= creation_began, 'new', toString(state)) AS state)
  FROM (SELECT *, ` + copyHash + ` AS folder FROM scripts) AS seen LEFT JOIN (
    SELECT ` + copyHash + ` AS folder, true AS by_agent, min(started_at) AS creation_began
    FROM writes WHERE change = 'created' GROUP BY folder
  ) AS authored USING (folder))`

func scriptColumns() []Column {
	return []Column{text("skill", "Skill"), text("file", "Script").as(Path), text("file_version", "Version").as(Digest).under("file"), text("state", "State").as(Tag)}
}

func scriptRuns() *Query {
	return &Query{
		Name: "script-runs", Title: "Scripts that ran", Limit: 20,
		SQL: `SELECT skill, file, file_version, novelty AS state, runs, failed, failed / nullIf(runs, 0) AS failure_rate, denied, last_run
FROM (
  SELECT skill, file, file_version, sum(good + bad) AS runs, sum(bad) AS failed, sum(refused) AS denied, max(latest) AS last_run FROM (
    SELECT skill, file, file_version, count() AS good, 0 AS bad, 0 AS refused, max(at) AS latest
    FROM uses WHERE $time(started_at) AND $filters(uses) AND part = 'script' GROUP BY skill, file, file_version
    UNION ALL SELECT skill, file, file_version, 0, countIf(why = 'error'), countIf(why = 'denied'), max(at)
    FROM failures WHERE $time(started_at) AND $filters(failures) AND part = 'script' GROUP BY skill, file, file_version)
  GROUP BY skill, file, file_version
) AS ran LEFT JOIN (
  SELECT skill, file, file_version, multiIf(max(state = 'changed'), 'changed', max(state = 'new'), 'new', 'original') AS novelty
  FROM ` + knownScripts + ` GROUP BY skill, file, file_version
) AS known USING (skill, file, file_version)
ORDER BY failed DESC, runs DESC, skill, file, file_version`,
		Columns: append(scriptColumns(), count("runs", "Runs"), count("failed", "Failed").in(Red), ratio("failure_rate", "Failure rate").in(Red),
			count("denied", "Denied").in(Orange), moment("last_run", "Last tried")),
	}
}

func changedScripts() *Query {
	return &Query{
		Name: "changed-scripts", Title: "New and changed scripts", Limit: 20,
		SQL: `SELECT skill, file, file_version, state, scope, repo, uniqExact(collector) AS collectors, argMin(machine, since) AS first_machine, min(since) AS first_seen
FROM ` + knownScripts + ` WHERE $time(since) AND $filters(scripts) AND state != 'original'
GROUP BY skill, file, file_version, state, scope, repo ORDER BY first_seen DESC, skill, file, file_version, state, scope, repo`,
		Columns: append(scriptColumns(), text("scope", "Scope").as(Tag).under("skill"), text("repo", "Repository").under("skill"),
			count("collectors", "Machines"), text("first_machine", "First on"), moment("first_seen", "First seen")),
	}
}
