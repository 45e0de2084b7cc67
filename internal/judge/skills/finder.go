// Package skills finds the skills on a disk: which copies a session's agent
// sees, what version each is, and which skill a path belongs to.
package skills

import (
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/intent"
)

// Finder answers questions about one host's skills. It remembers what it saw
// until Refresh, and is safe for concurrent use between those calls.
type Finder struct {
	host   agent.Host
	shapes []shape
	// rootNames holds the last fixed part of each shape. Few differ, so they rule out
	// most paths quickly.
	rootNames []string
	rootWords []string
	// pluginManifests are the agents' PluginManifest files.
	pluginManifests []string
	report          fault.Reporter
	cache           *cache

	folders      memo[*folder]
	cachedCovers memo[*folder]
	inventories  memo[*Inventory]
	repos        memo[Repo]
	realDirs     memo[string]
	links        memo[*datedLink]
	copyTimes    memo[time.Time]
	builtIns     memo[*intent.Profile]
	// profiles is keyed by a digest of the texts that each was made from.
	profiles memo[*intent.Profile]
	// lastRead maps a real path to its *folder and outlives Refresh, so that
	// unchanged files are not digested again.
	lastRead sync.Map
}

// NewFinder returns a finder that recognises the skills roots of all the given
// agents, since a model may read another agent's skills.
func NewFinder(host agent.Host, agents []*agent.Agent, report fault.Reporter) *Finder {
	f := &Finder{host: host, report: report, rootWords: []string{"skill", "SKILL"}}
	for _, a := range agents {
		if a.PluginManifest != "" {
			f.pluginManifests = append(f.pluginManifests, a.PluginManifest)
		}
		for _, s := range a.Shapes {
			name := path.Base(strings.TrimRight(s.Suffix, "/*"))
			f.shapes = append(f.shapes, shape{Shape: s, segments: strings.Split(s.Suffix, "/"), folder: "/" + name + "/"})
			if !slices.Contains(f.rootNames, name) {
				f.rootNames = append(f.rootNames, name)
			}
			if s.Commands && !slices.Contains(f.rootWords, name) {
				f.rootWords = append(f.rootWords, name)
			}
		}
	}
	return f
}

// RootWords returns words of which a path to an installed skill usually holds
// one. The caller must not change them.
func (f *Finder) RootWords() []string { return f.rootWords }

// MayBeInRoot reports whether file lies in a folder that is named like one of
// the agents' skills roots. It doesn't look at the disk.
func (f *Finder) MayBeInRoot(file string) bool {
	return slices.ContainsFunc(f.shapes, func(s shape) bool {
		return strings.Contains(file, s.folder) && (!s.Commands || path.Ext(file) == ".md")
	})
}

// Host returns the machine that the finder looks at.
func (f *Finder) Host() agent.Host { return f.host }

// Refresh makes the finder look at the disk again.
func (f *Finder) Refresh() {
	f.folders.clear()
	f.cachedCovers.clear()
	f.inventories.clear()
	f.repos.clear()
	f.realDirs.clear()
	f.links.clear()
	f.copyTimes.clear()
	f.profiles.clear()
}

// Prune forgets what was digested of folders that have left the disk.
func (f *Finder) Prune() {
	for dir := range f.lastRead.Range {
		if _, err := f.host.Disk.Stat(dir.(string)); err != nil {
			f.lastRead.Delete(dir)
		}
	}
}

// Forget frees what was read of skills. Those with a fault stay, so that it is not reported again.
func (f *Finder) Forget() {
	f.Refresh()
	for dir, last := range f.lastRead.Range {
		if !last.(*folder).faulty {
			f.lastRead.Delete(dir)
		}
	}
}

// memo computes a value once for each key. Compute may ask for other keys, as
// long as none leads back to its own.
type memo[V any] struct {
	mu      sync.Mutex
	entries map[string]*memoEntry[V]
}

type memoEntry[V any] struct {
	once  sync.Once
	value V
}

func (m *memo[V]) get(key string, compute func() V) V {
	m.mu.Lock()
	entry := m.entries[key]
	if entry == nil {
		if m.entries == nil {
			m.entries = map[string]*memoEntry[V]{}
		}
		entry = new(memoEntry[V])
		m.entries[key] = entry
	}
	m.mu.Unlock()
	entry.once.Do(func() { entry.value = compute() })
	return entry.value
}

func (m *memo[V]) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = nil
}
