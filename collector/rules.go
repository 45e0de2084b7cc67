package collector

import (
	"time"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// rules says what may be sent, and under which policies it is judged.
type rules struct {
	since time.Time
	repos *privacy.Rules
	// allowed is a program's own test of a repository, or nil.
	allowed  func(name, root string) bool
	policies *policy.Loader
}

// exist reports whether there is any rule on repositories.
func (r rules) exist() bool { return r.allowed != nil || r.repos.Any() }

func (r rules) judge(origin state.Origin) privacy.Ruling {
	ruling := r.repos.Judge(origin.Origin, origin.Excluded)
	if r.allowed != nil && ruling.Allowed {
		ruling.Allowed = origin.Known && len(origin.Folders) > 0 && r.allowed(origin.Name, origin.Folders[0])
	}
	return ruling
}

func (r rules) allowsRepo(origin skills.Origin) bool {
	return r.judge(state.Origin{Origin: origin}).Allowed
}

func (r rules) allowsSession(report *session.Report, origin state.Origin) bool {
	return !report.StartedAt.Before(r.since) && r.judge(origin).Allowed
}

// allowsFile reports whether a file's reading may be sent. Under rules, a file
// whose repository is not known yet may be an excluded one's.
func (r rules) allowsFile(record *state.File) bool {
	for _, origin := range record.Origins {
		if !r.judge(origin).Allowed {
			return false
		}
	}
	return !r.exist() || len(record.Origins) > 0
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
