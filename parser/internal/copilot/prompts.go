package copilot

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/harness"
)

// wording is what Copilot CLI writes as the user, where no source says so. Hook payloads never have one.
var wording = harness.Wording{
	Tags:     []string{"system_notification", "system_reminder"},
	Openings: []string{"<skill-context"},
}

// prompt leaves out messages with a source, which are skills' bodies and
// agents' words, and those with which autopilot keeps itself going.
func prompt(_, data jsonl.Value, sink agent.Sink) {
	switch content, source := data.Get("content"), data.Get("source"); {
	case !content.IsString():
		sink.Unreadable("a user.message has no content")
	case data.Get("isAutopilotContinuation").Bool():
	case source.Str() == "" || source.Is("user"):
		wording.Give(content.Str(), sink)
	}
}

// opensContext reports whether a hook gave the model text at a session's start.
func opensContext(data jsonl.Value) bool {
	atStart := strings.EqualFold(data.Get("hookType").Str(), "sessionStart")
	return atStart && data.Get("success").Bool() && data.Get("output", "additionalContext").IsString()
}

func injected(record, data jsonl.Value, sink agent.Sink) {
	sink.Injected(record.Get("id").Str(), data.Get("output", "additionalContext").Str())
}
