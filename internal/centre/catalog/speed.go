package catalog

import (
	"fmt"
	"strings"
)

// The forms in this file give the answers that plain SQL would, several times
// sooner over millions of rows. Two keys that share a 64-bit hash would count as
// one: among ten million, the odds of any such pair are 1 in 370,000.

// eachOf formats every name of a comma-separated list.
func eachOf(format, columns string) string {
	names := strings.Split(columns, ", ")
	for i, name := range names {
		names[i] = fmt.Sprintf(format, name)
	}
	return strings.Join(names, ", ")
}

// hashOf is one number for a list of columns. Hashed by itself, a LowCardinality
// column costs one hash for each distinct value, and none for each row.
func hashOf(columns string) string {
	var hashes []string
	for column := range strings.SplitSeq(columns, ", ") {
		hashes = append(hashes, "cityHash64("+column+")")
	}
	return mixed(hashes...)
}

// mixed makes one hash of several, sooner than hashing them again would. Powers
// of three are odd, so no bit is lost, and no two sets of them have the same sum,
// so values that change places change the result.
func mixed(hashes ...string) string {
	sum, weight := hashes[0], 1
	for _, hash := range hashes[1:] {
		weight *= 3
		sum += fmt.Sprintf(" + %d * %s", weight, hash)
	}
	return "(" + sum + ")"
}

// groupedBy is a FROM and a GROUP BY clause, for rows such as "uses WHERE …".
// Select the keys with keysOf.
func groupedBy(keys, rows string) string {
	return "FROM (SELECT *, " + hashOf(keys) + " AS group_key FROM " + rows + ")\nGROUP BY group_key"
}

func keysOf(keys string) string { return eachOf("any(%[1]s) AS %[1]s", keys) }

// distinctSessions is uniqExact of sessions, for groups that hold thousands each.
// Appending to every group and then counting one at a time stays in the CPU's cache.
const distinctSessions = "toUInt64(arrayUniq(groupArray(session_hash)))"

func distinctSessionsIf(condition string) string {
	return "toUInt64(arrayUniq(groupArrayIf(session_hash, " + condition + ")))"
}

// sharedRows is a subquery that is run once, however often a query reads it.
// ClickHouse runs a table's subquery at each mention, but keeps a single value. So
// the rows pass through one array, and there must be no millions of them.
type sharedRows struct{ name, columns, rows string }

// declared is the element of a WITH clause that read needs.
func (s sharedRows) declared() string {
	return "(SELECT groupArray((" + s.columns + ")) FROM (" + s.rows + ")) AS " + s.name
}

// read is the rows as a table.
func (s sharedRows) read() string {
	var cells []string
	for i, column := range strings.Split(s.columns, ", ") {
		cells = append(cells, fmt.Sprintf("cells.%d AS %s", i+1, column))
	}
	return "(SELECT " + strings.Join(cells, ", ") + " FROM (SELECT arrayJoin(" + s.name + ") AS cells))"
}

// tallyOf is an aggregate that counts each name in a column of arrays. Add tallies
// up with sumMap, and read one with tallied.
func tallyOf(names string) string {
	return fmt.Sprintf("sumMapIf(arrayMap(name -> cityHash64(name), %s), arrayMap(name -> 1, %[1]s), notEmpty(%[1]s))", names)
}

func tallied(tally, name string) string {
	return fmt.Sprintf("%s.2[indexOf(%[1]s.1, cityHash64(%s))]", tally, name)
}

// selected is the rows of a view that pass the time range and the filters.
func selected(view string) string {
	return view + " WHERE $time(started_at) AND $filters(" + view + ")"
}

const (
	// machineCount is how many machines a group of rows came from. An ephemeral
	// collector's rows come from none.
	machineCount = "uniqExactIf(cityHash64(machine), NOT ephemeral)"
)
