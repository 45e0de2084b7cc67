package main

import (
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/footprint"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/agents"
)

// machine returns what --root, --home and --policy describe.
func (f *sharedFlags) machine(report fault.Reporter) (*transcript.Machine, error) {
	host, err := agent.NewHost(f.Root, f.Home)
	if err != nil {
		return nil, err
	}
	machine, err := transcript.NewMachine(host, agents.All(), f.Policy, report)
	if err != nil {
		return nil, err
	}
	machine.HookLogs = f.HookLogPaths()
	// Our own hook's log says nothing of another disk or home, unless --data names it.
	if f.Data != "" || f.Root == "" && f.Home == "" {
		machine.DataDir, _ = f.DataDir() // with no data folder there is no log
	}
	return machine, nil
}

// scanHistory judges the given files, or else the machine's whole history.
func (f *sharedFlags) scanHistory(cmd *cobra.Command, machine *transcript.Machine, files []string) (*scan.Result, error) {
	progress := output.NewProgress(cmd.ErrOrStderr(), "Reading transcripts")
	defer progress.Close()
	footprint.ReleaseMappedFiles()
	footprint.CollectLessOften()
	return scan.Run(cmd.Context(), machine, scan.Options{Files: files, Since: f.Since.Time, Progress: progress.Bytes})
}
