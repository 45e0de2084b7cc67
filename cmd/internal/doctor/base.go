package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/cmd/internal/doctor/revision"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// Base is the git revision that a report was compared with.
type Base struct {
	// Revision is as it was given, and Commit is the newest that it shares with HEAD.
	Revision string `json:"revision"`
	Commit   string `json:"commit"`
	// Findings and Rivals count what was there already, and is left out.
	Findings int `json:"findings"`
	Rivals   int `json:"rivals"`
	// Submodules have changed, and their skills could not be compared.
	Submodules []string `json:"submodules,omitempty"`
}

// KeepNewSince drops the findings and rivals that were already there at a git
// revision. Machine is the one that was examined, and policyFile its organisation's policy.
func (r *Report) KeepNewSince(ctx context.Context, machine *transcript.Machine, policyFile, name string) error {
	if !machine.Skills.Repo(r.Dir).IsGit {
		return errors.New("the folder is in no git repository; give one that is as DIR")
	}
	snapshot, err := revision.Open(ctx, machine.Host.Disk, r.Repo, name)
	if err != nil {
		return err
	}
	defer snapshot.Close()

	// Examine the same folder and home as they were.
	host := machine.Host
	host.Disk = snapshot.Disk
	var faults fault.Log
	earlier, err := transcript.NewMachine(host, machine.Agents, policyFile, faults.Report)
	if err != nil {
		return err
	}
	earlier.Policies.DataDir = machine.Policies.DataDir
	before := Examine(earlier, r.Dir)
	before.AddFaults(faults.Kept())

	// Keep the difference.
	c := comparison{before: before, lineage: traceSkills(before.Skills, r.Skills)}
	c.sameDismissals = slices.EqualFunc(earlier.Policies.For(r.Repo).NotRivals, machine.Policies.For(r.Repo).NotRivals, slices.Equal)
	findings, rivals := len(r.Findings), len(r.distinctRivals())
	r.Findings = slices.DeleteFunc(r.Findings, c.hadFinding)
	r.Rivals = slices.DeleteFunc(r.Rivals, c.hadRivals)
	r.Base = &Base{
		Revision: name, Commit: snapshot.Commit, Submodules: snapshot.Submodules,
		Findings: findings - len(r.Findings), Rivals: rivals - len(r.distinctRivals()),
	}
	return nil
}

// comparison tells what an earlier report had.
type comparison struct {
	before         *Report
	lineage        lineage
	sameDismissals bool
}

func (c comparison) hadFinding(now Finding) bool {
	return slices.ContainsFunc(c.before.Findings, func(then Finding) bool {
		return then.Rule == now.Rule && then.Severity == now.Severity && then.subject() == now.subject() &&
			c.lineage.allAmong(now.folders(), then.folders())
	})
}

func (c comparison) hadRivals(now Rival) bool {
	// A score depends on the whole library, so a third skill can lift an untouched pair over the threshold.
	if c.sameDismissals && c.lineage[now.A].isUntouched() && c.lineage[now.B].isUntouched() {
		return true
	}
	return slices.ContainsFunc(c.before.Rivals, func(then Rival) bool {
		return c.lineage.allAmong([]string{now.A, now.B}, []string{then.A, then.B})
	})
}

// folders returns the skills that a finding is about.
func (f Finding) folders() []string {
	return slices.DeleteFunc(append([]string{f.Dir, f.Other}, f.copies...), func(dir string) bool { return dir == "" })
}

// subject tells apart the findings of one rule about the same skills. It holds
// no line, size or skill's name, since those change while the fault stays.
func (f Finding) subject() string {
	wording := strings.Join(strings.FieldsFunc(f.Message, unicode.IsDigit), "")
	switch {
	case f.Rule == ListingOverBudget:
		return strings.Join(f.Agents, " ")
	case f.Rule == MissingFile:
		return f.Message
	case f.Rule == FieldTooLong || f.Rule == Frontmatter:
		return wording
	case f.Dir == "":
		return f.File + " " + wording
	}
	return ""
}
