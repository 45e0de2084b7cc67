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

// versions identifies the policy files that hold in a repository today.
func (r rules) versions(root string) policy.Versions { return r.policies.For(root).Layers.Versions() }

// policyChanged reports whether a policy file is new or edited since earlier,
// which is by repository root. Prompts are not kept, so transcripts must then be
// read again. A file that has gone is no change: its sessions keep it.
func (r rules) policyChanged(earlier map[string]policy.Versions) bool {
	for root, versions := range earlier {
		if r.versions(root).AddsTo(versions) {
			return true
		}
	}
	return false
}
