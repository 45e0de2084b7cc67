package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// findings is all that an answer is made of.
type findings struct {
	payload jsonl.Value
	sender  *agent.Agent
	stage   agent.Stage
	// staged is set once the stage is known.
	staged bool
	// judged is set once no work is left that could change the answer.
	judged bool

	denials, questions, forUser, forModel, faults []string
	unchecked, failClosed                         bool
}

func (f *findings) clone() *findings {
	twin := *f
	for _, list := range []*[]string{&twin.denials, &twin.questions, &twin.forUser, &twin.forModel, &twin.faults} {
		*list = slices.Clone(*list)
	}
	return &twin
}

func (f *findings) conclude() Answer {
	// A call that could not be checked is denied if the settings say so.
	closed := f.unchecked && f.failClosed
	if closed && f.stage == agent.StageBeforeTool {
		f.deny(failClosedWords)
	}

	// Reply in the sender's dialect. Where that fails, only the exit status is left.
	var answer Answer
	if f.sender != nil {
		f.protect(func() { answer.Reply = f.respond() })
	}
	answer.Refuse = closed && answer.Reply == nil && (!f.staged || f.stage == agent.StageBeforeTool)
	answer.Faults = f.faults
	return answer
}

// protect turns a panic into a fault. Its value is left out, as it may hold a
// piece of the payload.
func (f *findings) protect(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			f.cannotCheck(fmt.Errorf("an internal error (%T); please report it", cause))
		}
	}()
	work()
}

func (f *findings) respond() []byte {
	forUser, forModel := f.forUser, f.forModel
	if len(f.denials) > 0 {
		forUser, forModel = slices.Clone(f.denials), f.denials
	}
	var question string
	if len(f.denials) == 0 {
		question = signed(f.questions)
	}
	// A fault may quote a repository's policy, so it is meant for the user alone,
	// who after a call has already heard of it.
	if len(f.faults) > 0 && f.stage != agent.StageAfterTool {
		lead := "The guard has a fault: "
		if f.stage.CanBlock() && len(f.denials)+len(f.questions) == 0 {
			lead = "The guard has a fault, and let this through: "
		}
		forUser = append(forUser, lead+strings.Join(f.faults, "; ")+".")
	}
	if len(forUser)+len(forModel)+len(question) == 0 {
		return nil
	}
	return f.sender.Hooks.Respond(f.payload, agent.Response{
		Deny:     len(f.denials) > 0,
		Question: question,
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

func (f *findings) fault(err error) {
	if err != nil {
		f.faults = appendNew(f.faults, safetext.Line(err.Error()))
	}
}

// cannotCheck notes a fault that leaves a rule unchecked.
func (f *findings) cannotCheck(err error) {
	f.unchecked = true
	f.fault(err)
}

func (f *findings) deny(reason string) { f.denials = appendNew(f.denials, reason) }

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
