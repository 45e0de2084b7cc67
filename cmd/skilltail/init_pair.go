package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/cmd/internal/policyedit"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// pairFlags are the flags with which init edits a policy instead of drafting one.
type pairFlags struct {
	contest, notRivals string
	rivals             []string
}

func (p *pairFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.contest, "contest", "", "declare that `SKILL` is the one meant for its job")
	cmd.Flags().StringSliceVar(&p.rivals, "rival", nil, "with --contest, the `NAME` or glob of a skill that competes (repeatable)")
	cmd.Flags().StringVar(&p.notRivals, "not-rivals", "", "say that the skills `A,B` do different jobs")
	cmd.MarkFlagsMutuallyExclusive("contest", "not-rivals", "force")
}

func (p *pairFlags) areGiven(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"contest", "rival", "not-rivals"}, cmd.Flags().Changed)
}

// pairEdit is one run of init with those flags.
type pairEdit struct {
	machine *transcript.Machine
	report  *doctor.Report
	file    *policyedit.File
	// warn takes what is doubtful, but no reason to refuse.
	warn func(format string, args ...any)
}

// edit returns the repository's policy as the flags would have it, unsaved.
func (p *pairFlags) edit(cmd *cobra.Command, machine *transcript.Machine, report *doctor.Report) (*policyedit.File, error) {
	file, err := policyedit.Open(machine.Host.Disk, report.Repo)
	if err != nil {
		return nil, err
	}
	e := pairEdit{machine, report, file, func(format string, args ...any) {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", safetext.Line(fmt.Sprintf(format, args...)))
	}}
	switch {
	case p.contest != "":
		return file, e.declare(typedName(p.contest), p.rivals)
	case len(p.rivals) > 0 || p.notRivals == "":
		return nil, errors.New("name the skills: --contest SKILL --rival NAME, or --not-rivals A,B")
	}
	return file, e.dismiss(strings.Split(p.notRivals, ","))
}

// typedName returns the name in /name or $name, as people type it to an agent.
func typedName(typed string) string { return strings.Trim(strings.TrimSpace(typed), "/$") }

func (e *pairEdit) declare(skill string, typedRivals []string) error {
	copies := e.report.Named(skill)
	if len(copies) == 0 {
		return fmt.Errorf("no agent finds a skill named %q from %q; name its project's folder, or see `skilltail doctor`", skill, e.report.Repo)
	}
	var rivals []string
	for _, typed := range typedRivals {
		rivals = append(rivals, typedName(typed))
	}

	// A skill that is not the team's is the intended one only where the policy names its scope.
	var scope schema.Scope
	teams := []schema.Scope{schema.ScopeManaged, schema.ScopeProject, schema.ScopeNested}
	if !slices.ContainsFunc(copies, func(c doctor.Skill) bool { return slices.Contains(teams, c.Scope) }) {
		scope = copies[0].Scope
	}
	if err := e.file.Declare(skill, scope, rivals...); err != nil {
		return err
	}
	if e.machine.Policies.IsOrganisations(skill) {
		e.warn("the organisation's policy has a contest for %s, which replaces this one", skill)
	} else if e.report.Repo != e.report.Home && e.machine.Policies.For("").ContestOf(skill) != nil {
		e.warn("in this repository, this contest replaces the one that your own policy has for %s", skill)
	}
	e.warnOfUnknown(rivals)
	return nil
}

func (e *pairEdit) dismiss(names []string) error {
	if len(names) != 2 {
		return errors.New("--not-rivals takes two names with a comma between them, such as pdf,docx")
	}
	a, b := typedName(names[0]), typedName(names[1])
	if strings.EqualFold(a, b) {
		return fmt.Errorf("differing copies of %q are always rivals; rename or remove one", a)
	}
	inForce := e.machine.Policies.For(e.report.Repo)
	for _, pair := range [][2]string{{a, b}, {b, a}} {
		if contest := inForce.ContestOf(pair[0]); contest != nil && contest.IsRival(pair[1]) {
			return fmt.Errorf("the contest for %q has %q as a rival, which outranks not_rivals; remove it from that contest first", pair[0], pair[1])
		}
	}
	if err := e.file.Dismiss(a, b); err != nil {
		return err
	}
	e.warnOfUnknown([]string{a, b})
	return nil
}

// warnOfUnknown only warns, since a teammate may have the skill.
func (e *pairEdit) warnOfUnknown(names []string) {
	for _, name := range names {
		if len(e.report.Named(name)) == 0 && !strings.ContainsAny(name, "*?[{") {
			e.warn("no skill folder named %q is found from here; check the spelling, unless it is built in or a teammate's", name)
		}
	}
}
