// Package guardlog is the hook's own log: the skills that were installed when
// each session started, and where the guard stepped in. It holds names
// and paths, and no prompt or command.
//
// DATA/guard holds a file of JSON lines for each day, and each distinct
// inventory once, in inventories/DIGEST.json.
package guardlog

import (
	"path/filepath"

	"github.com/skilltail/skilltail/internal/judge/session"
)

const (
	// Glob matches the days' files in Dir.
	Glob = "????-??-??.jsonl"

	// version is the latest that this release reads. See versionOf.
	version        = 2
	inventoriesDir = "inventories"
)

// Dir returns the log's folder.
func Dir(dataDir string) string { return filepath.Join(dataDir, "guard") }

// versionOf returns the oldest version that can hold a record. So a collector of
// the first release still reads all that it knows, and asks for an upgrade on the rest.
func versionOf(record *session.Record) int {
	if d := record.Decision; d != nil && d.Action != session.Deny && d.Action != session.Warn {
		return 2
	}
	return 1
}

// line is a Record as it is stored.
type line struct {
	Version int `json:"v"`
	session.Record
	// Inventory is the digest of the Snapshot.
	Inventory string `json:"inventory,omitempty"`
}
