package main

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/cmd/internal/draft"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

var _ = register(newInitCommand)

func newInitCommand(flags *sharedFlags) *cobra.Command {
	var force, dryRun bool
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starter policy from what doctor finds",
		Long: `Init writes .skilltail.yaml at the root of DIR's repository, with a contest for
each of the team's skills. Likely rivals, and each skill's MUST and NEVER
sentences, are offered as comments to adopt.

DIR lies inside the root (default: the working folder).`,
		Example: "  skilltail init --dry-run\n  skilltail init ~/work/shop",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var warnings fault.Log
			defer warnings.Print(cmd.ErrOrStderr())
			machine, err := flags.machine(warnings.Report)
			if err != nil {
				return err
			}
			dir, err := flags.startFolder(machine, args)
			if err != nil {
				return err
			}
			report := doctor.Examine(machine, dir)
			text, contests := draft.Draft(report)
			if dryRun {
				_, err := io.WriteString(cmd.OutOrStdout(), text)
				return err
			}
			root, err := machine.Host.Disk.Local(report.Repo)
			if err != nil {
				return err
			}
			file := filepath.Join(root, policy.FileName)
			if err := draft.Save(file, text, force); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s with %s.\nUncomment the rivals and constraints that you want, then run `skilltail scan`.\n",
				safetext.Line(file), output.Plural(contests, "contest"))
			return err
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the policy that is there")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the policy, and write nothing")
	return cmd
}
