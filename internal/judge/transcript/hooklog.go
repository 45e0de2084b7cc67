package transcript

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// maxHookSessions is how many sessions of one log may be going on at once.
const maxHookSessions = 128

// hookLog is the parser of a hook log. It hands each payload to the parser of
// its session, in the dialect of its agent.
type hookLog struct {
	reading *reading
	// sessions holds the most recently active last.
	sessions []*hookSession
}

type hookSession struct {
	Agent     string          `json:"agent"`
	ID        string          `json:"id"`
	Certainty agent.Certainty `json:"certainty"`
	State     json.RawMessage `json:"state"`
	parser    agent.Parser
}

// Claim returns the agent that most surely sent a payload, or nil.
func Claim(agents []*agent.Agent, payload jsonl.Value) (sender *agent.Agent, session string, certainty agent.Certainty) {
	for _, a := range agents {
		if a.Hooks != nil {
			if id, sure := a.Hooks.Claim(payload); id != "" && sure > certainty {
				sender, session, certainty = a, id, sure
			}
		}
	}
	return sender, session, certainty
}

func (h *hookLog) Parse(payload jsonl.Value, sink agent.Sink) {
	rd := h.reading
	sender, id, certainty := Claim(rd.Agents, payload)
	if sender == nil {
		rd.recorder.Close()
		rd.recorder.Agent = nil
		sink.Unreadable("the line is not a hook payload of a supported agent")
		return
	}
	current := &hookSession{Agent: sender.Name, ID: id, Certainty: certainty}
	if i := slices.IndexFunc(h.sessions, func(s *hookSession) bool { return s.ID == id }); i >= 0 {
		// A payload that could be anyone's belongs to whoever had its session.
		if known := h.sessions[i]; known.Agent == sender.Name || known.Certainty >= certainty {
			current = known
			known.Certainty = max(known.Certainty, certainty)
		}
		h.sessions = slices.Delete(h.sessions, i, i+1)
	}
	h.sessions = append(h.sessions[max(0, len(h.sessions)+1-maxHookSessions):], current)

	sender = cmp.Or(agent.Named(rd.Agents, current.Agent), sender)
	if current.parser == nil {
		current.parser = sender.Hooks.NewParser(rd.Host)
		_ = json.Unmarshal(current.State, current.parser) // a new session has no state
	}
	rd.recorder.Agent = sender
	current.parser.Parse(payload, sink)
}

func (h *hookLog) MarshalJSON() (data []byte, err error) {
	for _, s := range h.sessions {
		if s.parser != nil {
			if s.State, err = json.Marshal(s.parser); err != nil {
				return nil, err
			}
		}
	}
	return json.Marshal(h.sessions)
}

func (h *hookLog) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &h.sessions) }
