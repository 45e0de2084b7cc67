package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/cmd/internal/tidy"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
)

var _ = register(newTidyCommand)

// tidyRun is one run of the command.
type tidyRun struct {
	*sharedFlags
	cmd          *cobra.Command
	args, agents []string
}

func newTidyCommand(flags *sharedFlags) *cobra.Command {
	var dryRun, undo bool
	run := tidyRun{sharedFlags: flags}
	cmd := &cobra.Command{
		Use:   "tidy [DIR]",
		Short: "Walk through shadows, rivals and dead weight, and apply the remedies you pick",
		Long: `Tidy goes through what doctor finds from DIR, worst first. For each finding you
can declare the contest, dismiss the pair, turn a copy off, or skip. It shows a
diff before each change, and deletes no skill. Without a terminal it only
prints the plan.

DIR is the working folder by default. With --root it lies inside the root, and
is the home folder by default.`,
		Example: "  skilltail tidy\n  skilltail tidy --dry-run\n  skilltail tidy --undo",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run.cmd, run.args = cmd, args
			switch {
			case undo:
				return run.undo()
			case dryRun:
				return run.printPlan("This was a dry run, so nothing was changed.")
			case !run.hasTerminal():
				return run.printPlan("Nothing was changed: tidy needs a terminal to ask you which remedies to apply.")
			}
			return run.walk()
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the findings and their remedies, and write nothing")
	cmd.Flags().BoolVar(&undo, "undo", false, "restore the files that the latest run changed")
	cmd.Flags().StringSliceVar(&run.agents, "agent", nil, "tidy for the agent of this `NAME` (repeatable; default: those that are present)")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "undo")
	return cmd
}

func (r *tidyRun) hasTerminal() bool {
	isTerminal := func(stream any) bool {
		file, isFile := stream.(*os.File)
		return isFile && term.IsTerminal(int(file.Fd()))
	}
	return isTerminal(r.cmd.InOrStdin()) && isTerminal(r.cmd.OutOrStdout())
}

func (r *tidyRun) undo() error {
	journals, err := r.journals()
	if err != nil {
		return err
	}
	return journals.Undo(r.cmd.OutOrStdout())
}

func (r *tidyRun) printPlan(closing string) error {
	library, err := r.examine(r.addHistory)
	if err != nil {
		return err
	}
	library.WritePlan(r.cmd.OutOrStdout())
	_, err = fmt.Fprintln(r.cmd.OutOrStdout(), "\n"+closing)
	return err
}

func (r *tidyRun) walk() error {
	journals, err := r.journals()
	if err != nil {
		return err
	}
	library, err := r.examine(r.addHistory)
	if err != nil {
		return err
	}
	walk := tidy.Walk{
		In: r.cmd.InOrStdin(), Out: r.cmd.OutOrStdout(), Journals: journals,
		Examine:     func() (*tidy.Library, error) { return r.examine(func(*doctor.Report) error { return nil }) },
		UndoCommand: strings.Join(append([]string{"skilltail tidy --undo"}, r.machineFlags()...), " ") + r.dataArgument(),
	}
	return walk.Run(r.cmd.Context(), library, time.Now())
}

func (r *tidyRun) journals() (tidy.Journals, error) {
	host, err := agent.NewHost(r.Root, r.Home)
	if err != nil {
		return tidy.Journals{}, err
	}
	data, err := r.DataDir()
	if err != nil {
		return tidy.Journals{}, err
	}
	return tidy.JournalsOf(data, host)
}

func (r *tidyRun) addHistory(report *doctor.Report) error {
	return addHistory(r.cmd, r.sharedFlags, report)
}

// examine reads the disk anew, and lets complete add to doctor's report.
func (r *tidyRun) examine(complete func(*doctor.Report) error) (*tidy.Library, error) {
	var faults fault.Log
	machine, err := r.machine(faults.Report)
	if err != nil {
		return nil, err
	}
	if machine.Agents, err = agent.Present(machine.Host, machine.Agents, r.agents...); err != nil {
		return nil, err
	}
	dir, err := r.startFolder(machine, r.args)
	if err != nil {
		return nil, err
	}
	report := doctor.Examine(machine, dir)
	report.AddFaults(faults.Kept())
	if err := complete(report); err != nil {
		return nil, err
	}
	return tidy.NewLibrary(machine, report), nil
}
