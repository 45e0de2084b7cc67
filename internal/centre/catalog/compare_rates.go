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
var comparedCluster = fmt.Sprintf(`cityHash64(machine) + if((SELECT count() FROM (SELECT DISTINCT machine FROM %s LIMIT %d)) < %[2]d,
      toUInt32(toDate(started_at, 'UTC')), 0)`, comparedVerdicts, leastClusters)

// comparedRates are the rates that get an interval. Each names the columns of
// clusters that hold its hits, its trials, and the verdicts behind those.
var comparedRates = []struct{ name, hits, trials, verdicts string }{
	{"intended", "used", "n", "n"},
	{"substitution", "replaced", "n", "n"},
	{"neither", "skipped", "n", "n"},
	{"fidelity", "kept", "checks", "checked"},
}

// forEachRate is an array with an aggregate over clusters for each of comparedRates.
func forEachRate(aggregate string) string {
	var elements []string
	for _, rate := range comparedRates {
		elements = append(elements, strings.NewReplacer("HITS", rate.hits, "TRIALS", rate.trials, "VERDICTS", rate.verdicts).Replace(aggregate))
	}
	return "[" + strings.Join(elements, ", ") + "]"
}

// clusterMoments selects what withIntervals needs to know of a group of clusters.
var clusterMoments = strings.Join([]string{
	forEachRate("countIf(TRIALS > 0)") + " AS clusters",
	forEachRate("sum(VERDICTS)") + " AS samples",
	forEachRate("sum(TRIALS)") + " AS trials",
	forEachRate("sum(HITS) / sum(TRIALS)") + " AS rates",
	forEachRate("sum(HITS * HITS)") + " AS hits_squared",
	forEachRate("sum(HITS * TRIALS)") + " AS products",
	forEachRate("sum(TRIALS * TRIALS)") + " AS trials_squared",
}, ",\n    ")

// withIntervals adds the 95% interval of each rate, as text, to rows that have
// clusterMoments. It is Wilson's, for as many independent trials as would vary as
// much as the clusters do. A rate of 0 or 1 shows no such variation, so each
// cluster then counts as one trial. The series in k - 1 is within 1% of Student's t.
//
// The formula is written once, over arrays, and in steps. ClickHouse analyses an
// alias again wherever it is used, which can take longer than reading the verdicts.
func withIntervals(rows string) string {
	const (
		variance = "k / (k - 1) * (hh - 2 * p * ht + p * p * tt) / pow(t, 2)"
		worth    = "if(p * (1 - p) = 0, toFloat64(k), least(toFloat64(t), p * (1 - p) / greatest(" + variance + ", 1e-18)))"
		weight   = "pow(1.96 + 2.4 / (k - 1) + 3.4 / (k - 1) / (k - 1), 2) / " + worth
		margin   = "sqrt(w * p * (1 - p) + w * w / 4)"
	)
	var named []string
	for i, rate := range comparedRates {
		named = append(named, fmt.Sprintf("intervals[%d] AS %s_interval", i+1, rate.name))
	}
	return fmt.Sprintf(`(SELECT *, %s FROM (
  SELECT *, arrayMap((sample, k, p, w) -> if(sample < %d OR k < %d, 'too few', concat(
      toString(abs(floor(100 * (p + w / 2 - %[4]s) / (1 + w) + 1e-9))), ' to ',
      toString(ceil(100 * (p + w / 2 + %[4]s) / (1 + w) - 1e-9)), '%%')),
    samples, clusters, rates, arrayMap((k, t, p, hh, ht, tt) -> %s,
      clusters, trials, rates, hits_squared, products, trials_squared)) AS intervals
  FROM (%s)))`, strings.Join(named, ", "), leastVerdicts, leastClusters, margin, weight, rows)
}

// noSkill is the skill of sides that span them all.
const noSkill = "''"

// sideRates has a row for each side, within each value of skill.
func (s side) sideRates(skill string) string {
	return withIntervals(`
  SELECT any(label_skill) AS within, any(label) AS side, uniqExactIf(host, host != 0) AS machines, sum(n) AS eligible, min(began) AS first_seen,
    sum(used) / eligible AS intended_rate, sum(replaced) / eligible AS substitution_rate, sum(skipped) / eligible AS neither_rate,
    sum(replaced) AS eligible_substituted, sum(skipped) AS eligible_neither,
    sum(checks) AS decided, sum(kept) / nullIf(decided, 0) AS fidelity,
    ` + clusterMoments + `
  FROM (` + s.clusters(skill) + `)
  GROUP BY ` + hashOf("label_skill, label") + " HAVING side != ''")
}

// clusters has a row of sums for each cluster of each side, within each value of
// skill. host is 0 for a cluster of ephemeral collectors.
func (s side) clusters(skill string) string {
	key := mixed("cityHash64(its_skill)", "cityHash64(its_label)", "cluster")
	labelled := "SELECT *, " + skill + " AS its_skill, " + s.label + " AS its_label, " + comparedCluster + " AS cluster"
	anySkill := "any(its_skill)"
	if skill == noSkill {
		anySkill = noSkill // an aggregate would copy it for every row
	}
	sums := anySkill + ` AS label_skill, any(its_label) AS label, max(cityHash64(machine) * (NOT ephemeral)) AS host,
      min(started_at) AS began, count() AS n, ` + usedIntended + ` AS used, countIf(outcome = 'substituted') AS replaced,
      countIf(outcome = 'neither') AS skipped, countIf(checks_decided > 0) AS checked, sum(checks_decided) AS checks, sum(checks_met) AS kept`
	if s.among != guardable {
		return "SELECT " + sums + "\n    FROM (" + labelled + "\n      FROM " + comparedVerdicts + " AND " + s.among + ")\n    GROUP BY " + key
	}

	// Summing each agent's contests apart shows which are guardable, without a second reading.
	return "SELECT " + keysOf("label_skill, label") + ", max(host) AS host, min(began) AS began,\n    " +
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
	skill, labels, order, flags := noSkill, "side", "eligible DESC, side", "$flags"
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
