package privacy_test

import (
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// Any word, hash, length or score of a prompt would tell these apart.
func TestPromptsForOneJobLeaveTheSameTrace(t *testing.T) {
	traceOf := func(prompt string) string {
		m := testhome.New(t)
		dir := testhome.Repo + "/.claude/skills/code-review"
		m.Write(dir+"/SKILL.md", "---\nname: code-review\ndescription: Review code changes in a pull request.\n---\n")
		m.Touch(dir, testhome.Installed)
		testhome.NewClaude("s").Prompt(prompt).Reply("Done.").Save(m)

		states, world := scantest.Tail(t, m)
		state := states["claude-code/s"]
		state.Redact()
		state.InventoriedAt = time.Time{}
		report, _ := state.Judge(world)
		if len(report.Requests) != 1 {
			t.Fatalf("%q gave %d requests, want 1", prompt, len(report.Requests))
		}
		reducer := privacy.Reducer{Key: []byte("key")}
		return testhome.JSONLine(state) + testhome.JSONLine(reducer.Reduce(report))
	}
	short := traceOf("Do a code review")
	long := traceOf("Please review the code changes in my pull request before Friday")
	if short != long {
		t.Errorf("one prompt left\n%s\nand the other\n%s", short, long)
	}
}
