package transcript

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Machine is a host with its agents, skills and policies: all that sessions
// are read and judged against.
type Machine struct {
	Host     agent.Host
	Agents   []*agent.Agent
	Skills   *skills.Finder
	Policies *policy.Loader
	World    *session.World
	Report   fault.Reporter
	// HookLogs are the paths, on the host, of logs of raw hook payloads.
	HookLogs []string
	// DataDir, if set, is the data folder on this machine that holds the hook's own log.
	DataDir string
}

// NewMachine fails if policyFile, the organisation's, is given and not valid.
func NewMachine(host agent.Host, agents []*agent.Agent, policyFile string, report fault.Reporter) (*Machine, error) {
	policies, err := policy.NewLoader(host, policyFile, report)
	if err != nil {
		return nil, err
	}
	finder := skills.NewFinder(host, agents, report)
	return &Machine{
		Host: host, Agents: agents, Skills: finder, Policies: policies, Report: report,
		World: &session.World{Skills: finder, Agents: agents, Disk: host.Disk, Policy: policies.For, Now: time.Now},
	}, nil
}

// NewReader returns a reader that keeps sessions where open says.
func (m *Machine) NewReader(open func(agentName, id string) *session.State) *Reader {
	return &Reader{Machine: m, Open: open}
}

// ReadAgain folds files that were read before, in the given order. Their bad lines have
// been reported already, so it reports only a file that can no longer be read.
func (m *Machine) ReadAgain(ctx context.Context, files []*File, open func(agentName, id string) *session.State) {
	quiet := *m
	quiet.Report = func(fault.Fault) {}
	reader := quiet.NewReader(open)
	defer reader.Close()
	for _, file := range files {
		if err := reader.Read(ctx, *file, nil); err != nil && ctx.Err() == nil {
			m.Report(fault.Fault{File: file.Path, Cause: "it had to be read a second time, which failed: " + err.Error()})
		}
	}
}

// Trees returns the agents' locations, and the folders of the hook logs.
func (m *Machine) Trees() []Tree {
	trees := Trees(m.Host, m.Agents)
	for _, log := range m.HookLogs {
		dir := paths.Parent(log)
		i := slices.IndexFunc(trees, func(t Tree) bool { return t.Agent == nil && t.Dir == dir })
		if i < 0 {
			i, trees = len(trees), append(trees, Tree{Location: agent.Location{Dir: dir}})
		}
		name := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(path.Base(log))
		// Like subagents, hook logs are read after the transcripts that outrank them.
		trees[i].Files = append(trees[i].Files, agent.FilePattern{Glob: name, Format: agent.HookLog, Subagent: true})
	}
	if m.DataDir != "" {
		trees = append(trees, guardTree(m.DataDir))
	}
	return trees
}
