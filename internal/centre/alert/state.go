package alert

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const (
	stateVersion = 1
	// retryResolvedFor bounds the state where a receiver is gone for good.
	retryResolvedFor = 7 * 24 * time.Hour
)

type state struct {
	Version   int         `json:"version"`
	Incidents []*incident `json:"incidents"`
	// DigestUntil is the end of the last week whose digest the webhook took.
	DigestUntil time.Time `json:"digest_until,omitzero"`

	file  string
	saved []byte
}

func loadState(file string) (*state, error) {
	const mend = "delete it, and alerts that still fire will be sent once more"
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return &state{Version: stateVersion, file: file}, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the alerts' state: %w", err)
	}
	s := &state{file: file, saved: data}
	err = json.Unmarshal(data, s)
	switch {
	case s.Version > stateVersion:
		return nil, fmt.Errorf("%s was written by a newer skilltail; upgrade, or %s", file, mend)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w; %s", file, err, mend)
	case s.Version != stateVersion || slices.ContainsFunc(s.Incidents, func(i *incident) bool { return i == nil || i.Told == nil }):
		return nil, fmt.Errorf("%s is damaged: a field is missing; %s", file, mend)
	}
	s.Incidents = slices.DeleteFunc(s.Incidents, func(i *incident) bool {
		var known bool
		i.rule, known = catalog.FindAlert(i.Alert)
		return !known
	})
	return s, nil
}

// save writes the file if anything has changed.
func (s *state) save() error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil || bytes.Equal(data, s.saved) {
		return err
	}
	if err := atomicfile.Write(s.file, data, 0o600); err != nil {
		return err
	}
	s.saved = data
	return nil
}

// update takes in a rule's rows, and returns the incidents that have started
// or stopped firing.
func (s *state) update(rule catalog.Alert, rows [][]any, now time.Time) (changed []*incident) {
	known := map[string]*incident{}
	for _, each := range s.Incidents {
		if each.Alert == rule.Name {
			known[each.key()] = each
			each.misses++
		}
	}
	for _, row := range rows {
		fresh := newIncident(rule, row, now)
		switch old := known[fresh.key()]; {
		case old == nil:
			known[fresh.key()] = fresh
			s.Incidents, changed = append(s.Incidents, fresh), append(changed, fresh)
		case old.status() == resolved:
			// A receiver that missed the resolution needn't hear of the return.
			fresh.Told = old.Told
			*old = *fresh
			changed = append(changed, old)
		default:
			old.Values, old.misses = fresh.Values, 0
		}
	}
	for _, each := range s.Incidents {
		if each.status() == firing && each.misses >= missesToResolve {
			each.Until = now.UTC()
			changed = append(changed, each)
		}
	}
	return changed
}

// isResolving reports whether one of a rule's incidents still fires, but was missed last time.
func (s *state) isResolving(rule catalog.Alert) bool {
	return slices.ContainsFunc(s.Incidents, func(i *incident) bool {
		return i.Alert == rule.Name && i.status() == firing && i.misses > 0
	})
}

// forget drops the resolved incidents that no receiver is waiting for.
func (s *state) forget(receivers []receiver, now time.Time) {
	s.Incidents = slices.DeleteFunc(s.Incidents, func(i *incident) bool {
		awaited := slices.ContainsFunc(receivers, func(r receiver) bool { return i.Told[r.name] != resolved })
		return i.status() == resolved && (!awaited || now.Sub(i.Until) > retryResolvedFor)
	})
}
