package cli

import (
	"log/slog"
	"path/filepath"

	"github.com/skilltail/skilltail/cmd/internal/hookinstall"
	"github.com/skilltail/skilltail/cmd/internal/programs"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

// CollectorConfig returns what the shared flags say about a collector.
func (f *Flags) CollectorConfig(logger *slog.Logger) (collector.Config, error) {
	// A wrong --root or --home is refused before anything is started.
	host, err := agent.NewHost(f.Root, f.Home)
	if err != nil {
		return collector.Config{}, err
	}
	guards := func() schema.Guards { return hookinstall.Summarize(SurveyGuards(host)) }
	dir, err := f.DataDir()
	return collector.Config{
		Root: f.Root, Home: f.Home, DataDir: dir, PolicyFile: f.Policy, Since: f.Since.Time, Logger: logger,
		Options: &collector.Options{Version: Version(), HookLogs: f.HookLogPaths(), Guards: guards},
	}, err
}

// SurveyGuards says how the guard stands in each agent on the host.
func SurveyGuards(host agent.Host) []hookinstall.Guard {
	self, _ := programs.Self() // without it, only a renamed binary goes unrecognised
	return hookinstall.Survey(host, agents.All(), hookinstall.Program{Binary: self})
}

// HostPath returns what a typed path means inside the root.
func (f *Flags) HostPath(typed string) string {
	if abs, err := filepath.Abs(typed); err == nil && f.Root == "" {
		typed = abs
	}
	return paths.Resolve("/", typed)
}

// HookLogPaths returns the paths of --hook-log inside the root.
func (f *Flags) HookLogPaths() (logs []string) {
	for _, typed := range f.HookLogs {
		logs = append(logs, f.HostPath(typed))
	}
	return logs
}
