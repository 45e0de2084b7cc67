package bench

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/schema"
)

const (
	panelDays     = 90
	panelMachines = 3000
)

// panelDay returns the start of one of the data set's days, counted from 0.
func panelDay(day int) time.Time { return time.Date(2026, 1, 1+day, 0, 0, 0, 0, time.UTC) }

// panelLabel is SQL for a name that ends in a number. Going through
// LowCardinality builds each distinct name once.
func panelLabel(prefix, number string) string {
	return fmt.Sprintf("concat('%s', toString(toLowCardinality(toUInt16(%s))))", prefix, number)
}

// panelChoice is SQL for the word at an index, counted from 0.
func panelChoice(index, words string) string {
	return fmt.Sprintf("arrayElement(splitByChar(' ', '%s'), toLowCardinality(toUInt8(%s + 1)))", words, index)
}

// panelCollector is SQL for the id of machine m.
var panelCollector = fmt.Sprintf("transform(toLowCardinality(toUInt16(m)), range(%d), "+
	"arrayMap(i -> concat(if(i %% 50 = 49, '%s', 'collector-'), toString(i)), range(%[1]d)), '')", panelMachines, schema.EphemeralPrefix)

// panelTable says how to derive a table's rows from verdicts. Its SQL may use n,
// the verdict's number; s, its session's; m, its machine's; k, its skill's; and
// dice, a hash of n.
type panelTable struct {
	name string
	// rows is an expression of number that gives n, and per is how many rows
	// there are for each 100 verdicts.
	rows   string
	per    int
	values []string
}

// panelTables describes a fleet in which a machine works in 2 of 300
// repositories, and a repository has 10 of 200 skills. A session has 2 verdicts,
// 2 requests and 2 uses, and 70% of verdicts asked. One collector in 50 is a CI runner.
func panelTables() []panelTable {
	var (
		skill    = panelLabel("skill-", "k")
		project  = panelLabel(".claude/skills/skill-", "k")
		personal = panelLabel("~/.claude/skills/skill-", "k")
		version  = panelLabel("5d41402abc4b", "k * 3 + intDiv(day + k, 45) % 3")
		at       = "started_at + dice % 600 AS at"
		rowID    = "toString(n % 2) AS id"
		outcome  = panelChoice("roll", "intended intended intended intended intended intended substituted both neither neither") + " AS outcome"
		flags    = "(roll >= 8 OR intDiv(dice, 10) % 8 < 5) AS asked, (roll = 6 AND intDiv(dice, 80) % 10 = 0) AS deliberate, intDiv(dice, 800) % 50 = 0 AS maintenance"
		rival    = func(prefix string) string {
			return fmt.Sprintf("transform(toLowCardinality(toUInt16(if(roll IN (6, 7), k + 1, 0))), range(1, 201), arrayMap(i -> %s, range(200)), '')", prefix)
		}
		script = panelChoice("(dice % 7 = 0)", " scripts/run.sh") + " AS file, " + panelChoice("(dice % 7 = 0)", " 7d793037a076") + " AS file_version"
	)
	return []panelTable{
		{"verdicts", "number", 100, []string{
			skill + " AS contest", "contest AS id", outcome, flags, "k % 4 = 0 AS declared", "dice % 3 = 0 AS named",
			panelChoice("roll", "intended intended intended intended intended intended rival rival  ") + " AS first",
			panelChoice("intDiv(dice, 7) % 8", "whole whole whole whole whole bare hidden unknown") + " AS offered",
			project + " AS intended_dir", "'project' AS intended_scope", version + " AS intended_version",
			"(roll IN (6, 7) OR m % 3 = 0) AS rival_installed", rival("concat('skill-', toString(i))") + " AS rival",
			rival("concat('~/.claude/skills/skill-', toString(i))") + " AS rival_dir", panelChoice("(roll IN (6, 7))", " personal") + " AS rival_scope",
			panelChoice("r % 4", "off off warn deny") + " AS guard", "3 * (n % 6 = 0) AS checks_decided", "dice % 4 * (n % 6 = 0) AS checks_met",
		}},
		{"requests", "number", 100, []string{
			rowID, at, skill + " AS skill", project + " AS dir", "'project' AS scope", outcome,
			panelChoice("intDiv(dice, 7) % 8", "whole whole whole whole whole bare hidden unknown") + " AS offered",
			rival("concat('skill-', toString(i))") + " AS instead", rival("concat('~/.claude/skills/skill-', toString(i))") + " AS instead_dir",
			panelChoice("(roll IN (6, 7))", " personal") + " AS instead_scope",
			"if(k % 10 = 0, [concat('skill-', toString(k + 1))], []) AS also_fit",
		}},
		{"sessions", "number * 2", 50, []string{
			"'' AS id", "started_at + dice % 3600 AS ended_at", "dice % 900000 AS input_tokens", "dice % 700000 AS cached_tokens",
			"dice % 20000 AS output_tokens", "30 AS skills_offered", "2000 + m AS listing_tokens", "if(m % 20 = 0, [" + skill + "], []) AS bare",
		}},
		{"uses", "number", 100, []string{
			rowID, at, skill + " AS skill", project + " AS dir", "'project' AS scope", version + " AS version",
			panelChoice("roll", "tool tool tool tool tool user read read shell preload") + " AS via",
			panelChoice("dice % 7", "script resource instructions instructions instructions instructions instructions") + " AS part",
			"500 + k AS tokens", script, "dice % 997 = 0 AS changed", "dice % 101 = 0 AS for_edit", "dice % 53 = 0 AS incidental",
		}},
		// A sixth of verdicts have three constraints each.
		{"checks", "intDiv(number, 3) * 6", 50, []string{
			skill + " AS contest", panelLabel("constraint-", "number % 3") + " AS constraint", "concat(contest, '/', constraint) AS id",
			"number % 3 = 0 AS exclusive", panelChoice("intHash32(number) % 5", "met met met broken unknown") + " AS result", outcome, flags,
		}},
		{"shadows", "number * 10", 10, []string{
			rowID, skill + " AS skill", personal + " AS winner", "'personal' AS winner_scope", panelLabel("9e107d9d372b", "m % 5") + " AS winner_version",
			project + " AS loser", "'project' AS loser_scope", version + " AS loser_version",
			"m % 4 < 2 AS silent", "m % 4 = 3 AS identical", "roll = 0 AS loser_read",
		}},
		{"decisions", "number * 50", 2, []string{
			rowID, at, panelChoice("r % 3", "warn deny remind") + " AS action", "'tool' AS via", skill + " AS contest", "contest AS rival",
			personal + " AS rival_dir", "'personal' AS rival_scope", "roll < 8 AS then_intended", panelChoice("(roll = 9)", " no-network") + " AS rule",
		}},
		{"failures", "number * 50", 2, []string{
			rowID, at, skill + " AS skill", project + " AS dir", "'shell' AS via", panelChoice("(dice % 7 = 0)", "resource script") + " AS part",
			panelChoice("(roll = 0)", "error denied") + " AS why", script,
		}},
		{"writes", "number * 100", 1, []string{
			rowID, at, skill + " AS skill", project + " AS dir", "'project' AS scope",
			panelChoice("roll", "created created edited edited edited edited edited edited edited deleted") + " AS change",
		}},
	}
}

// panelDelivery is one in every so many of a day's rows, at one revision.
type panelDelivery struct {
	every, revision int
	retracted       bool
}

var (
	firstDelivery = panelDelivery{every: 1, revision: 1}
	// lateDeliveries revise 5% of the rows, repeat 1% and retract 0.5%.
	lateDeliveries = []panelDelivery{{every: 20, revision: 2}, {every: 100, revision: 1}, {every: 200, revision: 3, retracted: true}}
)

// insert is the statement that makes a delivery.
func (t panelTable) insert(day, verdictsADay int, delivery panelDelivery) string {
	columns := append([]string{
		panelCollector + " AS collector", panelLabel("machine-", "m") + " AS machine", panelLabel("team-", "m % 40") + " AS team",
		panelChoice("m % 5", "claude-code claude-code claude-code codex gemini-cli") + " AS agent",
		"toString(reinterpretAsUUID(sipHash128(s))) AS session",
		fmt.Sprintf("toDateTime64(%d, 3, 'UTC') + toIntervalMillisecond(intDiv(intDiv(n, 2) * 2 * 86400000, %d)) AS started_at", panelDay(day).Unix(), verdictsADay),
		panelLabel("example.com/acme/repo-", "r") + " AS repo", panelLabel("branch-", "intHash32(s) % 50") + " AS branch",
		panelLabel("model-", "m % 5 * 2 + s % 2") + " AS model", panelChoice("(m % 10 = 0)", "observed inferred") + " AS evidence",
		fmt.Sprint(delivery.revision, " AS revision"), fmt.Sprint(delivery.retracted, " AS retracted"),
	}, t.values...)
	return panelInsert(t.name, fmt.Sprintf(`%d AS day, %s AS n, day * %d + intDiv(n, 2) AS s, intHash64(s) AS luck, luck %% %d AS m,
  (m + intDiv(luck, 65536) %% 2 * 7) %% 300 AS r, (r * 7 + intDiv(luck, 1048576) %% 5 * 2 + n %% 2) %% 200 AS k,
  intHash32(s * 2 + n %% 2) AS dice, dice %% 10 AS roll`, day, t.rows, verdictsADay, panelMachines),
		columns, fmt.Sprintf("numbers(%d) WHERE number %% %d = 0", verdictsADay*t.per/100, delivery.every))
}

// panelInsert names the inserted columns after the aliases in columns.
func panelInsert(table, with string, columns []string, from string) string {
	list := strings.Join(columns, ", ")
	var names []string
	for _, rest := range strings.Split(list, " AS ")[1:] {
		name, _, _ := strings.Cut(rest, ",")
		names = append(names, "`"+name+"`")
	}
	return fmt.Sprintf("INSERT INTO raw_%s (%s) WITH %s SELECT %s FROM %s", table, strings.Join(names, ", "), with, list, from)
}

// panelMachineRows gives each machine 30 skills in each of its repositories, a
// fifth of them with an earlier state; 10 scripts; and 100 transcripts. A few
// machines are silent, unguarded or behind, and a few more were only enrolled.
func panelMachineRows() []string {
	with := fmt.Sprintf(`number %% %d AS m, intDiv(number, %[1]d) AS i, (m + i %% 2 * 7) %% 300 AS r, intDiv(i, 2) %% 30 AS j,
  if(j < 10, r * 7 + j, m + j) %% 200 AS k, toDateTime(%d, 'UTC') AS origin, now() - (m %% 30 = 0) * 5 * 86400 AS lately`, panelMachines, panelDay(0).Unix())
	rows := func(table string, each int, columns ...string) string {
		return panelInsert(table, with, append(columns, panelCollector+" AS collector", panelLabel("machine-", "m")+" AS machine",
			panelLabel("team-", "m % 40")+" AS team", "hex(sipHash64(number)) AS id", "1 AS revision"), fmt.Sprintf("numbers(%d)", each*panelMachines))
	}
	agent := panelChoice("m % 5", "claude-code claude-code claude-code codex gemini-cli") + " AS agent"
	folder := panelLabel("example.com/acme/repo-", "r") + " AS repo, " + panelLabel("skill-", "k") + " AS skill, " +
		"if(j < 10, 'project', 'personal') AS scope, concat(if(j < 10, '', '~/'), '.claude/skills/', skill) AS dir"
	return []string{
		rows("installs", 72, agent, folder, "hex(sipHash64(m, i % 60)) AS slot", "i < 60 AS current",
			panelLabel("5d41402abc4b", "k * 3 + (current AND m % 10 > 0)")+" AS version", "if(j = 29, 'name-only', 'offered') AS standing",
			"60 + k AS listing_tokens", "if(i < 12, origin + (m % 80 + 1) * 86400, origin) AS since", "since AS modified_at",
			"if(current, since, origin + (m % 80 + 1) * 86400) AS until"),
		rows("scripts", 10, folder, "'scripts/run.sh' AS file", "'7d793037a076' AS file_version", "origin + m % 90 * 86400 AS since",
			"if(m % 10 = 0, 'changed', 'original') AS state"),
		rows("readings", 100, agent, panelLabel("2.1.", "i % 20")+" AS agent_version", "origin + i % 90 * 86400 AS at", "200 AS records"),
		panelInsert("enrolments", "number AS m", []string{
			panelLabel("collector-", "m") + " AS collector", panelLabel("team-", "m % 40") + " AS team", "m % 50 = 49 AS revoked", "1 AS revision",
		}, fmt.Sprintf("numbers(%d)", panelMachines+30)),
		rows("heartbeats", 1, "lately AS at", "lately AS received_at", "lately AS oldest_queued_at", "'linux' AS os",
			"if(m % 11 = 0, '1.0.0', '1.1.0') AS version", "if(m % 13 = 0, 'claude-code=missing', 'claude-code=ready codex=ready') AS guards",
			"if(m % 17 = 0, '0cc175b9c0f1', '92eb5ffee6ae') AS policy", "'92eb5ffee6ae' AS policy_offered", "true AS policy_answered"),
	}
}

// loadPanelData fills whatever an earlier run left empty. Old days are merged,
// so only the last revision of each row is left. The last day is delivered anew
// and kept from merging, with its late deliveries.
func loadPanelData(tb testing.TB, db *sql.DB, verdicts int) {
	run := func(statement string) {
		if _, err := db.ExecContext(tb.Context(), statement); err != nil {
			tb.Fatalf("%v\n%s", err, statement)
		}
	}
	empty := func(rows string) (none bool) {
		if err := db.QueryRowContext(tb.Context(), "SELECT count() = 0 FROM "+rows).Scan(&none); err != nil {
			tb.Fatal(err)
		}
		return none
	}
	if empty("raw_heartbeats") {
		for _, statement := range panelMachineRows() {
			run(statement)
		}
	}
	const last = panelDays - 1
	verdictsADay := (verdicts/panelDays + 299) / 300 * 300
	for day := last; day >= 0; day-- {
		partition := panelDay(day).Format("'2006-01-02'")
		for _, table := range panelTables() {
			name := "raw_" + table.name
			if day == last {
				run("SYSTEM STOP MERGES " + name)
				run("ALTER TABLE " + name + " DROP PARTITION " + partition)
				run(table.insert(day, verdictsADay, firstDelivery))
				for _, late := range lateDeliveries {
					run(table.insert(day, verdictsADay, late))
				}
			} else if empty(name + " WHERE toDate(started_at) = " + partition) {
				// One block makes one part, which is deduplicated as a merge would leave it.
				run(table.insert(day, verdictsADay, firstDelivery) + " SETTINGS optimize_on_insert = 1, min_insert_block_size_rows = 100000000, min_insert_block_size_bytes = 0")
			}
		}
	}
}
