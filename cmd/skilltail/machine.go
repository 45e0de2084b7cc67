package main

import (
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/agents"
	"github.com/skilltail/skilltail/internal/fault"
	"github.com/skilltail/skilltail/internal/output"
	"github.com/skilltail/skilltail/internal/scan"
	"github.com/skilltail/skilltail/internal/source"
)

// machine returns what --root, --home and --policy describe.
func (f *sharedFlags) machine(report fault.Reporter) (*source.Machine, error) {
	host, err := agent.NewHost(f.root, f.home)
	if err != nil {
		return nil, err
	}
	return source.NewMachine(host, agents.All(), f.policy, report)
}

// scanHistory judges the given files, or else the machine's whole history.
func (f *sharedFlags) scanHistory(cmd *cobra.Command, machine *source.Machine, files []string) (*scan.Result, error) {
	progress := output.NewProgress(cmd.ErrOrStderr(), "Reading transcripts")
	defer progress.Close()
	return scan.Run(cmd.Context(), machine, scan.Options{Files: files, Since: f.since.Time, Progress: progress.Bytes})
}
