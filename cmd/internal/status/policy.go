package status

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

const maxGuardsNamed = 8

// Policy is the organisation's policy on a machine.
type Policy struct {
	// File is the configured one, if any.
	File string `json:"file,omitempty"`
	// Digest is that of the pushed policy in force, and Offered that of the centre's last offer.
	Digest  string         `json:"digest"`
	Offered string         `json:"offered"`
	Pushed  []PushedLayer  `json:"pushed"`
	Trouble policy.Trouble `json:"trouble,omitzero"`

	// answered is set if a centre has ever answered.
	answered bool
}

// PushedLayer is one pushed version in force.
type PushedLayer struct {
	Team    string    `json:"team,omitempty"`
	Version int       `json:"version"`
	Digest  string    `json:"digest"`
	At      time.Time `json:"at"`
	Summary string    `json:"summary"`

	name string
}

// ReadPolicy returns the policy in a data folder, beside the configured file.
func ReadPolicy(dataDir, file string) Policy {
	held, err := policy.ReadHeld(dataDir)
	p := Policy{
		File: file, Digest: held.Digest(), Offered: held.Offered, Pushed: []PushedLayer{}, Trouble: held.Trouble(), answered: held.Tag != "",
	}
	for _, version := range held.InForce() {
		layer := PushedLayer{Team: version.Team, Version: version.Number, Digest: version.Digest(), At: version.At, name: Name(version)}
		if parsed, bad := policy.Parse(layer.name, []byte(version.Text)); bad != nil {
			err = bad
		} else {
			layer.Summary = cmp.Or(Summary(parsed), "declares nothing")
		}
		p.Pushed = append(p.Pushed, layer)
	}
	if err != nil {
		p.Digest, p.Pushed, p.Trouble = "", []PushedLayer{}, policy.Trouble{Kind: policy.Unreadable, Cause: err.Error()}
	}
	return p
}

// Name tells a version from all others.
func Name(version pushed.Version) string {
	return fmt.Sprintf("version %d for %s (%s)", version.Number, version.Audience(), cmp.Or(version.Digest(), "empty"))
}

// Summary says in a line what a policy declares, and is empty if that is nothing.
func Summary(p *policy.Policy) string {
	var parts, guards []string
	for _, contest := range p.Contests {
		if contest.Guard != policy.GuardOff {
			guards = append(guards, safetext.Cut(contest.Skill, 64)+": "+contest.Guard.String())
		}
	}
	if more := len(guards) - maxGuardsNamed; more > 0 {
		guards = append(guards[:maxGuardsNamed], fmt.Sprintf("%d more", more))
	}
	if len(guards) > 0 {
		parts = append(parts, output.Plural(len(p.Contests), "contest")+" ("+strings.Join(guards, ", ")+")")
	} else if len(p.Contests) > 0 {
		parts = append(parts, output.Plural(len(p.Contests), "contest")+" with no guard")
	}
	if len(p.Rules) > 0 {
		parts = append(parts, output.Plural(len(p.Rules), "rule"))
	}
	if len(p.NotRivals) > 0 {
		parts = append(parts, output.Plural(len(p.NotRivals), "group")+" of not_rivals")
	}
	if p.FailClosed {
		parts = append(parts, "fails closed")
	}
	return strings.Join(parts, ", ")
}

// lines describes the policy, the lowest layer first.
func (p Policy) lines(now time.Time) (lines []string) {
	if p.File != "" {
		lines = append(lines, p.File)
	}
	for _, layer := range p.Pushed {
		lines = append(lines, layer.name+", pushed "+ago(layer.At, now), "  "+layer.Summary)
	}
	switch {
	case len(p.Pushed) > 0:
		return append(lines, `Read it with "skilltail policy show --here".`)
	case p.Trouble.Kind != "":
		return append(lines, "no pushed policy is in force")
	case p.answered:
		return append(lines, "the centre has pushed none")
	}
	return lines
}

// problem says why the policy may not be the newest. Where nothing reaches the
// centre, that has been said already.
func (p Policy) problem(undelivered bool) (_ Problem, exists bool) {
	stays := "The last good policy stays in force. "
	if p.Digest == "" {
		stays = ""
	}
	switch p.Trouble.Kind {
	case policy.Unreadable:
		return Problem{What: "The pushed policy can't be read: " + p.Trouble.Cause, Remedy: stays + "Upgrade skilltail, or tell your administrator."}, true
	case policy.Forgotten:
		return Problem{
			What:   "The pushed policy is out of step: " + p.Trouble.Cause + ", as after a restore.",
			Remedy: "Nothing changes here until your administrator pushes again. A team's also needs this machine to be enrolled there.",
		}, true
	case policy.Unanswered:
		return Problem{What: "The centre can't be asked for its policy: " + p.Trouble.Cause, Remedy: stays + "The collector keeps asking."}, !undelivered
	}
	return Problem{}, false
}
