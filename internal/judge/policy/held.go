package policy

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/pushed"
)

// HeldFileName is the file in the data folder that holds what a centre has pushed.
const HeldFileName = "policy.json"

const maxHeldBytes = 4 * MaxBytes

// Why a laptop may not have what its centre means it to.
const (
	// Unreadable is a version that this release can't parse.
	Unreadable = "unreadable"
	// Forgotten is a centre that has lost the version in force here.
	Forgotten = "forgotten"
	// Unanswered is a centre that can't be asked, or doesn't tell.
	Unanswered = "unanswered"
)

// Trouble is one of those reasons, and its cause in words. The cause stays on the machine.
type Trouble struct {
	Kind  string `json:"kind"`
	Cause string `json:"cause"`
}

// Held is the pushed policy on a laptop, and how it compares with the centre's.
// It is one file, so that a reader never sees half of a change.
type Held struct {
	// Set is in force. Each text in it was parsed before it was taken.
	pushed.Set
	// Centre, Tag and Offered are the last offer's centre, tag and digest.
	Centre  string `json:"centre,omitempty"`
	Tag     string `json:"tag,omitempty"`
	Offered string `json:"offered,omitempty"`
	// Refused is why some of that offer was not taken.
	Refused Trouble `json:"refused,omitzero"`
	// Silence is why the last question had no answer.
	Silence string `json:"silence,omitempty"`
}

// Trouble returns what is most wrong, or the zero value.
func (h Held) Trouble() Trouble {
	if h.Refused.Kind == "" && h.Silence != "" {
		return Trouble{Unanswered, h.Silence}
	}
	return h.Refused
}

// ReadHeld returns what a data folder holds, which is nothing if no centre was
// ever asked. Its error is a fault.Fault.
func ReadHeld(dataDir string) (Held, error) {
	name := filepath.Join(dataDir, HeldFileName)
	data, err := disk.ReadLocal(name, maxHeldBytes)
	if disk.IsMissing(err) {
		return Held{}, nil
	} else if err != nil {
		return Held{}, fault.Fault{File: name, Cause: disk.Cause(err).Error()}
	}
	return decodeHeld(name, data)
}

func decodeHeld(name string, data []byte) (held Held, err error) {
	if err := json.Unmarshal(data, &held); err != nil {
		return Held{}, fault.Fault{File: name, Cause: "the pushed policy's file is damaged; a collector that reaches the centre replaces it"}
	}
	return held, nil
}

func (h Held) write(dataDir string) error {
	data, _ := json.MarshalIndent(h, "", "  ") // plain values always encode
	return atomicfile.WriteForOwner(filepath.Join(dataDir, HeldFileName), append(data, '\n'), 0o600)
}

// parseHeld returns everyone's layer and the team's. A withdrawn version is an
// empty policy rather than none, so that sessions are judged again without it.
func parseHeld(name string, data []byte) ([]*Policy, error) {
	held, err := decodeHeld(name, data)
	if err != nil {
		return nil, err
	}
	layers := make([]*Policy, 2)
	for i, version := range []*pushed.Version{held.Everyone, held.Team} {
		if version == nil {
			continue
		}
		if layers[i], err = parseVersion(*version); err != nil {
			return nil, fault.Fault{File: name, Cause: err.Error()}
		}
	}
	return layers, nil
}

func parseVersion(version pushed.Version) (*Policy, error) {
	return Parse(fmt.Sprintf("version %d for %s", version.Number, version.Audience()), []byte(version.Text))
}
