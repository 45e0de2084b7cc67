package collector

import (
	"time"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/session"
)

// rules says what may be sent, and under which policies it is judged.
type rules struct {
	since time.Time
	// allowed is nil where every repository is.
	allowed  func(name, root string) bool
	policies *policy.Loader
}

func (r rules) allowsRepo(name, root string) bool { return r.allowed == nil || r.allowed(name, root) }

func (r rules) allowsSession(report *session.Report) bool {
	return !report.StartedAt.Before(r.since) && r.allowsRepo(report.Repo, report.RepoRoot)
}

// allowsFile reports whether a file's reading may be sent. Under rules, a file
// whose repository is not known yet may be an excluded one's.
func (r rules) allowsFile(record *state.File) bool {
	for root, name := range record.Repos {
		if !r.allowsRepo(name, root) {
			return false
		}
	}
	return r.allowed == nil || len(record.Repos) > 0
}

// mustReread reports whether reading a file today would find something else in it.
func (r rules) mustReread(record *state.File) bool {
	return record.ReadingVersion != session.ReadingVersion || r.policyChanged(record.Policies)
}

// fingerprint identifies the policy that holds in a repository today.
func (r rules) fingerprint(root string) string { return r.policies.For(root).Fingerprint }

// policyChanged reports whether any of the fingerprints, by repository root, is
// not today's. Prompts are not kept, so files read under it must be read again.
func (r rules) policyChanged(fingerprints map[string]string) bool {
	for root, fingerprint := range fingerprints {
		if r.fingerprint(root) != fingerprint {
			return true
		}
	}
	return false
}
