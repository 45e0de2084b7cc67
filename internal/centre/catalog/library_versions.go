package catalog

// everyCopy has a row for each version that a folder has had. chosen is set
// where it is installed now and passes the filters.
var everyCopy = `(
  SELECT owner, ` + keysOf("skill, scope, home, version, collector, dir") + `, argMax(machine, since) AS host,
    min(modified_at) AS modified, max(current) AS installed, max(passes) AS chosen
  FROM (SELECT *, ` + home + ` AS home, ` + ownerHash + ` AS owner, ` + hashOf("version, collector, dir") + ` AS copy_key,
    current AND $filters(installs) AS passes FROM installs)
  GROUP BY owner, copy_key)`

// datedCopies adds what is known of each copy's version. A version is as old as
// its oldest copy, because a fresh checkout gives old files a new date. It is the
// repository's own once two machines have had it there: on one, it may be an edit.
var datedCopies = `(
  SELECT *, min(toUnixTimestamp64Milli(modified)) OVER same_version AS born, countIf(installed) OVER same_version AS holders,
    version != '' AND installed AS is_known,
    is_known AND scope IN ('project', 'nested') AND uniqExact(collector) OVER same_version > 1 AS is_shared
  FROM ` + everyCopy + ` WINDOW same_version AS (PARTITION BY owner, cityHash64(version)))`

// soleLeader is the version that ranks highest among a skill's copies that meet
// a condition. It is empty on a tie, since digests have no order.
func soleLeader(rank, condition string) string {
	first := "argMaxIf(version, (" + rank + ", version), " + condition + ") OVER same_skill"
	last := "argMinIf(version, (-" + rank + ", version), " + condition + ") OVER same_skill"
	return "if(" + first + " = " + last + ", toString(" + first + "), '')"
}

// currentCopies has a row for each folder that is installed now and passes the
// filters. A copy is stale where its repository has a later version. It differs
// where it is not stale, and is not the usual version: the repository's newest, or
// else the commonest. Both are settled before filtering, so that a team that is
// wholly behind still looks stale.
var currentCopies = `(
  SELECT *, if(newest != '', newest, commonest) AS usual, is_known AND born < latest_birth AND has_shared AS is_stale,
    is_known AND NOT is_stale AND version != usual AS is_different
  FROM (
    SELECT *, ` + soleLeader("born", "is_shared") + ` AS newest,
      ` + soleLeader("holders", "is_known") + ` AS commonest,
      maxIf(born, is_shared) OVER same_skill AS latest_birth, max(is_shared) OVER same_skill AS has_shared
    FROM ` + datedCopies + ` WINDOW same_skill AS (PARTITION BY owner))
  WHERE chosen)`

func libraryTotals() *Query {
	return &Query{
		Name: "library-totals", Title: "Library",
		SQL: `SELECT uniqExact(skill) AS skills, count() AS copies, countIf(is_stale) AS stale, countIf(is_different) AS differing
FROM ` + currentCopies,
		Columns: []Column{
			count("skills", "Skills"), count("copies", "Copies"), count("stale", "Stale").in(Orange), count("differing", "Differ").in(Purple),
		},
	}
}

func installedSkills() *Query {
	return &Query{
		Name: "installed-skills", Title: "Installs and versions", Limit: 20,
		SQL: `SELECT skill, scope, home, uniqExact(collector) AS collectors, count() AS copies,
  uniqExactIf(version, version != '') AS versions, countIf(is_stale) AS stale, any(newest) AS newest_version,
  countIf(is_different) AS differing
FROM ` + currentCopies + `
GROUP BY skill, scope, home ORDER BY stale DESC, differing DESC, copies DESC, skill, scope, home`,
		Columns: append(ownerColumns(), count("collectors", "Machines"), count("copies", "Copies"), count("versions", "Versions"),
			count("stale", "Stale").in(Orange), text("newest_version", "Newest").as(Digest), count("differing", "Differ").in(Purple)),
	}
}

func staleCopies() *Query {
	return &Query{
		Name: "stale-copies", Title: "Stale copies", Limit: 10,
		SQL: "SELECT skill, scope, home, host AS machine, dir, version, newest, modified FROM " + currentCopies + `
WHERE is_stale ORDER BY born, skill, scope, home, machine, dir`,
		Columns: append(ownerColumns(), text("machine", "Machine"), text("dir", "Copy").as(Path),
			text("version", "Has").as(Digest), text("newest", "Newest").as(Digest), moment("modified", "Last changed")),
	}
}

func differingCopies() *Query {
	return &Query{
		Name: "differing-copies", Title: "Copies that differ", Limit: 10,
		SQL: "SELECT skill, scope, home, host AS machine, dir, version, usual, modified FROM " + currentCopies + `
WHERE is_different ORDER BY skill, scope, home, version, machine, dir`,
		Columns: append(ownerColumns(), text("machine", "Machine"), text("dir", "Copy").as(Path),
			text("version", "Has").as(Digest), text("usual", "Usual").as(Digest), moment("modified", "Last changed")),
	}
}
