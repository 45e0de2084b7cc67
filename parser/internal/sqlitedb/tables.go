package sqlitedb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
)

// Tables returns the names of the tables, without SQLite's own.
func (q *Queries) Tables() []string {
	return q.Strings(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`)
}

// Columns returns the names of a table's columns, and none if it is missing.
func (q *Queries) Columns(table string) []string {
	return q.Strings(`SELECT name FROM pragma_table_info(?)`, table)
}

// HasTable reports whether a database can be read and has any of the tables.
func HasTable(file string, tables ...string) (found bool) {
	err := Read(context.Background(), file, func(q *Queries) {
		found = slices.ContainsFunc(q.Tables(), func(name string) bool { return slices.Contains(tables, name) })
	})
	return found && err == nil
}

// Require fails the read unless a table has the columns, and reports whether all
// is well. Owner is the agent's name for people.
func (q *Queries) Require(owner, table string, columns ...string) bool {
	advice := "it is not " + owner + "'s, or is from a release that needs a newer skilltail"
	present := q.Columns(table)
	if q.err == nil && len(present) == 0 {
		q.err = fmt.Errorf("the database has no table %q: %s", table, advice)
	}
	for _, column := range columns {
		if q.err == nil && !slices.Contains(present, column) {
			q.err = fmt.Errorf("the table %q has no column %q: %s", table, column, advice)
		}
	}
	return q.err == nil
}

// WarnOfUnknown reports each table that is not known, has rows, and seems to hold
// sessions or their records. A new release may write there and leave the old
// tables in place, where they would look idle. It passes over the tables that
// were warned of, and returns those with the new ones. It reads no row's values.
func (q *Queries) WarnOfUnknown(known, warned []string, sink agent.Sink) []string {
	plain := `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' ORDER BY name`
	for _, table := range q.Strings(plain) {
		if slices.Contains(known, table) || slices.Contains(warned, table) || !q.mayHoldRecords(table, known) {
			continue
		}
		quoted := `"` + strings.ReplaceAll(table, `"`, `""`) + `"`
		if q.Each(`SELECT 1 FROM `+quoted+` LIMIT 1`, nil, []any{new(int)}, nil) {
			sink.Unreadable(fmt.Sprintf("the table %q seems to hold sessions in a layout that this release can't read", table))
			warned = append(warned, table)
		}
	}
	return warned
}

// mayHoldRecords is true of another edition of a known table, and of a table
// that is named for a conversation and has both its id and a body.
func (q *Queries) mayHoldRecords(table string, known []string) bool {
	if slices.ContainsFunc(known, func(name string) bool { return stem(name) == stem(table) }) {
		return true
	}
	if !hasWord(table, "session", "message", "transcript", "thread", "conversation", "turn") ||
		hasWord(table, "auth", "credential", "secret", "token", "account") {
		return false
	}
	var hasOwner, hasBody bool
	for _, column := range q.Columns(table) {
		hasOwner = hasOwner || slices.Contains([]string{"session_id", "message_id", "thread_id"}, column)
		hasBody = hasBody || slices.Contains([]string{"data", "content", "body", "payload", "event_json", "event_zstd"}, column)
	}
	return hasOwner && hasBody
}

// stem returns a table's name without the mark of an edition, such as _v2, or of a plural.
func stem(table string) string {
	table = strings.TrimRight(strings.ToLower(table), "0123456789")
	for _, suffix := range []string{"_v", "_", "_next", "_new", "s"} {
		table = strings.TrimSuffix(table, suffix)
	}
	return table
}

func hasWord(table string, words ...string) bool {
	return slices.ContainsFunc(strings.Split(table, "_"), func(word string) bool { return slices.Contains(words, stem(word)) })
}
