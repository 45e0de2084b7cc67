package catalog

import (
	"fmt"
	"strings"
)

func topActionsPanel() Panel {
	return Panel{
		Kind: Table, Title: "Most worth doing", Width: FullWidth,
		Description: "The largest finding of each kind first, and one for each skill in a repository.",
		Query:       topActions(),
		Empty:       "No skill here was silently hidden, lost a contest that a prompt asked for, or missed three requests in one way.",
		Links:       []Link{drill("skill", "skill", "See this skill here", "skill", "repo")},
	}
}

// action is one kind of thing to do. Its rows have the columns skill, repo,
// part and whole, and its other fields are SQL expressions over them. command
// is the array that commandLine takes.
type action struct {
	kind, rows                      string
	title, evidence, place, command string
}

// enoughRequests keeps one misread prompt from becoming advice.
const enoughRequests = "3"

// judgedJobs sums up the verdicts of each job, which is a skill in a repository.
var judgedJobs = sharedRows{
	name: "judged_jobs", columns: "job, skill, repo, is_declared, asking, lost, unguarded",
	rows: `
  SELECT group_key AS job, any(contest) AS skill, any(repo) AS repo, max(declared) AS is_declared, countIf(` + eligible + `) AS asking,
    countIf(outcome = 'substituted' AND ` + eligible + `) AS lost,
    countIf(outcome = 'substituted' AND ` + eligible + ` AND guard = 'off') AS unguarded
  ` + groupedBy("contest, repo", selected("verdicts")),
}

// requestedJobs sums up the requests of each job, by the skill that ran instead.
var requestedJobs = sharedRows{
	name: "requested_jobs", columns: "job, skill, repo, instead, requests, of_teams, taken, missed, missed_described, missed_bare",
	rows: `
  SELECT ` + hashOf("skill, repo") + " AS job, " + keysOf("skill, repo, instead") + `, count() AS requests,
    countIf(` + isTeams + `) AS of_teams, countIf(` + isTeams + ` AND outcome = 'substituted') AS taken, countIf(outcome = 'neither') AS missed,
    countIf(outcome = 'neither' AND offered = 'whole') AS missed_described, countIf(outcome = 'neither' AND offered = 'bare') AS missed_bare
  ` + groupedBy("skill, repo, instead", selected("requests")),
}

// actions returns the kinds, with causes before their effects.
func actions() []action {
	const inRepository = "'In the repository, on a machine where it happened'"
	const explain = "['skilltail explain', skill]"
	return []action{
		{
			kind: "shadow",
			rows: `SELECT skill, repo, part, whole, machines, all_personal FROM (
  SELECT ` + keysOf("skill, repo") + `, uniqExact(session_hash) AS part, ` + machineCount + ` AS machines,
    min(winner_scope = 'personal') AS all_personal
  ` + groupedBy("skill, repo", selected("shadows")+" AND silent") + `) AS hidden
JOIN (SELECT repo, count() AS whole FROM ` + selected("sessions") + ` GROUP BY repo) AS seen USING (repo)`,
			title:    "'Stop another copy from hiding it'",
			evidence: "concat('Silently hidden in ', " + partOfWhole + ", ' sessions. Machines affected: ', toString(machines), '.')",
			place:    "'In the repository, on each machine affected'",
			command:  "if(all_personal, ['skilltail tidy'], " + explain + ")",
		},
		{
			kind:     "substituted",
			rows:     "SELECT skill, repo, lost AS part, asking AS whole, unguarded FROM " + judgedJobs.read() + " WHERE part > 0",
			title:    "if(unguarded > 0, 'Guard its contest, or turn its rival off', 'Find out why its rival still runs')",
			evidence: "concat('Only a rival ran in ', " + partOfWhole + ", ' sessions that asked. The guard was off in ', toString(unguarded), ' of them.')",
			place:    inRepository,
			command:  explain,
		},
		{
			kind: "undeclared",
			rows: `SELECT skill, repo, instead, taken AS part, sum(of_teams) OVER (PARTITION BY job) AS whole FROM ` + requestedJobs.read() + `
WHERE job NOT IN (SELECT job FROM ` + judgedJobs.read() + ` WHERE is_declared)
QUALIFY part >= ` + enoughRequests + " AND instead != skill",
			title:    "concat('Declare a contest against ', instead)",
			evidence: "concat('That skill ran instead for ', " + partOfWhole + ", ' requests (estimated).')",
			place:    "'In the repository, then commit .skilltail.yaml'",
			command:  "['skilltail init --contest', skill, '--rival', instead]",
		},
		{
			kind: "unused",
			rows: "SELECT " + keysOf("skill, repo") + `, sum(missed) AS part, sum(requests) AS whole,
  sum(missed_described) AS described, sum(missed_bare) AS bare
FROM ` + requestedJobs.read() + " GROUP BY job HAVING part >= " + enoughRequests,
			title: `multiIf(2 * described > part, 'Reword its description', 2 * bare > part, 'Make room for its description in the listing',
  'Find out why it is passed over')`,
			evidence: "concat('No skill ran for ', " + partOfWhole + ", ' requests (estimated).')",
			place:    inRepository,
			command:  explain,
		},
		fleetAction("silent", isSilent, "'Bring back silent machines, or revoke them'",
			"were not heard for three days, so the figures lack their sessions", "['skilltail status']"),
		fleetAction("unguarded", isUnguarded, "'Put the guard on every machine'",
			"have an agent that would not call the guard", "['skilltail hook install']"),
	}
}

const partOfWhole = "toString(part), ' of ', toString(whole)"

// fleetAction is about machines, so it stays out of a view of one skill or repository.
func fleetAction(kind, condition, title, fault, command string) action {
	return action{
		kind: kind,
		rows: "SELECT '' AS skill, '' AS repo, countIf(" + condition + ") AS part, count() AS whole\nFROM " + heardMachines +
			" AND NOT $chosen(skill) AND NOT $chosen(repo) HAVING part > 0",
		title:    title,
		evidence: "concat(" + partOfWhole + ", ' machines " + fault + ".')",
		place:    "'On each machine that the Coverage dashboard lists'",
		command:  command,
	}
}

// commandLine is an expression for a command, from an array of fixed words and
// names in turn. The names are other people's. Shells disagree on how to escape
// a quote or a backslash, so a name is passed only if it needs no escape and
// can't be taken for a flag. Otherwise the command is one that takes no name.
//
// Its patterns are slow to compile, which happens for each block of rows.
func commandLine(wordsAndNames string) string {
	return fmt.Sprintf(`if(arrayAll((item, i) -> i %% 2 = 1 OR match(item, '^[\\pL\\pN_]') AND NOT match(item, '[^\\pL\\pN_.:/+() -]'), %s, arrayEnumerate(%[1]s)),
  arrayStringConcat(arrayMap((item, i) -> if(i %% 2 = 0 AND match(item, '[^A-Za-z0-9_.:/-]'), concat(char(39), item, char(39)), item),
    %[1]s, arrayEnumerate(%[1]s)), ' '),
  'skilltail doctor')`, wordsAndNames)
}

func topActions() *Query {
	var kinds []string
	for i, a := range actions() {
		kinds = append(kinds, fmt.Sprintf(`SELECT %d AS precedence, '%s' AS kind, toString(skill) AS its_skill, toString(repo) AS its_repo, part,
  toString(%s) AS action,
  toString(%s) AS evidence,
  %s AS place,
  CAST(%s AS Array(String)) AS words
FROM (%s)`, i, a.kind, a.title, a.evidence, a.place, a.command, a.rows))
	}
	return &Query{
		Name: "top-actions", Title: "Most worth doing", Limit: 5,
		SQL: `WITH ` + judgedJobs.declared() + ",\n" + requestedJobs.declared() + `
SELECT action, its_skill AS skill, its_repo AS repo, evidence, place, ` + commandLine("words") + ` AS command FROM (
SELECT *, row_number() OVER (PARTITION BY kind ORDER BY part DESC, its_skill, its_repo) AS standing FROM (
SELECT * FROM (
` + strings.Join(kinds, "\nUNION ALL ") + `
) ORDER BY part DESC, precedence, action LIMIT 1 BY its_skill, its_repo, if(its_skill = '', kind, '')))
ORDER BY standing, precedence`,
		Columns: []Column{
			text("action", "What to do"), text("skill", "Skill"), text("repo", "Repository").under("skill"), text("evidence", "Evidence"),
			text("place", "Where").under("command"), text("command", "Command").as(Command),
		},
	}
}
