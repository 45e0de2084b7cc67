package main

import (
	"errors"

	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/footprint"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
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
	machine, err := transcript.NewMachine(host, agents.All(), f.policyFile(report), report)
	if err != nil {
		return nil, err
	}
	machine.HookLogs = f.HookLogPaths()
	// Our own hook's log and pushed policy say nothing of another disk or home, unless --data names them.
	if f.Data != "" || f.Root == "" && f.Home == "" {
		machine.DataDir, _ = f.DataDir() // with no data folder there is no log
		machine.Policies.DataDir = config.PushedPolicyDir(f.Data)
	}
	return machine, nil
}

// machineFlags returns --root and --home as they were given, for a command that is
// suggested. Without them it would read, and might edit, another machine's files.
func (f *sharedFlags) machineFlags() (words []string) {
	if f.Root != "" {
		words = append(words, "--root", safetext.Argument(filepath.ToSlash(f.Root), "ROOT"))
	}
	if f.Home != "" {
		words = append(words, "--home", safetext.Argument(filepath.ToSlash(f.Home), "HOME"))
	}
	return words
}

// policyFile returns --policy, or else the organisation's policy that is configured.
func (f *sharedFlags) policyFile(report fault.Reporter) string {
	name, err := config.Policy(f.Policy)
	if err != nil {
		bad, isFault := errors.AsType[fault.Fault](err)
		if !isFault {
			bad = fault.Fault{File: "config.yaml", Cause: err.Error()}
		}
		report(bad)
	}
	return name
}

// scanHistory judges the given files, or else the machine's whole history.
func (f *sharedFlags) scanHistory(cmd *cobra.Command, machine *transcript.Machine, files []string) (*scan.Result, error) {
	progress := output.NewProgress(cmd.ErrOrStderr(), "Reading transcripts")
	defer progress.Close()
	footprint.ReleaseMappedFiles()
	footprint.CollectLessOften()
	return scan.Run(cmd.Context(), machine, scan.Options{Files: files, Since: f.Since.Time, Progress: progress.Bytes})
}
