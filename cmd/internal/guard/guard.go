// Package guard answers an agent's hook: it warns of shadows when a session
// starts, and stops calls that would use a rival or break a rule. Package
// session does the judging.
package guard

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// Variable lifts the contests' guards, but not the rules, when it is "off".
const Variable = "SKILLTAIL_GUARD"

const installAgain = `run "skilltail hook install" again`

var errNoDataDir = errors.New("there is no data folder; pass --data DIR")

// Guard is the hook's settings.
type Guard struct {
	Host   agent.Host
	Agents []*agent.Agent
	// AgentName is who sends the payload. If empty, the payload's shape decides.
	AgentName string
	// PolicyFile is the organisation's, and DataDir holds the log. Both are paths
	// on this machine.
	PolicyFile, DataDir string
	// FindPolicy, if set, is asked for the organisation's file when PolicyFile is empty.
	FindPolicy func() (string, error)
	// FindPushed, if set, is asked for the folder that holds the pushed policy.
	FindPushed func() string
	// Deadline is how long Answer may take. Half of it may go to waiting for the payload.
	Deadline time.Duration
	// FailClosed has the effect of the policy's fail_closed.
	FailClosed bool
	// Fault is why these settings can't be relied on. No call is then checked.
	Fault error
	// Now is the clock, for the log and for forgetting old sessions.
	Now func() time.Time
}

// Answer is what the hook's process gives the agent.
type Answer struct {
	// Reply is in the agent's dialect, and empty where there is nothing to say.
	Reply []byte
	// Faults are the guard's own. None quotes the payload.
	Faults []string
	// Refuse is set where the guard fails closed on a payload that it can't
	// reply to, so that only an exit status can stop the call.
	Refuse bool
}

// Answer handles the one payload in input. It never panics. At the deadline it
// answers with what is known by then, and leaves the work to end with the process.
func (g *Guard) Answer(input io.Reader) Answer {
	v := &visit{Guard: g, began: time.Now(), findings: findings{failClosed: g.FailClosed}, progress: new(atomic.Pointer[findings])}
	v.publish()
	done := make(chan struct{})
	go func() {
		defer close(done)
		v.protect(func() {
			defer v.closeCache()
			if v.open(input) {
				v.judge()
				v.saveCache()
			}
		})
	}()
	select {
	case <-done:
		return v.conclude()
	case <-time.After(g.Deadline):
		late := v.progress.Load().clone()
		if !late.judged {
			late.cannotCheck(fmt.Errorf("it did not finish within %s; look for a slow disk or a huge skill", g.Deadline))
		}
		return late.conclude()
	}
}

// publish makes the findings so far the ones that count at the deadline.
func (v *visit) publish() { v.progress.Store(v.clone()) }

// open reads the payload, and reports whether there is anything to judge.
func (v *visit) open(input io.Reader) bool {
	if v.Fault != nil {
		v.cannotCheck(v.Fault)
	}
	err := v.read(input)
	if err != nil {
		v.cannotCheck(err)
	}
	v.publish()
	notOurBusiness := err == nil && v.stage == agent.StageOther
	hostUnknown := v.Host.Getenv == nil
	if notOurBusiness || hostUnknown {
		return false
	}
	// Even where nothing can be checked, the policy says what follows from that.
	v.loadPolicy()
	return err == nil && v.Fault == nil
}

// read learns the payload's sender, stage and actions.
func (v *visit) read(input io.Reader) (err error) {
	v.payload, err = awaitPayload(input, v.Deadline/2)
	if err != nil {
		return err
	}

	// The payload outranks --agent, since one agent may run the hooks in another's settings.
	guardable := slices.DeleteFunc(slices.Clone(v.Agents), func(a *agent.Agent) bool {
		return a.Hooks == nil || a.Hooks.Stage == nil
	})
	named := slices.IndexFunc(guardable, func(a *agent.Agent) bool { return a.Name == v.AgentName })
	if named >= 0 {
		v.sender = guardable[named]
	}
	claimant, _, certainty := transcript.Claim(guardable, v.payload)
	if v.sender == nil || certainty == agent.Certain && !claims(v.sender, v.payload) {
		v.sender = claimant
	}
	if v.sender == nil {
		return errors.New("the payload is not from a supported agent; " + installAgain)
	}

	// Parse it even under a wrong --agent, so that the fault can be told in a reply.
	v.stage = v.sender.Hooks.Stage(v.payload)
	v.staged = true
	if v.stage != agent.StageOther {
		v.sender.Hooks.NewParser(v.Host).Parse(v.payload, &v.actions)
	}
	if named < 0 && v.AgentName != "" {
		return fmt.Errorf("--agent %s is not an agent with hooks; %s", quoteName(v.AgentName), installAgain)
	}
	return nil
}

func claims(a *agent.Agent, payload jsonl.Value) bool {
	_, certainty := a.Hooks.Claim(payload)
	return certainty != agent.NotMine
}
