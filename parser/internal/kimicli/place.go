package kimicli

import (
	"crypto/md5"
	"encoding/hex"
	"path"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// place is what only a log's path, and the files near it, tell.
type place struct {
	Session string `json:"session,omitempty"`
	Thread  string `json:"thread,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	// Forked is set for a session that was made from another. It may be later than that.
	Forked time.Time `json:"forked,omitzero"`
}

// placeOf understands ROOT/sessions/HASH/SESSION[/subagents/AGENT]/wire.jsonl. For
// a file that was taken out of its folder it gives nothing.
func placeOf(host agent.Host, file string) (at place) {
	dir := path.Dir(file)
	if path.Base(path.Dir(dir)) == "subagents" {
		at.Thread = path.Base(dir)
		dir = path.Dir(path.Dir(dir))
	}
	sessions := path.Dir(path.Dir(dir))
	if path.Base(sessions) != "sessions" {
		return place{}
	}
	at.Session = path.Base(dir)
	if !paths.IsAbs(dir) {
		return at
	}

	// The folder is named after the start folder's MD5, which kimi.json lets us undo.
	for known := range host.ReadJSON(path.Dir(sessions) + "/kimi.json").Get("work_dirs").Items() {
		cwd := known.Get("path").Str()
		if sum := md5.Sum([]byte(cwd)); hex.EncodeToString(sum[:]) == path.Base(path.Dir(dir)) {
			at.Cwd = cwd
		}
	}

	// Only its title marks a fork, and /undo makes one too.
	state := host.ReadJSON(dir + "/state.json")
	if title := state.Get("custom_title").Str(); strings.HasPrefix(title, "Fork: ") || strings.HasPrefix(title, "Undo: ") {
		at.Forked = timeOf(state.Get("wire_mtime"))
	}
	return at
}
