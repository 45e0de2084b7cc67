// Package guardlog is the hook's own log: the skills that were installed when
// each session started, and what the guard denied or warned of. It holds names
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

	version        = 1
	inventoriesDir = "inventories"
)

// Dir returns the log's folder.
func Dir(dataDir string) string { return filepath.Join(dataDir, "guard") }

// line is a Record as it is stored.
type line struct {
	Version int `json:"v"`
	session.Record
	// Inventory is the digest of the Snapshot.
	Inventory string `json:"inventory,omitempty"`
}
