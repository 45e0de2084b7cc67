package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/cmd/internal/draft"
	"github.com/skilltail/skilltail/cmd/internal/policyedit"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

var _ = register(newInitCommand)

func newInitCommand(flags *sharedFlags) *cobra.Command {
	var force, dryRun bool
	var pair pairFlags
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starter policy from what doctor finds, or settle one pair in it",
		Long: `Init writes .skilltail.yaml at the root of DIR's repository, with a contest for
each of the team's skills that has a likely rival. A plain rule in such a skill,
such as "NEVER commit or push", becomes a constraint. With no rival, it writes
nothing.

With --contest or --not-rivals it adds only that, keeps the rest of the file with
its comments, and creates the file if there is none.

DIR lies inside the root (default: the working folder).`,
		Example: "  skilltail init --dry-run\n  skilltail init ~/work/shop\n" +
			"  skilltail init --contest code-review --rival review\n  skilltail init --not-rivals pdf,docx",
		Args: cobra.MaximumNArgs(1),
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
			if pair.areGiven(cmd) {
				file, err := pair.edit(cmd, machine, report)
				if err != nil {
					return err
				}
				if dryRun {
					_, err := cmd.OutOrStdout().Write(file.After)
					return err
				}
				return saveEdit(cmd.OutOrStdout(), file)
			}
			drafted := draft.Draft(report, func(s *doctor.Skill) intent.Skill {
				return machine.Skills.Job(&skills.Copy{Name: s.Name, Dir: s.Dir})
			})
			if drafted.LeftOut > 0 {
				cmd.PrintErrf("warning: left out %s that a policy can't hold, for an odd name or its size\n", output.Plural(drafted.LeftOut, "contest"))
			}
			if drafted.Contests == 0 {
				cmd.PrintErrln(whyNoContest(drafted))
				return nil
			}
			if dryRun {
				_, err := io.WriteString(cmd.OutOrStdout(), drafted.Text)
				return err
			}
			root, err := machine.Host.Disk.Local(report.Repo)
			if err != nil {
				return err
			}
			file := filepath.Join(root, policy.FileName)
			if err := draft.Save(file, drafted.Text, force); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s with %s and %s.\nRead it, since the rivals are estimates, and then run `skilltail scan`.\n",
				safetext.Line(file), output.Plural(drafted.Contests, "contest"), output.Plural(drafted.Constraints, "constraint"))
			return err
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the policy that is there")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the policy, and write nothing")
	pair.addTo(cmd)
	return cmd
}

func whyNoContest(drafted draft.Policy) string {
	if drafted.Skills == 0 {
		return "No policy was written: there are no skills of this folder's own. Run init in a repository that has some, or in your home folder for your personal ones."
	}
	return fmt.Sprintf("No policy was written: found no rival to declare for %s.\nIf you know of one, run `skilltail init --contest SKILL --rival OTHER`.",
		output.Plural(drafted.Skills, "skill"))
}

// saveEdit writes a policy, and shows the lines that changed.
func saveEdit(w io.Writer, file *policyedit.File) error {
	if !file.Changed() {
		_, err := fmt.Fprintf(w, "%s already says so.\n", safetext.Line(file.Path))
		return err
	}
	if err := file.Save(); err != nil {
		return err
	}
	fmt.Fprintf(w, "Wrote %s:\n", safetext.Line(file.Path))
	for line := range strings.Lines(file.Diff()) {
		fmt.Fprintf(w, "  %s\n", safetext.Line(strings.TrimSuffix(line, "\n")))
	}
	_, err := fmt.Fprintln(w, "`skilltail scan` shows the effect on the sessions that you already have.")
	return err
}
