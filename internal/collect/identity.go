package collect

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltail/skilltail/internal/atomicfile"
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
	// Key keys the machine's pseudonym and the hashes of locations.
	Key []byte `json:"key"`
}

// LoadIdentity reads the identity in a data folder, and creates it the first time.
func LoadIdentity(dataDir string) (Identity, error) {
	name := filepath.Join(dataDir, identityFile)
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		identity := Identity{Version: identityVersion, ID: strings.ToLower(rand.Text()[:16]), Key: make([]byte, 32)}
		rand.Read(identity.Key)
		data, _ = json.Marshal(identity) // plain fields always encode
		return identity, atomicfile.Write(name, data, 0o600)
	}
	if err != nil {
		return Identity{}, err
	}
	var identity Identity
	err = json.Unmarshal(data, &identity)
	if identity.Version > identityVersion {
		return Identity{}, fmt.Errorf("%s is from a newer release; upgrade skilltail", name)
	}
	if _, badID := schema.CollectorOf(schema.Subject(identity.ID)); err != nil || badID != nil || len(identity.Key) < 16 {
		return Identity{}, fmt.Errorf("%s is damaged; restore it from a backup, or delete it to start as a new collector, whose history would count a second time", name)
	}
	return identity, nil
}
