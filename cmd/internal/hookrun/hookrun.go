// Package hookrun is the process of "skilltail hook". Only package main may
// import it, because it may run the hook and exit while it is initialised.
package hookrun

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/datadir"
	"github.com/skilltail/skilltail/cmd/internal/guard"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/parser/agents"
)

// gcPercent puts off the first garbage collection until the heap is 32 MiB,
// which only a huge payload or skill reaches.
const gcPercent = 800

// Flags holds the command's flags of the same names.
type Flags struct {
	Agent, Root, Home, Data, Policy string
	FailClosed                      bool
	// Fault is what was wrong with the command line.
	Fault error
}

// Run answers the payload in stdin. After an error the process must exit with
// status 2, which agents take for a denial.
func (f Flags) Run(stdin io.Reader, stdout, stderr io.Writer) error {
	debug.SetGCPercent(gcPercent)
	host, hostErr := agent.NewHost(f.Root, f.Home)
	g := guard.Guard{
		Host: host, Agents: agents.All(), AgentName: f.Agent, PolicyFile: f.Policy, FailClosed: f.FailClosed, Fault: cmp.Or(f.Fault, hostErr),
	}
	g.DataDir, _ = datadir.Resolve(f.Data) // the guard tells if it needs the folder

	answer := g.Answer(stdin)
	faults := strings.Join(answer.Faults, "; ")
	if answer.Refuse {
		return errors.New("the rules can't be checked, and are set to fail closed: " + faults)
	}
	if faults != "" {
		fmt.Fprintln(stderr, "skilltail: the guard has a fault:", faults)
	}
	_, _ = stdout.Write(answer.Reply) // an error's status would block the call
	return nil
}
