package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/check"
	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/scanreport"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

var _ = register(newCheckCommand)

func newCheckCommand(flags *sharedFlags) *cobra.Command {
	var format, junitFile string
	cmd := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Fail on a substitution or a broken constraint, for CI",
		Long: `Check judges each session that has a verdict against its contest's constraints.
It exits 1 if a constraint is broken or only a rival ran, and 2 if there is no
such session or a policy can't be read.

FILEs are loose transcripts to read instead of your history.`,
		Example: "  skilltail check --since 1h\n  skilltail check --junit skills.xml session.jsonl",
		RunE: func(cmd *cobra.Command, files []string) error {
			asJUnit := strings.EqualFold(format, "junit")
			if !asJUnit && flags.Format.Set(format) != nil {
				return fmt.Errorf("--format is %q; choose table, json, csv or junit", format)
			}
			report, err := flags.checkHistory(cmd, files)
			if err != nil {
				return err
			}
			if junitFile != "" {
				var junit bytes.Buffer
				if err := errors.Join(report.WriteJUnit(&junit), os.WriteFile(junitFile, junit.Bytes(), 0o644)); err != nil {
					return fmt.Errorf("--junit: %w; name a file in a folder that you can write to", err)
				}
			}
			if asJUnit {
				err = report.WriteJUnit(cmd.OutOrStdout())
			} else {
				err = report.Write(cmd.OutOrStdout(), flags.Format)
			}
			if err == nil && report.Failed() {
				return cli.ErrFindings
			}
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", "table", "the `FORMAT`: table, json, csv or junit")
	cmd.Flags().StringVar(&junitFile, "junit", "", "also write the results to `FILE` as JUnit XML")
	return cmd
}

// checkHistory returns an error wherever a pass would mean nothing.
func (f *sharedFlags) checkHistory(cmd *cobra.Command, files []string) (*check.Report, error) {
	if _, err := config.Policy(f.Policy); err != nil {
		return nil, fmt.Errorf("the organisation's policy can't be looked up:\n%w", err)
	}
	var warnings fault.Log
	var badPolicy atomic.Pointer[fault.Fault]
	machine, err := f.machine(func(bad fault.Fault) {
		isPolicy := path.Base(bad.File) == policy.FileName || filepath.Base(bad.File) == policy.HeldFileName
		if !isPolicy || !badPolicy.CompareAndSwap(nil, &bad) {
			warnings.Report(bad)
		}
	})
	if err != nil {
		return nil, err
	}
	result, err := f.scanHistory(cmd, machine, files)
	if err != nil {
		return nil, err
	}
	warnings.Print(cmd.ErrOrStderr())
	scanreport.WarnOfBlindSpots(cmd.ErrOrStderr(), result)
	report := check.New(result.Sessions)
	switch bad := badPolicy.Load(); {
	case bad != nil:
		return nil, fmt.Errorf("a policy can't be read, so its constraints can't be checked:\n%w", *bad)
	case len(result.Sessions) == 0:
		scanreport.WriteWhereSearched(cmd.ErrOrStderr(), result, machine.Host.Home)
		return nil, errors.New("no session to check")
	case len(report.Verdicts) == 0:
		return nil, fmt.Errorf("no session to check: of %s read, none used or asked for a contested skill; declare a contest in %s (docs/policy.md)",
			output.Plural(len(result.Sessions), "session"), policy.FileName)
	}
	return report, nil
}
