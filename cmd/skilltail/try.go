package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/scanreport"
	"github.com/skilltail/skilltail/cmd/internal/try"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

var _ = register(newTryCommand)

type tryFlags struct {
	*sharedFlags
	project, into string
	agents        []string
	folders, all  bool
}

func newTryCommand(shared *sharedFlags) *cobra.Command {
	flags := &tryFlags{sharedFlags: shared}
	cmd := &cobra.Command{
		Use:   "try SOURCE",
		Short: "Show what installing a skill, a collection or a plugin would displace",
		Long: `Try shows what the skills in SOURCE would do to yours: the names that they would
hide or be hidden by, their likely rivals, the descriptions that the listing
would drop, and the past requests that they would compete for. It ends with
those that are safe to take. It installs and runs nothing.

SOURCE is a skill, a collection, a plugin or a marketplace, as a folder, a
SKILL.md, a git URL or a link to a folder on GitHub.`,
		Example: "  skilltail try ~/Downloads/review\n  skilltail try https://github.com/anthropics/skills\n" +
			"  skilltail try ../team-skills --into project --project ~/work/shop",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a folder or a git URL: skilltail try SOURCE")
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := flags.try(cmd, args[0])
			if err != nil {
				return err
			}
			switch {
			case flags.Format == output.JSON:
				return output.WriteJSON(cmd.OutOrStdout(), report)
			case flags.Format == output.CSV:
				return report.WriteCSV(cmd.OutOrStdout())
			case flags.all:
				return report.WriteText(cmd.OutOrStdout(), try.Full)
			}
			return report.WriteText(cmd.OutOrStdout(), try.Brief)
		},
	}
	set := cmd.Flags()
	set.StringVar(&flags.project, "project", "", "the project's `DIR`, inside the root (default: the working folder; with --root, the home)")
	set.StringVar(&flags.into, "into", string(schema.ScopePersonal), "the `SCOPE` that it would be installed in: personal or project")
	set.StringSliceVar(&flags.agents, "agent", nil, "only the agent with this `NAME` (repeatable; default: those that you have)")
	set.BoolVar(&flags.folders, "folders", false, "try a plugin's skills as plain folders, as an installer would copy them")
	set.BoolVar(&flags.all, "all", false, "cut no list short")
	return cmd
}

// try prints its warnings before it returns, so that the verdict comes last.
func (f *tryFlags) try(cmd *cobra.Command, typed string) (report *try.Report, err error) {
	var warnings fault.Log
	defer warnings.Print(cmd.ErrOrStderr())
	machine, err := f.machine(warnings.Report)
	if err != nil {
		return nil, err
	}
	options, err := f.options(machine)
	if err != nil {
		return nil, err
	}
	source, err := try.Open(cmd.Context(), machine.Host.Disk, typed)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	trial, err := try.Begin(machine, source, options)
	if err != nil {
		return nil, err
	}
	machine.World.Overhear = trial.Overhear
	history, err := f.scanHistory(cmd, machine, nil)
	if err != nil {
		return nil, err
	}
	if history.Files > 0 {
		scanreport.WarnOfBlindSpots(cmd.ErrOrStderr(), history)
	}
	return trial.Finish(history.Sessions), nil
}

func (f *tryFlags) options(machine *transcript.Machine) (options try.Options, err error) {
	options.Into = schema.Scope(strings.ToLower(f.into))
	if options.Into != schema.ScopePersonal && options.Into != schema.ScopeProject {
		return options, fmt.Errorf("--into %q: choose personal or project", f.into)
	}
	if f.folders {
		options.As = try.AsFolders
	}
	if options.Agents, err = agent.Present(machine.Host, machine.Agents, f.agents...); err != nil {
		return options, fmt.Errorf("--agent: %w", err)
	}
	var project []string
	if f.project != "" {
		project = []string{f.project}
	}
	if options.Project, err = f.startFolder(machine, project); err != nil {
		return options, fmt.Errorf("--project: %w", err)
	}
	if options.Into == schema.ScopeProject && options.Project == machine.Host.Home {
		return options, errors.New("--into project: the home folder is no project; name one with --project DIR")
	}
	return options, nil
}
