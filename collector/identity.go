package collector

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

// storedIdentity is who a collector is. Row keys are built from it, so it lives
// outside the state: a collector that loses its state sends the same rows
// again, while one that loses its identity would send them as new ones.
type storedIdentity struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// FleetID is the id under which events go to a centre. It is fixed by the
	// first run that sends there, and differs from ID only where the pipeline on
	// this machine ran before the credential came.
	FleetID string `json:"fleet_id,omitempty"`
	// Key keys the machine's pseudonym and the hashes of locations.
	Key []byte `json:"key"`
}

// identity returns who the configured collector is, with ID set to the id that
// it sends under.
func (c Options) identity(dataDir string) (storedIdentity, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return storedIdentity{}, err
	}
	// A data folder's two collectors may start at the same moment.
	lock := flock.New(filepath.Join(dataDir, "identity.lock"))
	if err := lock.Lock(); err != nil {
		return storedIdentity{}, err
	}
	defer lock.Close()

	name := filepath.Join(dataDir, identityFile)
	identity, err := readIdentity(name)
	changed := errors.Is(err, fs.ErrNotExist)
	if changed {
		identity = storedIdentity{Version: identityVersion, ID: cmp.Or(c.ID, strings.ToLower(rand.Text()[:16])), Key: make([]byte, 32)}
		rand.Read(identity.Key)
	} else if err != nil {
		return storedIdentity{}, err
	}
	if c.Destination == Fleet && identity.FleetID == "" {
		identity.FleetID, changed = cmp.Or(c.ID, identity.ID), true
	}
	if c.ID != "" && c.ID != identity.FleetID {
		return storedIdentity{}, fmt.Errorf("the credential is for the collector %q, but %s says that this one is %[3]q, so its history would count twice\n"+
			`Ask for a credential from "skilltail enroll %[3]s". Or, to become %[1]q, have %[3]q erased at the centre and pass a new --data folder`, c.ID, name, identity.FleetID)
	}
	if changed {
		data, _ := json.Marshal(identity) // plain fields always encode
		if err := atomicfile.Write(name, data, 0o600); err != nil {
			return storedIdentity{}, err
		}
	}
	if c.Destination == Fleet {
		identity.ID = identity.FleetID
	}
	return identity, nil
}

func readIdentity(name string) (storedIdentity, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return storedIdentity{}, err
	}
	var identity storedIdentity
	err = json.Unmarshal(data, &identity)
	if identity.Version > identityVersion {
		return storedIdentity{}, fmt.Errorf("%s is from a newer release; upgrade skilltail", name)
	}
	if _, badID := schema.CollectorOf(schema.Subject(identity.ID)); err != nil || badID != nil || len(identity.Key) < 16 {
		return storedIdentity{}, fmt.Errorf("%s is damaged; restore it from a backup, or delete it to start as a new collector, whose history would count a second time", name)
	}
	return identity, nil
}
