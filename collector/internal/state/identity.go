package state

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/schema"
)

const (
	identityFile    = "identity.json"
	identityVersion = 1
)

// Identity is who a collector is. Row keys are built from it, so it lives
// outside the state: a collector that loses its state sends the same rows
// again, while one that loses its identity would send them as new ones.
type Identity struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// FleetID is the id under which events go to a centre. It is fixed by the
	// first run that sends there, and differs from ID only where the pipeline on
	// this machine ran before the credential came.
	FleetID string `json:"fleet_id,omitempty"`
	// Key keys the machine's pseudonym and the hashes of locations.
	Key []byte `json:"key"`
}

// establishIdentity returns who the folder's collector is, with ID set to the
// id that it sends under. The first call creates the identity.
func (f Folder) establishIdentity(credentialID string) (Identity, error) {
	// A data folder's two collectors may start at the same moment.
	lock := flock.New(filepath.Join(f.DataDir, "identity.lock"))
	if err := lock.Lock(); err != nil {
		return Identity{}, err
	}
	defer lock.Close()

	// Read the identity, or make one.
	name := filepath.Join(f.DataDir, identityFile)
	identity, err := readIdentity(name)
	changed := errors.Is(err, fs.ErrNotExist)
	if changed {
		id := credentialID
		if id == "" || schema.IsEphemeral(id) { // this machine's own pipeline shares its id with nobody
			id = strings.ToLower(rand.Text()[:16])
		}
		identity = Identity{Version: identityVersion, ID: id, Key: make([]byte, 32)}
		rand.Read(identity.Key)
	} else if err != nil {
		return Identity{}, err
	}

	// The first run for a fleet fixes its id, and later credentials must agree.
	if f.Fleet && identity.FleetID == "" {
		identity.FleetID = cmp.Or(credentialID, identity.ID)
		changed = true
	}
	if credentialID != "" && credentialID != identity.FleetID {
		return Identity{}, fmt.Errorf("the credential is for the collector %q, but %s says that this one is %[3]q, "+
			"so its history would count twice\n"+
			`Ask for a credential from "skilltail enroll %[3]s". `+
			"Or, to become %[1]q, have %[3]q erased at the centre and pass a new --data folder",
			credentialID, name, identity.FleetID)
	}

	if changed {
		data, _ := json.Marshal(identity) // plain fields always encode
		if err := atomicfile.Write(name, data, 0o600); err != nil {
			return Identity{}, err
		}
	}
	if f.Fleet {
		identity.ID = identity.FleetID
	}
	return identity, nil
}

// ID returns the id that the folder's collector sends under, and creates nothing.
func (f Folder) ID() (string, error) {
	identity, err := readIdentity(filepath.Join(f.DataDir, identityFile))
	if f.Fleet {
		return identity.FleetID, err
	}
	return identity.ID, err
}

func readIdentity(name string) (Identity, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return Identity{}, err
	}
	var identity Identity
	err = json.Unmarshal(data, &identity)
	if identity.Version > identityVersion {
		return Identity{}, fmt.Errorf("%s is from a newer release; upgrade skilltail", name)
	}
	_, badID := schema.CollectorOf(schema.Subject(identity.ID))
	if err != nil || badID != nil || len(identity.Key) < 16 {
		return Identity{}, fmt.Errorf("%s is damaged; restore it from a backup, "+
			"or delete it to start as a new collector, whose history would count a second time", name)
	}
	return identity, nil
}
