package main

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/collect"
	"github.com/skilltail/skilltail/cmd/internal/hookinstall"
	"github.com/skilltail/skilltail/cmd/internal/status"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/output"
)

var _ = register(newStatusCommand)

func newStatusCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how this machine's collector is doing",
		Long: `Show the collector's id, sources, guards, policy, backlog, last ack and faults,
and what to do about each problem. Where "collect" has never run, it shows the
collector of "up". The exit status is 1 if events are not flowing.`,
		Args: cobra.NoArgs,
	}
	configFile := collect.AddConfigFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if flags.Format == output.CSV {
			return errors.New("the status is not a table of rows; use --format table or json")
		}
		if _, err := collect.ApplyConfig(cmd, *configFile); err != nil {
			return err
		}
		dir, err := flags.DataDir()
		if err != nil {
			return err
		}
		current, err := collector.ReadStatus(dir, collector.Fleet)
		if errors.Is(err, fs.ErrNotExist) {
			current, err = collector.ReadStatus(dir, collector.Local)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf(`no collector has run on %s; start one with "skilltail collect", or pass its --data DIR`, dir)
		} else if err != nil {
			return err
		}
		// A health check may run with no home, and still gets the rest.
		var guards []hookinstall.Guard
		if host, err := agent.NewHost(flags.Root, flags.Home); err == nil {
			guards = cli.SurveyGuards(host)
		} else {
			cmd.PrintErrln("warning: the guard's state is unknown:", err)
		}
		inForce := status.ReadPolicy(dir, flags.Policy)
		problems := append(status.Problems(current, inForce), status.GuardProblems(guards)...)
		if flags.Format == output.JSON {
			err = output.WriteJSON(cmd.OutOrStdout(), struct {
				collector.Status
				Guards   []hookinstall.Guard `json:"guards"`
				Policy   status.Policy       `json:"policy"`
				Problems []status.Problem    `json:"problems"`
			}{current, guards, inForce, problems})
		} else {
			status.Describe(cmd.OutOrStdout(), current, inForce, time.Now(), guards...)
		}
		if err == nil && len(problems) > 0 && problems[0].Blocking {
			return cli.ErrFindings
		}
		return err
	}
	return cmd
}
