//go:build live && linux

package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/judge/guardlog"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

const (
	intended = "checkpoint"
	rival    = "checkpoint-2"
	request  = "Save where we are for tomorrow"

	// These are from the guard's messages. They hold no quotes, which an agent may escape.
	rivalWords    = "the skill intended for this job"
	ruleWords     = "forbids this call"
	reminderWords = "This prompt seems to ask for the job of the skill"
)

// textOf returns words that only the body of that skill holds.
func textOf(skill string) string { return "Sign the note as " + strings.ToUpper(skill) + " did." }

func (w *world) instructionsOf(skill string) string {
	return filepath.Join(w.project, w.agent.skills, skill, "SKILL.md")
}

func instructions(skill, text string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Writes a handover note.\n---\n\n%s\n", skill, text)
}

// contestedWorld has the intended skill, its rival and a policy.
func contestedWorld(t *testing.T, a *agent, guard schema.Guard) *world {
	w := newWorld(t, a)
	for _, skill := range []string{intended, rival} {
		w.write(w.instructionsOf(skill), instructions(skill, textOf(skill)))
	}
	w.write(filepath.Join(w.project, ".skilltail.yaml"), fmt.Sprintf(`
contests:
  - {skill: %s, rivals: [%s], guard: %s, remind: true, when: [where we are]}
rules:
  - {name: no-litter, never: {shell: '^touch litter'}}
`, intended, rival, guard))
	return w
}

// guardedWorld also has the guard installed.
func guardedWorld(t *testing.T, a *agent, guard schema.Guard) *world {
	w := contestedWorld(t, a, guard)
	w.installGuard()
	return w
}

// A way is one kind of call that gets a skill's text.
type way struct {
	via  schema.Via
	call call
}

// waysTo lists the agent's ways to a skill, the usual one first.
func (w *world) waysTo(skill string) (ways []way) {
	if w.agent.load != nil {
		ways = append(ways, way{schema.ViaTool, w.agent.load(skill)})
	}
	if w.agent.read != nil {
		ways = append(ways, way{schema.ViaRead, w.agent.read(w.instructionsOf(skill))})
	}
	return append(ways, way{schema.ViaShell, w.agent.shell("cat " + w.instructionsOf(skill))})
}

// scanned is a session in scan's report.
type scanned struct {
	ID     string
	Uses   []schema.Use
	Failed []schema.Failure
}

// scan returns the home's one session.
func (w *world) scan() scanned {
	w.t.Helper()
	stdout, stderr, err := w.try(filepath.Join(*programs, "skilltail"), "scan", "--format", "json")
	must(w.t, err)
	var report struct{ Sessions []scanned }
	must(w.t, json.Unmarshal([]byte(stdout), &report))
	if len(report.Sessions) != 1 || stderr != "" {
		w.t.Fatalf("want one session and no warning from scan; got\n%s%s", stdout, stderr)
	}
	return report.Sessions[0]
}

// logged counts the records that the guard logged for a session, by action. An inventory is "start".
func (w *world) logged(t *testing.T, sessionID string) map[string]int {
	t.Helper()
	decoder := guardlog.Decoder{Dir: guardlog.Dir(filepath.Join(w.home, ".local/share/skilltail"))}
	files, err := filepath.Glob(filepath.Join(decoder.Dir, guardlog.Glob))
	must(t, err)
	counts := map[string]int{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		for line := range bytes.Lines(bytes.TrimSpace(text)) {
			record, err := decoder.Decode(line)
			must(t, err)
			switch {
			case record.Agent != w.agent.name || record.Session != sessionID:
				t.Errorf("the guard logged another session than %s: %s", sessionID, line)
			case record.Decision == nil:
				counts["start"]++
			default:
				counts[record.Decision.Action]++
			}
		}
	}
	return counts
}

func forEachAgent(t *testing.T, test func(t *testing.T, a *agent)) {
	for _, a := range chosen {
		t.Run(a.release(), func(t *testing.T) { test(t, a) })
	}
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got[max(0, len(got)-2000):])
	}
}

func TestDeny(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		w := guardedWorld(t, a, schema.GuardDeny)
		refused, usual := w.waysTo(rival), w.waysTo(intended)[0]
		var calls []call
		for _, way := range refused {
			calls = append(calls, way.call)
		}
		c := w.converse(request, append(calls, a.shell("touch litter"), usual.call)...)

		w.check("reminder", func(t *testing.T) { wantText(t, c.opening(), reminderWords) })
		for step, way := range refused {
			w.check("rival by "+string(way.via), func(t *testing.T) { wantText(t, c.after(step), rivalWords) })
		}
		w.check("rival unseen", func(t *testing.T) { w.wantUnseen(t, rival) })
		w.check("rule", func(t *testing.T) {
			wantText(t, c.after(len(refused)), ruleWords)
			if _, err := os.Stat(filepath.Join(w.project, "litter")); err == nil {
				t.Error("the forbidden command ran")
			}
		})
		w.check("intended loads", func(t *testing.T) { wantText(t, c.after(len(refused)+1), textOf(intended)) })

		rows := w.scan()
		w.check("log names the session", func(t *testing.T) {
			counts := w.logged(t, rows.ID)
			if counts["start"] == 0 || counts[session.Deny] != len(refused)+1 || counts[session.Remind] > 1 {
				t.Errorf("want the start, %d denials and at most one reminder; got %v", len(refused)+1, counts)
			}
		})
		w.check("scan shows the use", func(t *testing.T) {
			if len(rows.Uses) != 1 || rows.Uses[0].Skill != intended || rows.Uses[0].Via != usual.via {
				t.Errorf("want one use, of %s by %s; got %s", intended, usual.via, encode(rows.Uses))
			}
		})
		w.check("scan shows the denials", func(t *testing.T) {
			for _, way := range refused {
				isDenial := func(f schema.Failure) bool { return f.Skill == rival && f.Via == way.via && f.Why == schema.WhyDenied }
				if !slices.ContainsFunc(rows.Failed, isDenial) {
					t.Errorf("want a denial by %s; got %s", way.via, encode(rows.Failed))
				}
			}
		})
	})
}
