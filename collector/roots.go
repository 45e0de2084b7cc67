package collector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/skilltail/skilltail/internal/judge/policy"
)

// Each turn looks at the policy files of so many repositories: those with the
// newest transcripts, and the next few of all. So a turn costs the same however
// many there are.
const (
	hotRoots     = 8
	rootsPerTurn = 16
)

// roots follows the policy files of the repositories that transcripts were read in.
type roots struct {
	known map[string]*root
	// hot has the newest first, and waiting those that the current round has yet to look at.
	hot, waiting []*root
	// shared is the files that hold outside any repository too, as they last were.
	shared policy.Versions
	// allDue is set where the next look must cover every repository.
	allDue bool
}

type root struct {
	dir string
	// versions is its policy files as they last were.
	versions policy.Versions
	// mixed is set where a transcript has since been read under other versions.
	mixed bool
	// modified is the time of its newest transcript.
	modified int64
}

// note takes in that a transcript of that time was read in a repository, under those versions.
func (r *roots) note(dir string, versions policy.Versions, modified int64) {
	known := r.known[dir]
	if known == nil {
		known = &root{dir: dir, versions: versions}
		r.known[dir] = known
	}
	if known.versions != versions {
		known.mixed = true
		r.allDue = true
	}
	known.modified = max(known.modified, modified)
	if !slices.Contains(r.hot, known) {
		r.hot = append(r.hot, known)
	}
	slices.SortStableFunc(r.hot, func(a, b *root) int { return cmp.Compare(b.modified, a.modified) })
	r.hot = r.hot[:min(len(r.hot), hotRoots)]
}

// keep stops following the other repositories.
func (r *roots) keep(needed map[string]bool) {
	for dir := range r.known {
		if !needed[dir] {
			delete(r.known, dir)
		}
	}
	isNeedless := func(known *root) bool { return !needed[known.dir] }
	r.hot = slices.DeleteFunc(r.hot, isNeedless)
	r.waiting = slices.DeleteFunc(r.waiting, isNeedless)
}

// follow takes a turn, and calls changed if some policy file is not as it was.
// That must look at every transcript. If it fails, the next turn calls it again.
func (r *roots) follow(today func(dir string) policy.Versions, changed func() error) error {
	isChanged := func(known *root) bool { return known.mixed || today(known.dir) != known.versions }
	if !r.allDue && today("") == r.shared && !slices.ContainsFunc(r.hot, isChanged) && !slices.ContainsFunc(r.next(), isChanged) {
		return nil
	}

	// One change may come with others, as when many repositories are pulled.
	r.allDue = true
	all := slices.Collect(maps.Values(r.known))
	if slices.ContainsFunc(all, isChanged) {
		if err := changed(); err != nil {
			return err
		}
	}
	for _, known := range all {
		known.versions, known.mixed = today(known.dir), false
	}
	r.shared, r.allDue = today(""), false
	return nil
}

// next returns the repositories whose turn it is.
func (r *roots) next() []*root {
	if len(r.waiting) == 0 {
		r.waiting = slices.SortedFunc(maps.Values(r.known), func(a, b *root) int { return cmp.Compare(a.dir, b.dir) })
	}
	due := r.waiting[:min(len(r.waiting), rootsPerTurn)]
	r.waiting = r.waiting[len(due):]
	return due
}
