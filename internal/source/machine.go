package source

import (
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/fault"
	"github.com/skilltail/skilltail/internal/policy"
	"github.com/skilltail/skilltail/internal/session"
	"github.com/skilltail/skilltail/internal/skills"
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
		World: &session.World{Skills: finder, Disk: host.Disk, Policy: policies.For, Now: time.Now},
	}, nil
}

// NewReader returns a reader that keeps sessions where open says.
func (m *Machine) NewReader(open func(agentName, id string) *session.State) *Reader {
	return &Reader{Host: m.Host, World: m.World, Open: open, Report: m.Report}
}
