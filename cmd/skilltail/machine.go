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

// machine returns what --root, --home, --policy and the config file describe.
func (f *sharedFlags) machine(report fault.Reporter) (*transcript.Machine, error) {
	host, err := agent.NewHost(f.Root, f.Home)
	if err != nil {
		return nil, err
	}
	return f.machineOn(host, report)
}

// stillMachine is machine for a command that changes nothing, and looks at the disk in one pass.
func (f *sharedFlags) stillMachine(report fault.Reporter) (*transcript.Machine, error) {
	host, err := agent.NewHost(f.Root, f.Home)
	if err != nil {
		return nil, err
	}
	host.Disk = host.Disk.Recalling()
	return f.machineOn(host, report)
}

func (f *sharedFlags) machineOn(host agent.Host, report fault.Reporter) (*transcript.Machine, error) {
	policyFile, own, err := f.configured(host, report)
	if err != nil {
		return nil, err
	}
	all, err := agents.With(host, own)
	if err != nil {
		return nil, err
	}
	machine, err := transcript.NewMachine(host, all, policyFile, report)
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

// configured returns the organisation's policy and the team's own agents. A wrong
// declaration is an error. Any other fault of the config file is reported,
// since it may hide either.
func (f *sharedFlags) configured(host agent.Host, report fault.Reporter) (policyFile string, own []agents.Own, err error) {
	policyFile, _ = config.Policy(f.Policy) // its fault is the file's
	file, broken := config.Load("")
	if file != nil {
		if own, err = file.Agents(host); err != nil {
			return "", nil, err
		}
	}
	if broken != nil {
		bad, isFault := errors.AsType[fault.Fault](broken)
		if !isFault {
			bad = fault.Fault{File: "config.yaml", Cause: broken.Error()}
		}
		report(bad)
	}
	return policyFile, own, nil
}

// scanHistory judges the given files, or else the machine's whole history.
func (f *sharedFlags) scanHistory(cmd *cobra.Command, machine *transcript.Machine, files []string) (*scan.Result, error) {
	progress := output.NewProgress(cmd.ErrOrStderr(), "Reading transcripts")
	defer progress.Close()
	footprint.TuneForOnePass()
	return scan.Run(cmd.Context(), machine, scan.Options{Files: files, Since: f.Since.Time, Progress: progress.Bytes})
}
