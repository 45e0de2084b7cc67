// Package guard answers an agent's hook: it warns of shadows when a session
// starts, and stops calls that would use a rival or break a rule. Package
// session does the judging.
package guard

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/safetext"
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

// Answer handles the one payload in input. It never panics.
func (g *Guard) Answer(input io.Reader) Answer {
	v := &visit{Guard: g, failClosed: g.FailClosed}
	v.protect(func() {
		if v.open(input) {
			v.judge()
		}
	})

	// A call that could not be checked is denied if the settings say so.
	closed := v.unchecked && v.failClosed
	if closed && v.stage == agent.StageBeforeTool {
		v.deny(failClosedWords)
	}

	// Reply in the sender's dialect. Where that fails, only the exit status is left.
	var answer Answer
	if v.sender != nil {
		v.protect(func() { answer.Reply = v.respond() })
	}
	answer.Refuse = closed && answer.Reply == nil && (!v.staged || v.stage == agent.StageBeforeTool)
	answer.Faults = v.faults
	return answer
}

// protect turns a panic into a fault. Its value is left out, as it may hold a
// piece of the payload.
func (v *visit) protect(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			v.cannotCheck(fmt.Errorf("an internal error (%T); please report it", cause))
		}
	}()
	work()
}

// open reads the payload, and reports whether there is anything to judge.
func (v *visit) open(input io.Reader) bool {
	if v.Fault != nil {
		v.cannotCheck(v.Fault)
	}
	err := v.read(input)
	if err != nil {
		v.cannotCheck(err)
	}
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
	v.payload, err = readPayload(input)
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

func readPayload(input io.Reader) (payload jsonl.Value, err error) {
	data, err := io.ReadAll(io.LimitReader(input, jsonl.MaxLineBytes+1))
	if err != nil {
		return payload, fmt.Errorf("the payload can't be read: %w", err)
	}
	if len(data) > jsonl.MaxLineBytes {
		return payload, fmt.Errorf("the payload is larger than %d MiB", jsonl.MaxLineBytes>>20)
	}
	payload = jsonl.Parse(data)
	if !payload.IsObject() {
		return payload, errors.New(
			`the input is not a JSON object; this command is for an agent to run, see "skilltail hook install"`)
	}
	return payload, nil
}

func claims(a *agent.Agent, payload jsonl.Value) bool {
	_, certainty := a.Hooks.Claim(payload)
	return certainty != agent.NotMine
}

func (v *visit) respond() []byte {
	forUser, forModel := v.forUser, v.forModel
	if len(v.denials) > 0 {
		forUser, forModel = slices.Clone(v.denials), v.denials
	}
	// A fault may quote a repository's policy, so it is meant for the user alone.
	if len(v.faults) > 0 {
		lead := "The guard has a fault: "
		if v.stage.CanBlock() && len(v.denials) == 0 {
			lead = "The guard has a fault, and let this through: "
		}
		forUser = append(forUser, lead+strings.Join(v.faults, "; ")+".")
	}
	if len(forUser)+len(forModel) == 0 {
		return nil
	}
	return v.sender.Hooks.Respond(v.payload, agent.Response{
		Deny:     len(v.denials) > 0,
		ForUser:  signed(forUser),
		ForModel: signed(forModel),
	})
}

func signed(sentences []string) string {
	if len(sentences) == 0 {
		return ""
	}
	return "skilltail: " + strings.Join(sentences, " ")
}

func (v *visit) fault(err error) {
	if err != nil {
		v.faults = appendNew(v.faults, safetext.Line(err.Error()))
	}
}

// cannotCheck notes a fault that leaves a rule unchecked.
func (v *visit) cannotCheck(err error) {
	v.unchecked = true
	v.fault(err)
}

func (v *visit) deny(reason string) { v.denials = appendNew(v.denials, reason) }

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
