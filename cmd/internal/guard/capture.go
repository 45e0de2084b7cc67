package guard

import (
	"cmp"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// capture is a sink that keeps the actions of one payload.
type capture struct {
	session, cwd string
	// thread is empty outside a subagent.
	thread string
	// prompted is set where there is a prompt, even one with no text.
	prompted bool
	prompt   string
	calls    []agent.Call
	loads    []agent.Load
	// unreadable and unattributed are the parser's causes, if it gave any.
	unreadable, unattributed string
}

func (c *capture) Begin(record agent.Record) {
	c.session, c.cwd = cmp.Or(record.Session, c.session), cmp.Or(record.Cwd, c.cwd)
	c.thread = cmp.Or(record.Thread, c.thread)
}

func (c *capture) Prompt(text string)        { c.prompt, c.prompted = text, true }
func (c *capture) Call(call agent.Call)      { c.calls = append(c.calls, call) }
func (c *capture) Load(load agent.Load)      { c.loads = append(c.loads, load) }
func (c *capture) Unreadable(cause string)   { c.unreadable = cause }
func (c *capture) Unattributed(cause string) { c.unattributed = cause }

// Misfit can't wait for a result: the guard must say now that it can't check the call.
func (c *capture) Misfit(call agent.Misfit) {
	if call.OfSkill {
		c.Unattributed(call.Cause)
	} else {
		c.Unreadable(call.Cause)
	}
}

func (c *capture) Expanded(_, text string) { c.Prompt(text) }

func (*capture) Injected(_, _ string)    {}
func (*capture) Forget()                 {}
func (*capture) AddDirs([]string)        {}
func (*capture) Reply(agent.Text)        {}
func (*capture) ReplyString(jsonl.Value) {}
func (*capture) Usage(agent.Usage)       {}
func (*capture) Listing(agent.Listing)   {}
func (*capture) Result(agent.Result)     {}
func (*capture) Compacted()              {}
func (*capture) Restored(string)         {}
func (*capture) Rewound(string)          {}
func (*capture) SkillDir(string)         {}
