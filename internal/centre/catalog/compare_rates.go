package catalog

import (
	"fmt"
	"strings"
)

// What a rate needs for an interval.
const (
	leastVerdicts = 30
	leastClusters = 5
)

// comparedCluster groups the verdicts that are alike: one machine's, or one
// machine's of a day where there are few machines.
var comparedCluster = fmt.Sprintf(`cityHash64(machine) + if((SELECT count() FROM (SELECT DISTINCT cityHash64(machine) FROM %s LIMIT %d)) < %[2]d,
      toUInt32(toDate(started_at, 'UTC')), 0)`, comparedVerdicts, leastClusters)

// clusteredInterval is an aggregate over clusters, which gives the 95% interval
// of sum(hits) / sum(trials) as text. It is Wilson's, for as many independent
// trials as would vary as much as the clusters do. A rate of 0 or 1 shows no such
// variation, so each cluster then counts as one trial. The series in df is within
// 1% of Student's t. The rate's name keeps its aliases apart from the others'.
func clusteredInterval(rate, hits, trials, verdicts string) (with, interval string) {
	names := strings.NewReplacer("@", rate+"_", "HITS", hits, "TRIALS", trials)
	with = `countIf(TRIALS > 0) AS @k, @k - 1 AS @df, sum(HITS) / sum(TRIALS) AS @p,
    @k / @df * (sum(HITS * HITS) - 2 * @p * sum(HITS * TRIALS) + @p * @p * sum(TRIALS * TRIALS)) / pow(sum(TRIALS), 2) AS @variance,
    if(@p * (1 - @p) = 0, toFloat64(@k), least(toFloat64(sum(TRIALS)), @p * (1 - @p) / greatest(@variance, 1e-18))) AS @n,
    pow(1.96 + 2.4 / @df + 3.4 / @df / @df, 2) / @n AS @w, sqrt(@w * @p * (1 - @p) + @w * @w / 4) AS @margin`
	interval = fmt.Sprintf(`if(sum(%s) < %d OR @k < %d, 'too few', concat(
      toString(abs(floor(100 * (@p + @w / 2 - @margin) / (1 + @w) + 1e-9))), ' to ',
      toString(ceil(100 * (@p + @w / 2 + @margin) / (1 + @w) - 1e-9)), '%%')) AS @interval`, verdicts, leastVerdicts, leastClusters)
	return names.Replace(with), names.Replace(interval)
}

// sideRates has a row for each side, within each value of skill.
func (s side) sideRates(skill string) string {
	var withs, intervals []string
	for _, rate := range [][4]string{
		{"intended", "used", "n", "n"}, {"substitution", "replaced", "n", "n"}, {"neither", "skipped", "n", "n"},
		{"fidelity", "kept", "checks", "checked"},
	} {
		with, interval := clusteredInterval(rate[0], rate[1], rate[2], rate[3])
		withs, intervals = append(withs, with), append(intervals, interval)
	}
	return `(
  WITH ` + strings.Join(withs, ",\n    ") + `
  SELECT within, side, uniqExactIf(host, lasting) AS machines, sum(n) AS eligible, min(began) AS first_seen,
    sum(used) / eligible AS intended_rate, sum(replaced) / eligible AS substitution_rate, sum(skipped) / eligible AS neither_rate,
    sum(replaced) AS eligible_substituted, sum(skipped) AS eligible_neither,
    sum(checks) AS decided, sum(kept) / nullIf(decided, 0) AS fidelity,
    ` + strings.Join(intervals, ",\n    ") + `
  FROM (` + s.clusters(skill) + `)
  GROUP BY within, side HAVING side != '')`
}

// clusters has a row of sums for each cluster of each side, within each value of skill.
func (s side) clusters(skill string) string {
	key := mixed("cityHash64(label_skill)", "cityHash64(label)", "cluster")
	labelled := "SELECT *, " + skill + " AS label_skill, " + s.label + " AS label, " + comparedCluster + " AS cluster"
	sums := `any(label_skill) AS within, any(label) AS side, any(cityHash64(machine)) AS host, max(NOT ephemeral) AS lasting,
      min(started_at) AS began, count() AS n, ` + usedIntended + ` AS used, countIf(outcome = 'substituted') AS replaced,
      countIf(outcome = 'neither') AS skipped, countIf(checks_decided > 0) AS checked, sum(checks_decided) AS checks, sum(checks_met) AS kept`
	if s.among != guardable {
		return "SELECT " + sums + "\n    FROM (" + labelled + "\n      FROM " + comparedVerdicts + " AND " + s.among + ")\n    GROUP BY " + key
	}

	// Summing each agent's contests apart shows which are guardable, without a second reading.
	return "SELECT " + keysOf("within, side, host") + ", max(lasting) AS lasting, min(began) AS began,\n    " +
		eachOf("sum(%[1]s) AS %[1]s", "n, used, replaced, skipped, checked, checks, kept") + ` FROM (
    SELECT any(` + key + `) AS cluster_key, max(passes) AS chosen, ` + sums + `,
      max(max(` + hadGuard + `)) OVER (PARTITION BY any(` + agentsContest + `)) AS guarded
    FROM (` + labelled + `, $filters(verdicts) AS passes FROM ` + contestedVerdicts + `)
    GROUP BY ` + mixed("toUInt64(passes)", agentsContest, "3 * "+key) + `)
  WHERE chosen AND guarded GROUP BY cluster_key`
}

// intervalOf declares the interval that sideRates gives for a rate.
func intervalOf(name, rate string) Column { return text(name+"_interval", "95% interval").under(rate) }

func (s side) rates() *Query {
	skill, labels, order, flags := "''", "side", "eligible DESC, side", "$flags"
	columns := []Column{text("side", s.title)}
	baseline := "first_value(toString(side)) OVER (ORDER BY " + order + ")"
	command := "'skilltail compare --by " + s.name + "'"
	switch {
	case s.baseline != "":
		baseline = "max(if(side = '" + s.baseline + "', '" + s.baseline + "', '')) OVER ()"
	case s.name == "version": // a version means something only within its skill
		skill, labels, order, flags = "contest", "within AS skill, side", "skill, first_seen, side", "$flags(skill)"
		columns = []Column{text("skill", "Contest"), columns[0].as(Digest)}
		baseline = "lagInFrame(toString(side)) OVER (PARTITION BY within ORDER BY first_seen, side)"
		command += ", ' --skill ', " + shellWord("within", "SKILL")
	}
	return &Query{
		Name: "compare-by-" + s.name, Title: "Rates by " + s.name, Limit: 100,
		SQL: "SELECT " + labels + `, machines, eligible, intended_rate, substitution_rate, neither_rate, decided, fidelity,
  intended_interval, substitution_interval, neither_interval, fidelity_interval,
  if(baseline = '' OR baseline = side, '', concat(` + command + `,
    ' --a ', ` + shellWord("baseline", "A") + `,
    ' --b ', ` + shellWord("side", "B") + `, ` + flags + `)) AS command
FROM (SELECT *, ` + baseline + ` AS baseline FROM ` + s.sideRates(skill) + `)
ORDER BY ` + order,
		Columns: append(columns,
			count("machines", "Machines"), count("eligible", "Asked"),
			ratio("intended_rate", "Intended use").in(Green), ratio("substitution_rate", "Substitution rate").in(Red),
			ratio("neither_rate", "Neither-used rate").in(Orange), count("decided", "Constraints decided"), ratio("fidelity", "Fidelity").in(Green),
			intervalOf("intended", "intended_rate"), intervalOf("substitution", "substitution_rate"), intervalOf("neither", "neither_rate"),
			intervalOf("fidelity", "fidelity"), text("command", "Test the difference").as(Command).under("side")),
	}
}
