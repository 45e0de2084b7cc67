package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/datadir"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/parser/agents"
)

// gcPercent puts off the first garbage collection until the heap is 32 MiB,
// which only a huge payload or skill reaches.
const gcPercent = 800

// deadline leaves time to reply before agent.HookTimeout, at which an agent would
// drop the reply, and may refuse the call.
const deadline = 6 * time.Second

// Flags is the command line of "skilltail hook" and of skilltail-hook.
type Flags struct {
	Agent, Root, Home, Data, Policy string
	FailClosed                      bool

	fault error
}

// Mistyped notes that args could not be parsed, which Run then reports as the
// guard's fault. Failing outright would deny every call.
func (f *Flags) Mistyped(args []string, cause error) {
	f.fault = cause
	// Parsing stopped at the mistake, and may not have reached this flag.
	f.FailClosed = f.FailClosed || slices.Contains(args, "--fail-closed")
}

// Run answers the payload in stdin. After an error the process must exit with
// status 2, which agents take for a denial.
func (f *Flags) Run(stdin io.Reader, stdout, stderr io.Writer) error {
	debug.SetGCPercent(gcPercent)
	host, hostErr := agent.NewHost(f.Root, f.Home)
	dataDir, _ := datadir.Resolve(f.Data) // the guard tells if it needs the folder
	g := Guard{
		Host:       host,
		Agents:     agents.All(),
		AgentName:  f.Agent,
		PolicyFile: f.Policy,
		FindPolicy: func() (string, error) { return config.Policy("") },
		FindPushed: func() string { return config.PushedPolicyDir(f.Data) },
		Deadline:   deadline,
		DataDir:    dataDir,
		FailClosed: f.FailClosed,
		Fault:      cmp.Or(f.fault, hostErr),
		Now:        time.Now,
	}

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
