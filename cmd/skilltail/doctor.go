package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/cmd/internal/scanreport"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

var _ = register(newDoctorCommand)

func newDoctorCommand(flags *sharedFlags) *cobra.Command {
	var (
		all    bool
		failOn doctor.FailOn
		format = doctorFormat{output.Table}
	)
	cmd := &cobra.Command{
		Use:   "doctor [DIR]",
		Short: "Find shadows, likely rivals, faults and dead weight in the installed skills",
		Long: `Doctor examines your skills and those of the project in DIR, as every supported
agent finds them: copies that hide others, skills that may do the same job,
faults against the Agent Skills specification, and the size of the listing.
From your transcripts it counts each skill's uses, and says why one has none.

DIR is the working folder by default. With --root it lies inside the root, and
is the home folder by default.`,
		Example: "  skilltail doctor\n  skilltail doctor --fail-on error --format sarif > skills.sarif",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var faults fault.Log
			machine, err := flags.machine(faults.Report)
			if err != nil {
				return err
			}
			dir := machine.Host.Home
			if len(args) > 0 {
				dir = flags.HostPath(args[0])
			} else if flags.Root == "" {
				dir = flags.HostPath(".")
			}
			if !machine.Host.Disk.IsDir(dir) {
				return fmt.Errorf("%s: no such folder; give the project's folder, as seen from inside any --root", safetext.Line(dir))
			}
			report := doctor.Examine(machine, dir)
			report.AddFaults(faults.Kept())
			if format.Format == output.Table || format.Format == output.JSON {
				if err := addHistory(cmd, flags, report); err != nil {
					return err
				}
			}
			switch out := cmd.OutOrStdout(); format.Format {
			case sarifFormat:
				err = report.WriteSARIF(out, cli.Version())
			case output.JSON:
				err = output.WriteJSON(out, report)
			case output.CSV:
				err = report.WriteCSV(out)
			default:
				err = report.WriteText(out, all)
			}
			if err == nil && report.Fails(failOn) {
				return cli.ErrFindings
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every skill, finding and suggestion in the table")
	cmd.Flags().Var(&failOn, "fail-on", "exit 1 on a finding this grave or worse (error, warning, note), or of these rules, such as silent-shadow")
	cmd.Flags().Var(&format, "format", "table, json, csv or sarif")
	return cmd
}

// addHistory keeps its own faults, since a bad transcript is a warning and not
// a finding about the skills.
func addHistory(cmd *cobra.Command, flags *sharedFlags, report *doctor.Report) error {
	var warnings fault.Log
	machine, err := flags.machine(warnings.Report)
	if err != nil {
		return err
	}
	history, err := flags.scanHistory(cmd, machine, nil)
	if err != nil {
		return err
	}
	if history.Files > 0 {
		warnings.Print(cmd.ErrOrStderr())
		scanreport.WarnOfBlindSpots(cmd.ErrOrStderr(), history)
	}
	report.AddHistory(machine, history.Sessions)
	return nil
}

const sarifFormat output.Format = "sarif"

// doctorFormat is the shared --format, with SARIF added.
type doctorFormat struct{ output.Format }

func (f *doctorFormat) Set(name string) error {
	if strings.EqualFold(name, string(sarifFormat)) {
		f.Format = sarifFormat
	} else if f.Format.Set(name) != nil {
		return errors.New("choose table, json, csv or sarif")
	}
	return nil
}
