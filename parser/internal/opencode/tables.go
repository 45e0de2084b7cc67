package opencode

import (
	"slices"

	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
)

// knownTables are those that look like sessions or their records, whether or not they are needed.
var knownTables = []string{
	"session", "message", "part", "session_v2", "session_message",
	"session_entry", "session_input", "session_pending", "session_inbox",
}

// hasSchema reports whether the tables are there yet, and fails if they are not
// as expected. It names all that is ever read: other tables hold credentials.
func hasSchema(q *sqlitedb.Queries) bool {
	// OpenCode makes its table of migrations first.
	tables := slices.DeleteFunc(q.Tables(), func(name string) bool { return name == "migration" || name == "__drizzle_migrations" })
	return len(tables) > 0 &&
		q.Require("OpenCode", "session", "id", "parent_id", "directory", "version", "time_created") &&
		q.Require("OpenCode", "message", "id", "session_id", "time_created", "data") &&
		q.Require("OpenCode", "part", "id", "message_id", "time_created", "data")
}
