package collector

import (
	"errors"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// archive is the session.Archive of one transaction.
type archive struct {
	tx     *bolt.Tx
	skills *skills.Finder
	// files holds those that the transaction has met, by fingerprint.
	files map[string]*policy.Policy
	// err holds the failures to load, which the transaction must end with.
	err error
}

func newArchive(tx *bolt.Tx, finder *skills.Finder) *archive {
	return &archive{tx: tx, skills: finder, files: map[string]*policy.Policy{}}
}

func (a *archive) Keep(file *policy.Policy) { a.files[file.Fingerprint] = file }

func (a *archive) Recall(fingerprint string) *policy.Policy {
	if file := a.files[fingerprint]; file != nil {
		return file
	}
	var text string
	a.err = errors.Join(a.err, state.Policies.Get(a.tx, fingerprint, &text))
	file, err := policy.Parse(policy.FileName, []byte(text))
	if err != nil || file.Fingerprint != fingerprint {
		return nil
	}
	a.files[fingerprint] = file
	return file
}

func (a *archive) RepoAt(root string) string { return a.skills.Repo(root).Name }

// save stores the files that are new.
func (a *archive) save() error {
	err := a.err
	for fingerprint, file := range a.files {
		if !state.Policies.Has(a.tx, fingerprint) {
			err = errors.Join(err, state.Policies.Put(a.tx, fingerprint, &file.Text))
		}
	}
	return err
}
