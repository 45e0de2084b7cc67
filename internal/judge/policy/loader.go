package policy

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// FileName is a policy's name at a repository's root, and in the user's home.
const FileName = ".skilltail.yaml"

// Loader gives the merged policy for a repository. It remembers what it read
// until Refresh, and is safe for concurrent use.
//
// A file that is broken is reported once. Its last good text stays in force, so
// that a typo doesn't retract a history of verdicts; with none, it is left out.
type Loader struct {
	host    agent.Host
	orgFile string
	report  fault.Reporter

	mu     sync.Mutex
	files  map[string]*loadedFile
	merged map[string]*Policy
}

type loadedFile struct {
	fresh  bool
	data   []byte
	fault  error
	policy *Policy
}

// NewLoader fails if orgFile, a path on this machine, is given and not valid.
func NewLoader(host agent.Host, orgFile string, report fault.Reporter) (*Loader, error) {
	if orgFile != "" {
		data, err := disk.ReadLocal(orgFile, MaxBytes)
		if err != nil {
			return nil, fmt.Errorf("--policy %s: %w; give the path of a policy file on this machine", orgFile, disk.Cause(err))
		}
		if _, err := Parse(orgFile, data); err != nil {
			return nil, err
		}
	}
	return &Loader{host: host, orgFile: orgFile, report: report, files: map[string]*loadedFile{}, merged: map[string]*Policy{}}, nil
}

// Refresh makes the loader look at the files again, and forget the sound ones
// that nobody has asked for since the last call.
func (l *Loader) Refresh() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.merged)
	for name, file := range l.files {
		if !file.fresh && file.fault == nil {
			delete(l.files, name)
		}
		file.fresh = false
	}
}

// For returns the policy in force in a repository. Root may be empty.
func (l *Loader) For(root string) *Policy {
	l.mu.Lock()
	defer l.mu.Unlock()
	if policy := l.merged[root]; policy != nil {
		return policy
	}
	var repo, org *Policy
	user := l.load(paths.Join(l.host.Home, FileName), l.host.Disk.ReadFile)
	if root != "" && root != l.host.Home {
		repo = l.load(paths.Join(root, FileName), l.host.Disk.ReadFile)
	}
	if l.orgFile != "" {
		org = l.load(l.orgFile, disk.ReadLocal)
	}
	l.merged[root] = Layers{user, repo, org}.Merge()
	return l.merged[root]
}

// IsOrganisations reports whether the organisation's policy has a contest for a
// skill, so that no other layer's counts.
func (l *Loader) IsOrganisations(skill string) bool {
	if l.orgFile == "" {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	org := l.load(l.orgFile, disk.ReadLocal)
	return org != nil && org.ContestOf(skill) != nil
}

func (l *Loader) load(name string, read func(string, int64) ([]byte, error)) *Policy {
	file := l.files[name]
	if file == nil {
		file = new(loadedFile)
		l.files[name] = file
	}
	if file.fresh {
		return file.policy
	}
	file.fresh = true
	data, err := read(name, MaxBytes)
	switch {
	case disk.IsMissing(err):
		*file = loadedFile{fresh: true}
		return nil
	case err != nil:
		err = fault.Fault{File: name, Cause: disk.Cause(err).Error()}
	case file.data != nil && bytes.Equal(data, file.data):
		return file.policy
	default:
		var policy *Policy
		if policy, err = Parse(name, data); err == nil {
			file.policy = policy
		}
	}
	if bad, ok := err.(fault.Fault); ok && err != file.fault { //nolint:errorlint // both are plain values made above
		if file.policy == nil {
			bad.Cause += " (until it is mended, this policy is not applied)"
		} else {
			bad.Cause += " (until it is mended, its last good text stays in force)"
		}
		l.report(bad)
	}
	file.data, file.fault = data, err
	return file.policy
}
