package state

import (
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/skills"
)

const (
	// Origins holds which repository each session ran in, by the session's key.
	Origins Table[Origin] = "origins"
	// Folders holds the repository that each start folder and root was last seen in.
	Folders Table[skills.Origin] = "folders"
)

// Origin is a session's repository.
type Origin struct {
	skills.Origin
	// Excluded holds the exclude rules that have matched it.
	Excluded []string `json:"excluded,omitempty"`
}

// pruneOrigins forgets the origins of sessions that are forgotten, and the folders of only those.
func pruneOrigins(tx *bolt.Tx) error {
	var unused []string
	needed := map[string]bool{}
	err := Origins.Each(tx, func(key string, origin *Origin) {
		if !Sessions.Has(tx, key) {
			unused = append(unused, key)
			return
		}
		for _, folder := range origin.Folders {
			needed[folder] = true
		}
	})
	if err != nil {
		return err
	}
	folders := slices.DeleteFunc(Folders.Keys(tx), func(folder string) bool { return needed[folder] })
	return errors.Join(Origins.Delete(tx, unused...), Folders.Delete(tx, folders...))
}
