package main

import (
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/scanreport"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
)

var _ = register(newScanCommand)

func newScanCommand(flags *sharedFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "scan [FILE...]",
		Short: "Judge your history in one pass, with no servers and nothing stored",
		Long: `Scan reads every transcript of every supported agent, and shows which copy of
which skill ran, where a rival ran instead, and what was shadowed by what. With no
policy, it estimates from your prompts which skills were asked for and missed.

FILEs are loose transcripts to read instead; the agent is detected from content.` + localDates,
		Example: "  skilltail scan --since 7d\n  skilltail scan --format json session.jsonl",
		RunE: func(cmd *cobra.Command, files []string) error {
			var warnings fault.Log
			machine, err := flags.stillMachine(warnings.Report)
			if err != nil {
				return err
			}
			result, err := flags.scanHistory(cmd, machine, files)
			if err != nil {
				return err
			}
			defer scanreport.WarnOfBlindSpots(cmd.ErrOrStderr(), result)
			defer warnings.Print(cmd.ErrOrStderr())
			out, home := cmd.OutOrStdout(), machine.Host.Home
			if flags.Format == output.Table {
				return scanreport.WriteSummary(out, result, scanreport.Options{
					Home: home, Warnings: warnings.Count(), Policy: machine.Policies.For, Flags: flags.machineFlags(),
				})
			}
			if len(result.Sessions) == 0 {
				scanreport.WriteWhereSearched(cmd.ErrOrStderr(), result, home)
			}
			if flags.Format == output.CSV {
				scanreport.WriteUnverified(cmd.ErrOrStderr(), result)
				return scanreport.WriteCSV(out, result)
			}
			return scanreport.WriteJSON(out, result, &warnings)
		},
	}
}

// localDates ends the help of a command that reads dates as cli.When does.
const localDates = `

A date or time that you type is in this machine's time zone, unless it gives an
offset. The page and report use UTC: to match them, write 2026-12-01T00:00:00Z.`
