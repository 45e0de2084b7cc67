package opencode

import (
	"slices"

	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
)

// shape is a table with the columns that are read from it.
type shape struct {
	table   string
	columns []string
}

// These name all that is ever read: other tables hold credentials.
var (
	v1Shapes = []shape{
		{"session", []string{"id", "parent_id", "directory", "version", "time_created"}},
		{"message", []string{"id", "session_id", "time_created", "data"}},
		{"part", []string{"id", "message_id", "time_created", "data"}},
	}
	v2Shapes = []shape{
		{"session_v2", []string{"id", "parent_id", "directory", "version", "time_created"}},
		{"session_message", []string{"id", "session_id", "type", "seq", "time_created", "data"}},
	}
	// v2PartShapes is where later releases may keep an entry's content.
	v2PartShapes = []shape{{"session_part", []string{"message_id", "ordinal", "data"}}}
	// previewShapes is what OpenCode 1 has of the next layout.
	previewShapes = []shape{{"session_message", []string{"session_id", "type"}}}
)

// layouts says which sets of tables a database has. An upgrade leaves the old beside the new.
type layouts struct{ v1, v2, v2Parts bool }

// findLayouts fails the read if there are tables, but in no known layout.
func findLayouts(q *sqlitedb.Queries) layouts {
	found := layouts{v1: fits(q, v1Shapes), v2: fits(q, v2Shapes)}
	found.v2Parts = found.v2 && fits(q, v2PartShapes)
	// OpenCode makes its table of migrations first.
	tables := slices.DeleteFunc(q.Tables(), func(name string) bool { return name == "migration" || name == "__drizzle_migrations" })
	if found.v1 || found.v2 || len(tables) == 0 {
		return found
	}
	nearest := v1Shapes
	if slices.Contains(tables, "session_v2") {
		nearest = v2Shapes
	}
	for _, s := range nearest {
		q.Require("OpenCode", s.table, s.columns...)
	}
	return found
}

func fits(q *sqlitedb.Queries, shapes []shape) bool {
	for _, s := range shapes {
		present := q.Columns(s.table)
		if slices.ContainsFunc(s.columns, func(column string) bool { return !slices.Contains(present, column) }) {
			return false
		}
	}
	return true
}

// knownTables are those that look like sessions or their records, and are either
// read or not needed. The tables of a layout that doesn't fit are not among them.
func (l layouts) knownTables(q *sqlitedb.Queries) []string {
	known := []string{"session_entry", "session_input", "session_pending", "session_inbox"}
	add := func(isKnown bool, shapes []shape) {
		for _, s := range shapes {
			if isKnown {
				known = append(known, s.table)
			}
		}
	}
	add(l.v1, v1Shapes)
	add(l.v2, v2Shapes)
	add(l.v2Parts, v2PartShapes)
	add(!l.v2 && previewAddsNothing(q), previewShapes)
	return known
}

// previewAddsNothing reports whether OpenCode 1's session_message holds only notes
// and repeats. Previews of OpenCode 2 kept whole sessions there, in changing forms.
func previewAddsNothing(q *sqlitedb.Queries) bool {
	const onlyThere = `SELECT 1 FROM session_message AS entry WHERE type = 'assistant'
		AND NOT EXISTS (SELECT 1 FROM message WHERE message.session_id = entry.session_id) LIMIT 1`
	return fits(q, previewShapes) && !q.Each(onlyThere, nil, []any{new(int)}, nil)
}
