package claudecode_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	typedOurs = "use save user instructions project ./.claude/skills/save"
	readOurs  = "use save read instructions project ./.claude/skills/save"
)

// forkOf starts a session some hours later with a copy of the history of session "s".
func forkOf(m machine, history, id string, hours time.Duration) claude {
	fork := testhome.NewClaude(id)
	fork.Now = fork.Now.Add(hours * time.Hour)
	m.Append(fork.Path(), strings.ReplaceAll(history, `"sessionId":"s"`, `"sessionId":"`+id+`"`))
	return fork
}

// relay writes a subagent's records into its parent's file, as progress.
func relay(parent claude, agentID, records string) {
	for line := range strings.Lines(records) {
		parent.Record("progress", object{"data": object{"type": "agent_progress", "agentId": agentID, "message": json.RawMessage(line)}})
	}
}

func TestUnmarkedCopiesCountOnce(t *testing.T) {
	run(t, []scenario{
		{"sent to the background", func(m machine, c claude) {
			history := c.Typed("save", ours).Take()
			m.Append(c.Path(), history)
			forkOf(m, history, "a", 1).Skill("save", ours).Save(m)
		}, []string{"session s", typedOurs, "session a", usedOurs}},
		{"both go on", func(m machine, c claude) {
			history := c.Typed("save", ours).Take()
			m.Append(c.Path(), history)
			c.Reply("Done.")
			forkOf(m, history, "a", 1).Reply("Done.").Save(m)
		}, []string{"session s", typedOurs, "session a"}},
		{"a desktop fork that goes on before its original", func(m machine, c claude) {
			history := c.Skill("save", ours).Take()
			m.Append(c.Path(), history)
			queued := testhome.JSONLine(object{"type": "queue-operation", "timestamp": c.Now.Add(time.Minute)})
			forkOf(m, queued+history, "a", 1).Reply("Done.").Save(m)
			c.Now = c.Now.Add(2 * time.Hour)
			c.Reply("Done.")
		}, []string{"session s", usedOurs, "session a"}},
		{"a copy from a compaction on", func(m machine, c claude) {
			c.Typed("save", ours).Save(m)
			history := c.Record("system", object{"subtype": "compact_boundary"}).Skill("save", ours).Take()
			m.Append(c.Path(), history)
			forkOf(m, history, "a", 1)
		}, []string{typedOurs, usedOurs}},
		{"two forks of an original that is gone", func(m machine, c claude) {
			history := c.Skill("save", ours).Take()
			forkOf(m, history, "b", 1).Reply("Done.").Save(m)
			forkOf(m, history, "a", 2).Reply("Done.").Save(m)
		}, []string{"session b", usedOurs, "session a"}},
		{"branch, whose original is gone", func(m machine, c claude) {
			history := strings.ReplaceAll(c.Skill("save", ours).Take(), `"uuid"`, `"forkedFrom":{"sessionId":"s"},"uuid"`)
			forkOf(m, history, "a", 1).Typed("save", ours).Save(m)
		}, []string{typedOurs}},
		{"a side file", func(m machine, c claude) {
			history := c.Skill("save", ours).Take()
			m.Append(c.Path(), history)
			side := c.Subagent("acompact-1")
			m.Append(side.Path(), strings.ReplaceAll(history, `"isSidechain":false`, `"isSidechain":true,"agentId":"acompact-1"`))
			side.Read(ours + "/SKILL.md").Save(m)
		}, []string{usedOurs, readOurs + " subagent"}},
		{"the same ids at other times are no copies", func(m machine, c claude) {
			c.Skill("save", ours)
			other := testhome.NewClaude("s")
			other.Now = other.Now.Add(time.Hour)
			forkOf(m, other.Skill("save", ours).Take(), "a", 1)
		}, []string{"session s", usedOurs, "session a", usedOurs}},
	})
}

func TestRelayedSubagentCountsOnce(t *testing.T) {
	for name, sources := range map[string][]string{
		"relayed":             nil,
		"with its own file":   {"own"},
		"and in a fork":       {"fork"},
		"in all three places": {"own", "fork"},
	} {
		t.Run(name, func(t *testing.T) {
			m, c := testhome.New(t), testhome.NewClaude("s")
			m.Skill(ours, "ours")
			subagent := c.Prompt("Look around").Subagent("a1")
			records := subagent.Read(ours + "/SKILL.md").Take()
			relay(c, "a1", records)
			history := c.Take()
			m.Append(c.Path(), history)
			if slices.Contains(sources, "own") {
				m.Append(subagent.Path(), records)
			}
			if slices.Contains(sources, "fork") {
				forkOf(m, history, "t", 1)
			}
			result := scantest.Check(t, m, readOurs+" subagent")
			if got := result.Sessions[0].Sessions[0].OutputTokens; got != 5 {
				t.Errorf("%d output tokens, want those of one answer", got)
			}
		})
	}
}
