package policy

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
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
	// DataDir, if set before the first use, is the data folder whose pushed policy applies.
	DataDir string

	mu     sync.Mutex
	files  map[string]*loadedFile
	merged map[string]*Policy
	// refreshes counts the calls of Refresh, and so dates prunedAt and each file's readAt.
	refreshes, prunedAt int
}

type loadedFile struct {
	readAt int
	data   []byte
	fault  error
	// layers holds what the file last gave, and is nil if it was never good.
	layers []*Policy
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

// Refresh makes the loader look at the files again.
func (l *Loader) Refresh() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.merged)
	l.refreshes++
}

// Prune forgets the sound files that nobody has asked for since the last call.
func (l *Loader) Prune() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.files, func(_ string, file *loadedFile) bool { return file.readAt < l.prunedAt && file.fault == nil })
	l.prunedAt = l.refreshes
}

// For returns the policy in force in a repository. Root may be empty.
func (l *Loader) For(root string) *Policy {
	l.mu.Lock()
	defer l.mu.Unlock()
	if policy := l.merged[root]; policy != nil {
		return policy
	}
	layers := l.organisations()
	layers[UserLayer] = l.loadFile(paths.Join(l.host.Home, FileName), l.host.Disk.ReadFile)
	if root != "" && root != l.host.Home {
		layers[RepoLayer] = l.loadFile(paths.Join(root, FileName), l.host.Disk.ReadFile)
	}
	l.merged[root] = layers.Merge()
	return l.merged[root]
}

// IsOrganisations reports whether the organisation's policy has a contest for a
// skill, so that no other layer's counts.
func (l *Loader) IsOrganisations(skill string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	layers := l.organisations()
	return slices.ContainsFunc(layers[:], func(p *Policy) bool { return p != nil && p.ContestOf(skill) != nil })
}

// organisations returns the layers from OrgLayer up.
func (l *Loader) organisations() (layers Layers) {
	if l.orgFile != "" {
		layers[OrgLayer] = l.loadFile(l.orgFile, disk.ReadLocal)
	}
	if l.DataDir != "" {
		copy(layers[EveryoneLayer:], l.load(filepath.Join(l.DataDir, HeldFileName), maxHeldBytes, disk.ReadLocal, parseHeld))
	}
	return layers
}

type (
	readFunc  func(name string, limit int64) ([]byte, error)
	parseFunc func(name string, data []byte) ([]*Policy, error)
)

func (l *Loader) loadFile(name string, read readFunc) *Policy {
	layers := l.load(name, MaxBytes, read, func(name string, data []byte) ([]*Policy, error) {
		policy, err := Parse(name, data)
		return []*Policy{policy}, err
	})
	if layers == nil {
		return nil
	}
	return layers[0]
}

func (l *Loader) load(name string, limit int64, read readFunc, parse parseFunc) []*Policy {
	file := l.files[name]
	if file == nil {
		file = new(loadedFile)
		l.files[name] = file
	} else if file.readAt == l.refreshes {
		return file.layers
	}
	file.readAt = l.refreshes
	data, err := read(name, limit)
	switch {
	case disk.IsMissing(err):
		*file = loadedFile{readAt: l.refreshes}
		return nil
	case err != nil:
		err = fault.Fault{File: name, Cause: disk.Cause(err).Error()}
	case file.data != nil && bytes.Equal(data, file.data):
		return file.layers
	default:
		var layers []*Policy
		if layers, err = parse(name, data); err == nil {
			file.layers = layers
		}
	}
	if bad, ok := err.(fault.Fault); ok && err != file.fault { //nolint:errorlint // both are plain values made above
		if file.layers == nil {
			bad.Cause += " (until it is mended, this policy is not applied)"
		} else {
			bad.Cause += " (until it is mended, its last good text stays in force)"
		}
		l.report(bad)
	}
	file.data, file.fault = data, err
	return file.layers
}
