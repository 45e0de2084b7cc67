package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/cmd/internal/scanreport"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

var _ = register(newDoctorCommand)

// doctorRun is the doctor command with its own flags.
type doctorRun struct {
	flags  *sharedFlags
	all    bool
	agents []string
	base   string
	failOn doctor.FailOn
	format doctorFormat
}

func newDoctorCommand(flags *sharedFlags) *cobra.Command {
	d := &doctorRun{flags: flags, format: doctorFormat{output.Table}}
	cmd := &cobra.Command{
		Use:   "doctor [DIR]",
		Short: "Find shadows, likely rivals, faults and dead weight in the installed skills",
		Long: `Doctor examines your skills and those of the project in DIR, as the agents that
you have find them: copies that hide others, skills that may do the same job,
faults against the Agent Skills specification, and the size of the listing.
From your transcripts it counts each skill's uses, and says why one has none.
With --base it reports only what a branch adds, which suits a pull request.

DIR is the working folder by default. With --root it lies inside the root, and
is the home folder by default.`,
		Example: "  skilltail doctor\n  skilltail doctor --fail-on error --format sarif > skills.sarif\n" +
			"  skilltail doctor --base origin/main --fail-on error,likely-rival",
		Args: cobra.MaximumNArgs(1),
		RunE: d.run,
	}
	cmd.Flags().BoolVar(&d.all, "all", false, "list every skill, finding and suggestion in the table")
	cmd.Flags().StringSliceVar(&d.agents, "agent", nil, "examine for the agents with these `NAMES` (default: those that are present, or all if none is)")
	cmd.Flags().StringVar(&d.base, "base", "", "report only what is new since the git revision `REV`")
	cmd.Flags().Var(&d.failOn, "fail-on", "exit 1 on a finding this grave or worse (error, warning, note), or of these rules, such as silent-shadow or likely-rival")
	cmd.Flags().Var(&d.format, "format", "table, json, csv, markdown or sarif")
	return cmd
}

func (d *doctorRun) run(cmd *cobra.Command, args []string) error {
	// A variable that a pipeline left unset must not turn the gate into a full report.
	if cmd.Flags().Changed("base") && d.base == "" {
		return errors.New("--base is empty; give a branch, tag or commit, such as origin/main")
	}
	var faults fault.Log
	machine, err := d.flags.machine(faults.Report)
	if err != nil {
		return err
	}
	known := machine.Agents
	if machine.Agents, err = agent.Present(machine.Host, known, d.agents...); err != nil {
		return fmt.Errorf("--agent: %w", err)
	}
	dir := machine.Host.Home
	if len(args) > 0 {
		dir = d.flags.HostPath(args[0])
	} else if d.flags.Root == "" {
		dir = d.flags.HostPath(".")
	}
	if !machine.Host.Disk.IsDir(dir) {
		return fmt.Errorf("%s: no such folder; give the project's folder, as seen from inside any --root", safetext.Line(dir))
	}

	// Examine the skills, and then either the base or the history.
	report := doctor.Examine(machine, dir)
	report.AddFaults(faults.Kept())
	if err := d.pointToTry(cmd, machine.Host, dir, report.Survey(machine.Host, known)); err != nil {
		return err
	}
	switch {
	case d.base != "":
		err = d.compare(cmd, machine, report)
	case d.format.Format == output.Table || d.format.Format == output.JSON:
		err = addHistory(cmd, d.flags, report, d.agents...)
	}
	if err != nil {
		return err
	}

	// Print the report.
	if len(args) > 0 {
		report.TidyArguments = []string{safetext.Argument(dir, "DIR")}
	}
	if len(d.agents) > 0 {
		report.TidyArguments = append(report.TidyArguments, "--agent", strings.Join(report.Agents, ","))
	}
	report.TidyArguments = append(report.TidyArguments, d.flags.machineFlags()...)
	if err := d.write(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	if report.Fails(d.failOn) {
		return cli.ErrFindings
	}
	return nil
}

// pointToTry refuses a folder that is only a collection, since the report would
// seem to clear skills that it never saw. Of a project that is also one, it warns.
func (d *doctorRun) pointToTry(cmd *cobra.Command, host agent.Host, dir string, collection doctor.Collection) error {
	if collection.Skills == 0 {
		return nil
	}
	local, err := host.Disk.Local(dir)
	if err != nil {
		return err
	}
	try := append([]string{"skilltail try", safetext.Argument(filepath.ToSlash(local), "DIR")}, d.flags.machineFlags()...)
	message := fmt.Sprintf("%s holds %s where no agent looks, and doctor examines only installed skills; to see what installing would change, run `%s`",
		safetext.Line(dir), output.Plural(collection.Skills, "skill"), strings.Join(try, " "))
	if collection.Alone {
		return errors.New(message + ", or give your home folder as DIR to examine what you have")
	}
	cmd.PrintErrln("warning:", message)
	return nil
}

func (d *doctorRun) compare(cmd *cobra.Command, machine *transcript.Machine, report *doctor.Report) error {
	policyFile, _ := config.Policy(d.flags.Policy) // a broken config file has been reported
	if err := report.KeepNewSince(cmd.Context(), machine, policyFile, d.base); err != nil {
		return fmt.Errorf("--base %s: %w", safetext.Line(d.base), err)
	}
	for _, submodule := range report.Base.Submodules {
		cmd.PrintErrf("warning: the submodule %s has changed, and any skills in it are not compared\n", safetext.Line(submodule))
	}
	return nil
}

func (d *doctorRun) write(out io.Writer, report *doctor.Report) error {
	switch d.format.Format {
	case sarifFormat:
		return report.WriteSARIF(out, cli.Version())
	case markdownFormat:
		return report.WriteMarkdown(out)
	case output.JSON:
		return output.WriteJSON(out, report)
	case output.CSV:
		return report.WriteCSV(out)
	}
	return report.WriteText(out, d.all)
}

// addHistory keeps its own faults, since a bad transcript is a warning and not
// a finding about the skills. Only, if given, names the agents whose sessions count.
func addHistory(cmd *cobra.Command, flags *sharedFlags, report *doctor.Report, only ...string) error {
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
	sessions := history.Sessions
	if len(only) > 0 {
		sessions = slices.DeleteFunc(sessions, func(s session.Report) bool { return !slices.Contains(only, s.Agent) })
	}
	if machine.Agents, err = agent.Present(machine.Host, machine.Agents, report.Agents...); err != nil {
		return err
	}
	report.AddHistory(machine, sessions)
	return nil
}

const (
	sarifFormat    output.Format = "sarif"
	markdownFormat output.Format = "markdown"
)

// doctorFormat is the shared --format, with Markdown and SARIF added.
type doctorFormat struct{ output.Format }

func (f *doctorFormat) Set(name string) error {
	switch format := output.Format(strings.ToLower(name)); format {
	case sarifFormat, markdownFormat:
		f.Format = format
	case "md":
		f.Format = markdownFormat
	case "text":
		f.Format = output.Table
	default:
		if f.Format.Set(name) != nil {
			return errors.New("choose table, json, csv, markdown or sarif")
		}
	}
	return nil
}
