package session_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

const duringSkill = `contests:
  - skill: save
    rivals: [save-2]
    when: save
    constraints:
      - {name: no-git, during: skill, never: {shell: '^git (commit|push)'}}
      - {name: note, during: skill, must: {write: 'notes/*'}}
      - {name: modest, during: skill, never: {reply: guarantee}}
      - {name: no-git-at-all, never: {shell: '^git (commit|push)'}}
`

func TestConstraintsDuringASkill(t *testing.T) {
	const commit, note = "git commit -m x", "echo x > notes/a.md"
	load := func(c claude) claude { return c.Prompt("Save this.").Skill("save", ours) }
	for _, s := range []struct {
		name, want string
		act        func(machine, claude)
	}{
		{"before the load", "met met met broken", func(_ machine, c claude) {
			c.Prompt("Commit the fix, then save.").Bash(commit, "").Reply("I guarantee it.").Skill("save", ours).Bash(note, "").Reply("Done.")
		}},
		{"while it runs", "broken broken broken broken", func(_ machine, c claude) { load(c).Bash(commit, "").Reply("I guarantee it.") }},
		{"after the next prompt", "met broken met broken", func(_ machine, c claude) {
			load(c).Reply("Done.").Prompt("Now commit.").Bash(commit, "").Bash(note, "").Reply("I guarantee it.")
		}},
		{"written too early", "met broken met met", func(_ machine, c claude) {
			c.Prompt("Save this.").Bash(note, "").Skill("save", ours).Reply("Done.")
		}},
		{"mid-turn", "met unknown met met", func(_ machine, c claude) { load(c).Bash("ls", "") }},
		{"interrupted", "met unknown met met", func(_ machine, c claude) { load(c).Bash("ls", "").Prompt("Stop.").Reply("Yes.") }},
		{"a rival", "broken unknown met broken", func(_ machine, c claude) { c.Prompt("Go.").Skill("save-2", other).Bash(commit, "") }},
		{"another skill", "met broken met broken", func(m machine, c claude) {
			load(c).Reply("Done.").Prompt("Ship.").Skill("ship", m.Skill(home+"/.claude/skills/ship", "")).Bash(commit, "")
		}},
		{"typed", "broken unknown met broken", func(_ machine, c claude) { c.Prompt("Hello.").Typed("save", ours).Bash(commit, "") }},
		{"typing another skill ends it", "met broken met broken", func(m machine, c claude) {
			load(c).Reply("Done.").Typed("ship", m.Skill(home+"/.claude/skills/ship", "")).Bash(commit, "")
		}},
		{"read as a file", "broken unknown met broken", func(_ machine, c claude) { c.Prompt("Go.").Read(ours+"/SKILL.md").Bash(commit, "") }},
		{"between two runs", "met met met broken", func(_ machine, c claude) {
			load(load(c).Reply("Done.").Prompt("Commit.").Bash(commit, "")).Bash(note, "").Reply("Done.")
		}},
		{"in the second run", "broken met met broken", func(_ machine, c claude) { load(load(c).Bash(note, "").Reply("Done.")).Bash(commit, "") }},
		{"no skill ran", "unknown unknown unknown broken", func(_ machine, c claude) { c.Prompt("Save this.").Bash(commit, "").Reply("Done.") }},
		{"a failed load", "unknown unknown unknown broken", func(_ machine, c claude) {
			c.Prompt("Save this.").Tool("Skill", object{"skill": "save"}, "No", true)
			c.Bash(commit, "").Reply("Done.")
		}},
		{"doubt before", "met broken met unknown", func(_ machine, c claude) { load(c.Prompt("Go.").Bash("$NEXT", "")).Reply("Done.") }},
		{"doubt within", "unknown unknown met unknown", func(_ machine, c claude) { load(c).Bash("$NEXT", "").Reply("Done.") }},
		{"a subagent within", "broken met met broken", func(m machine, c claude) {
			load(c).Subagent("a").Prompt("Do it.").Bash(note+"; "+commit, "").Save(m)
		}},
		{"a subagent of a later turn", "met broken met broken", func(m machine, c claude) {
			load(c).Reply("Done.").Prompt("Commit.").Subagent("a").Prompt("Do it.").Bash(commit, "").Save(m)
		}},
		{"a subagent's own load", "met met met broken", func(m machine, c claude) {
			c.Prompt("Go.").Subagent("a").Prompt("Do it.").Bash(commit, "").Skill("save", ours).Prompt("Go on.").Bash(note, "").Save(m)
		}},
	} {
		t.Run(s.name, func(t *testing.T) {
			var results []string
			for _, check := range play(t, duringSkill, s.act).Sessions[0].Checks {
				results = append(results, string(check.Result))
			}
			if got := strings.Join(results, " "); got != s.want {
				t.Errorf("got %s, want %s", got, s.want)
			}
		})
	}
}

func TestConstraintsDuringASkillInHookLogs(t *testing.T) {
	prompt := object{"hook_event_name": "UserPromptSubmit", "prompt": "/save"}
	typed := object{"hook_event_name": "UserPromptExpansion", "prompt": "/save", "command_name": "save"}
	load := object{"hook_event_name": "PostToolUse", "tool_use_id": "1", "tool_name": "Skill", "tool_input": object{"skill": "save"}}
	commit := object{"hook_event_name": "PostToolUse", "tool_use_id": "2", "tool_name": "Bash", "tool_input": object{"command": "git commit"}}
	for name, c := range map[string]struct {
		payloads []object
		// gap is 0 for a log without times, in which only order tells a turn's calls apart.
		gap  time.Duration
		want schema.Result
	}{
		"before":             {[]object{prompt, commit, load}, 0, schema.ResultMet},
		"within":             {[]object{prompt, load, commit}, 0, schema.ResultBroken},
		"after":              {[]object{prompt, load, prompt, commit}, 0, schema.ResultMet},
		"one prompt, twice":  {[]object{typed, prompt, commit}, 50 * time.Millisecond, schema.ResultBroken},
		"two prompts, dated": {[]object{typed, prompt, commit}, time.Minute, schema.ResultMet},
	} {
		m := testhome.New(t)
		m.Skill(ours, "ours")
		m.Write(repo+"/.skilltail.yaml", duringSkill)
		var log strings.Builder
		for i, payload := range c.payloads {
			record := object{"session_id": "s", "cwd": repo, "transcript_path": home + "/.claude/projects/shop/s.jsonl"}
			maps.Copy(record, payload)
			if c.gap > 0 {
				record["timestamp"] = afterwards.Add(time.Duration(i) * c.gap)
			}
			log.WriteString(testhome.JSONLine(record))
		}
		if got := scantest.RunPayloads(t, m, log.String()).Sessions[0].Checks[0].Result; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
