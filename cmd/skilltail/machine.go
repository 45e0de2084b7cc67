package main

import (
	"log/slog"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/footprint"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/agents"
)

// machine returns what --root, --home and --policy describe.
func (f *sharedFlags) machine(report fault.Reporter) (*transcript.Machine, error) {
	host, err := agent.NewHost(f.root, f.home)
	if err != nil {
		return nil, err
	}
	machine, err := transcript.NewMachine(host, agents.All(), f.policy, report)
	if err != nil {
		return nil, err
	}
	machine.HookLogs = f.hookLogPaths()
	// Our own hook's log says nothing of another disk or home, unless --data names it.
	if f.data != "" || f.root == "" && f.home == "" {
		machine.DataDir, _ = f.dataDir() // with no data folder there is no log
	}
	return machine, nil
}

// collectorConfig returns what the shared flags say about a collector.
func (f *sharedFlags) collectorConfig(logger *slog.Logger) (collector.Config, error) {
	// A wrong --root or --home is refused before anything is started.
	if _, err := agent.NewHost(f.root, f.home); err != nil {
		return collector.Config{}, err
	}
	dir, err := f.dataDir()
	return collector.Config{
		Root: f.root, Home: f.home, DataDir: dir, PolicyFile: f.policy, Since: f.since.Time, Logger: logger,
		Options: &collector.Options{Version: version(), HookLogs: f.hookLogPaths()},
	}, err
}

// hostPath returns what a typed path means inside the root.
func (f *sharedFlags) hostPath(typed string) string {
	if abs, err := filepath.Abs(typed); err == nil && f.root == "" {
		typed = abs
	}
	return paths.Resolve("/", typed)
}

func (f *sharedFlags) hookLogPaths() (logs []string) {
	for _, typed := range f.hookLogs {
		logs = append(logs, f.hostPath(typed))
	}
	return logs
}

// scanHistory judges the given files, or else the machine's whole history.
func (f *sharedFlags) scanHistory(cmd *cobra.Command, machine *transcript.Machine, files []string) (*scan.Result, error) {
	progress := output.NewProgress(cmd.ErrOrStderr(), "Reading transcripts")
	defer progress.Close()
	footprint.ReleaseMappedFiles()
	footprint.CollectLessOften()
	return scan.Run(cmd.Context(), machine, scan.Options{Files: files, Since: f.since.Time, Progress: progress.Bytes})
}
