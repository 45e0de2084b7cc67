package state

import (
	"encoding/json"
	"maps"
	"os"
	"time"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/judge/session"
)

const (
	anchorsSuffix = "-undated.json"
	anchorsKept   = 400 * 24 * time.Hour
)

// Anchors remembers the start times given to sessions whose records have
// none. A start time is part of each row's key, so like the identity these
// live outside the state.
type Anchors struct {
	name    string
	started map[string]time.Time
	dirty   bool
}

// Anchor returns the start time that an undated session was given before, and
// otherwise remembers and returns now.
func (a *Anchors) Anchor(state *session.State, now time.Time) time.Time {
	if a.started == nil {
		a.started = map[string]time.Time{}
		if data, err := os.ReadFile(a.name); err == nil {
			_ = json.Unmarshal(data, &a.started) // what can't be read is given a new time
		}
	}
	key := state.Agent + "/" + state.ID
	// Rows from a hook log are not sent once there is a transcript with a start of its own.
	top := state.Transcript[""]
	if _, known := a.started[key]; !known && (top == nil || top.Started.IsZero()) {
		maps.DeleteFunc(a.started, func(_ string, started time.Time) bool { return now.Sub(started) > anchorsKept })
		a.started[key], a.dirty = now, true
	}
	if started, known := a.started[key]; known {
		return started
	}
	return now
}

// Save writes the start times, if any is new.
func (a *Anchors) Save() error {
	if !a.dirty {
		return nil
	}
	data, err := json.Marshal(a.started)
	if err == nil {
		err = atomicfile.Write(a.name, data, 0o600)
	}
	a.dirty = err != nil
	return err
}
