package guardlog

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Decoder turns the lines of one log into records. Records with equal snapshots
// share one inventory.
type Decoder struct {
	// Dir is the log's folder.
	Dir         string
	inventories map[string]*skills.Inventory
}

// Decode reads one line. Its errors quote none of it.
func (d *Decoder) Decode(data []byte) (session.Record, error) {
	var stored line
	err := json.Unmarshal(data, &stored)
	switch {
	case stored.Version > version:
		return session.Record{}, fmt.Errorf("the record has version %d, and this release reads up to %d; upgrade skilltail", stored.Version, version)
	case err != nil || stored.Version < 1:
		return session.Record{}, errors.New("the line is not a whole record of the hook's log")
	case stored.Inventory != "":
		if stored.Snapshot, err = d.inventory(stored.Inventory); err != nil {
			return session.Record{}, err
		}
	}
	return stored.Record, validate(&stored.Record)
}

func (d *Decoder) inventory(digest string) (*skills.Inventory, error) {
	if inv := d.inventories[digest]; inv != nil {
		return inv, nil
	}
	if _, err := hex.DecodeString(digest); err != nil {
		return nil, errors.New("the record's inventory is not a digest")
	}
	name, inv := inventoryFile(d.Dir, digest), new(skills.Inventory)
	encoded, err := os.ReadFile(name)
	if err != nil || digestOf(encoded) != digest || json.Unmarshal(encoded, inv) != nil {
		return nil, fmt.Errorf("the snapshot %s is missing or damaged, so the session is judged against the skills installed now", name)
	}
	if d.inventories == nil {
		d.inventories = map[string]*skills.Inventory{}
	}
	d.inventories[digest] = inv
	return inv, nil
}

// validate refuses what could not be sent as an event.
func validate(r *session.Record) error {
	actions := []string{session.Deny, session.Warn, session.Ask, session.Allow, session.Remind}
	routes := []schema.Via{"", schema.ViaTool, schema.ViaUser, schema.ViaRead, schema.ViaShell, schema.ViaPreload}
	scopes := []schema.Scope{"", schema.ScopeManaged, schema.ScopePersonal, schema.ScopeProject, schema.ScopeNested, schema.ScopePlugin, schema.ScopeBundled, schema.ScopeUnknown}
	switch d := r.Decision; {
	case r.Agent == "" || r.Session == "":
		return errors.New("the record names no agent or no session")
	case r.Time.Year() <= 1970 || r.Time.Year() >= 2148:
		return errors.New("the record's time is not between the years 1970 and 2148; check the clock")
	case (r.Snapshot == nil) == (d == nil):
		return errors.New("the record must hold either a snapshot or a decision")
	case d != nil && (!slices.Contains(actions, d.Action) || !slices.Contains(routes, d.Via) || !slices.Contains(scopes, d.Rival.Scope)):
		return errors.New("the decision's action, route or scope is not one that this release knows")
	}
	return nil
}
