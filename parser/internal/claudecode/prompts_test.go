package claudecode_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	asking            = scantest.Asking
	intended, neither = scantest.Intended, scantest.Neither
)

// withAsked starts a session in a repository that has the skill that asking asks for.
func withAsked(t *testing.T) (m machine, c claude, dir string) {
	m = testhome.New(t)
	return m, testhome.NewClaude("s"), scantest.InstallAsked(m, repo+"/.claude/skills")
}

func TestTypedTextAsks(t *testing.T) {
	for name, text := range map[string]string{
		"plain":                  asking,
		"after editor context":   "<ide_selection>The user selected lines 1 to 2.</ide_selection>\n" + asking,
		"before a reminder":      asking + "\n<system-reminder>Be brief.</system-reminder>",
		"after an interruption":  "[Request interrupted by user]\n" + asking,
		"with a picture":         "[Image #1] " + asking,
		"after a wrapper's text": "<system_instruction>Work in this folder.</system_instruction>\n\n" + asking,
	} {
		t.Run(name, func(t *testing.T) {
			m, c, _ := withAsked(t)
			c.Prompt(text).Reply("Done.").Save(m)
			scantest.CheckRequests(t, m, neither)
		})
	}
}

func TestHarnessTextNeitherAsksNorEndsATurn(t *testing.T) {
	const plan = "Implement the following plan:\n\n" + asking
	for name, record := range map[string]object{
		"plan":           {"message": blocks(plan), "planContent": asking},
		"unmarked plan":  {"message": blocks(plan + "\n\nIf you need specific details from before exiting plan mode, read on.")},
		"interruption":   {"message": blocks("[Request interrupted by user for tool use]")},
		"editor context": {"message": blocks("<ide_selection>" + asking + "</ide_selection>")},
		"teammate":       {"message": blocks(`<teammate-message teammate_id="a">` + asking + "</teammate-message>")},
		"other session":  {"message": blocks("Another Claude session sent a message:\n" + asking)},
		"notification":   {"message": blocks("<task-notification>" + asking + "</task-notification>\nFull transcript available at: /tmp/a")},
		"marked origin":  {"message": blocks(asking), "origin": object{"kind": "task-notification"}},
		"new envelope":   {"message": blocks("<ci-monitor-event>" + asking + "</ci-monitor-event>")},
		"summary":        {"message": blocks("This session is being continued from a previous conversation.\n" + asking)},
		"expansion":      {"message": blocks(asking), "isMeta": true},
		"command output": {"message": blocks("<local-command-stdout>" + asking + "</local-command-stdout>")},
		"shell errors":   {"message": blocks("<bash-stderr>" + asking + "</bash-stderr>")},
		"hook feedback":  {"message": blocks("Stop hook feedback:\n" + asking)},
		"hook's refusal": {"message": blocks("Operation stopped by hook: " + asking)},
		"brief":          {"message": blocks(asking), "isSidechain": true, "agentId": "a"},
	} {
		t.Run(name, func(t *testing.T) {
			m, c, _ := withAsked(t)
			c.Record("user", record).Reply("Done.").Save(m)
			scantest.CheckRequests(t, m)

			m, c, dir := withAsked(t)
			c.Prompt(asking).Reply("Soon.").Record("user", record).Skill("release-notes", dir).Save(m)
			scantest.CheckRequests(t, m, intended)
		})
	}
}

func TestCompactionDropsWhatIsNotRestored(t *testing.T) {
	for restored, want := range map[string]string{"release-notes": intended, "other": neither} {
		m, c, dir := withAsked(t)
		c.Prompt("go").Skill("release-notes", dir).Record("system", object{"subtype": "compact_boundary"})
		c.Now = c.Now.Add(-1500 * time.Millisecond) // as recorded: the attachment is older than the boundary
		attach(c, object{"type": "invoked_skills", "skills": []any{object{"name": restored}}})
		c.Now = c.Now.Add(time.Minute)
		c.Prompt(asking).Reply("Done.").Save(m)
		scantest.CheckRequests(t, m, want)
	}
}

func TestOnlyTypedTextAsksInHooks(t *testing.T) {
	for text, want := range map[string][]string{
		asking: {neither},
		`<teammate-message teammate_id="a">` + asking + "</teammate-message>": nil,
	} {
		m, _, _ := withAsked(t)
		payload, err := json.Marshal(object{"session_id": "s", "cwd": repo, "hook_event_name": "UserPromptSubmit", "prompt": text})
		if err != nil {
			t.Fatal(err)
		}
		scantest.RunPayloads(t, m, string(payload)+"\n").WantRequests(t, want...)
	}
}
