package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/explain"
	"github.com/skilltail/skilltail/cmd/internal/scanreport"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

var _ = register(newExplainCommand)

func newExplainCommand(flags *sharedFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "explain SKILL [DIR]",
		Short: "Show why a skill did or didn't run, and what to do",
		Long: `Explain shows every copy of a skill, which one each agent loads and why, how
the copies differ, what ran lately, and what to do.

DIR is where a session would start, inside the root. The default is the working
folder, or outside a repository, the latest project that has the skill.`,
		Example: "  skilltail explain deploy\n  skilltail explain deploy ~/work/shop --since 7d",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a skill: skilltail explain SKILL; `skilltail doctor` lists them")
			}
			return cobra.MaximumNArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			var warnings fault.Log
			defer warnings.Print(cmd.ErrOrStderr())
			machine, err := flags.machine(warnings.Report)
			if err != nil {
				return err
			}
			dir, err := flags.startFolder(machine, args[1:])
			if err != nil {
				return err
			}
			history, err := flags.scanHistory(cmd, machine, nil)
			if err != nil {
				return err
			}
			defer scanreport.WarnOfBlindSpots(cmd.ErrOrStderr(), history)
			if len(args) == 1 {
				dir = explain.LikelyDir(machine, args[0], dir, history.Sessions)
			}
			explanation, err := explain.Explain(machine, args[0], dir, history.Sessions)
			switch {
			case err != nil:
				return err
			case flags.Format == output.JSON:
				return output.WriteJSON(cmd.OutOrStdout(), explanation)
			case flags.Format == output.CSV:
				return explanation.WriteCSV(cmd.OutOrStdout())
			}
			return explanation.WriteText(cmd.OutOrStdout())
		},
	}
}

// startFolder returns the folder that an optional DIR argument names. Under
// --root the working folder means nothing, so the default there is the home.
func (f *sharedFlags) startFolder(machine *transcript.Machine, args []string) (string, error) {
	dir := f.HostPath(".")
	if len(args) > 0 {
		dir = f.HostPath(args[0])
	} else if f.Root != "" {
		dir = machine.Host.Home
	}
	if !machine.Host.Disk.IsDir(dir) {
		return "", fmt.Errorf("%q is not a folder; name the project's folder, which with --root is a path inside the root", dir)
	}
	return dir, nil
}
