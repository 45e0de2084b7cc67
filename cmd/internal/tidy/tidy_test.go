package tidy

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

const (
	home     = "/home/dev"
	shop     = home + "/shop"
	personal = home + "/.claude/skills/"
	teams    = shop + "/.claude/skills/"
	settings = home + "/.claude/settings.json"
)

// world is a machine with one agent, and its data folder inside.
type world struct {
	*testhome.Machine
	t     *testing.T
	agent string
	// sessions is how many passed every skill over.
	sessions int
}

func newWorld(t *testing.T, agentName string) *world {
	w := &world{Machine: testhome.New(t), t: t, agent: agentName}
	w.Write(shop+"/.git/HEAD", "ref: refs/heads/main\n")
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) examine() (*Library, error) {
	var faults fault.Log
	machine, err := transcript.NewMachine(w.Host(), []*agent.Agent{agent.Named(agents.All(), w.agent)}, "", faults.Report)
	if err != nil {
		return nil, err
	}
	report := doctor.Examine(machine, shop)
	report.AddFaults(faults.Kept())
	for i := range report.Skills {
		report.Skills[i].Sessions = w.sessions
	}
	return NewLibrary(machine, report), nil
}

func (w *world) library() *Library {
	library, err := w.examine()
	w.must(err)
	return library
}

func (w *world) journals() Journals {
	journals, err := JournalsOf(w.Local(home)+"/data/skilltail", w.Host())
	w.must(err)
	return journals
}

// walk gives the answers, a line each, and returns what was shown.
func (w *world) walk(answers ...string) string {
	var out strings.Builder
	walk := Walk{In: strings.NewReader(strings.Join(answers, "\n")), Out: &out, Examine: w.examine, Journals: w.journals()}
	w.must(walk.Run(w.t.Context(), w.library(), time.Now()))
	return out.String()
}

func (w *world) read(file string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.Local(file))
	w.must(err)
	return string(data)
}

// snapshot returns each path's mode, with a link's target or a file's time and content.
func (w *world) snapshot() map[string]string {
	found := map[string]string{}
	w.must(filepath.WalkDir(w.Local("/"), func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target, _ := os.Readlink(name)
		found[name] = fmt.Sprint(info.Mode(), target)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(name)
			found[name] += fmt.Sprint(info.ModTime().UnixNano(), string(data))
			return err
		}
		return nil
	}))
	return found
}

func (w *world) wantDisk(want map[string]string) {
	w.t.Helper()
	if got := w.snapshot(); !maps.Equal(got, want) {
		w.t.Errorf("the disk has\n%q, want\n%q", got, want)
	}
}

func (w *world) undo() string {
	w.t.Helper()
	var out strings.Builder
	w.must(w.journals().Undo(&out))
	return out.String()
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestErrorsAreClearedAndUndone(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(w *world)
		// file must then hold text.
		file, text string
	}{
		"a folder that shadows": {func(w *world) { w.Skill(personal+"deploy", "Mine.") }, personal + "deploy/SKILL.md.off", "Mine."},
		"a link that shadows": {func(w *world) {
			w.Skill(home+"/.agents/skills/deploy", "Mine.")
			w.Link(personal+"deploy", "../../.agents/skills/deploy")
		}, home + "/.claude/skills-off/deploy/SKILL.md", "Mine."},
		"no name": {func(w *world) {
			w.Write(personal+"lint/SKILL.md", "\ufeff---\r\n# mine\r\ndescription: Lints.\r\n---\r\nGo.")
		}, personal + "lint/SKILL.md", "\ufeff---\r\n# mine\r\ndescription: Lints.\r\nname: \"lint\"\r\n---\r\nGo."},
		"a colon": {func(w *world) {
			w.Write(personal+"lint/SKILL.md", "---\nname: lint\ndescription: Use for: style\n---\nGo.")
		}, personal + "lint/SKILL.md", "description: \"Use for: style\"\n"},
		"no description": {func(w *world) {
			w.Write(personal+"lint/SKILL.md", "---\nname: lint\n---\nGo.")
		}, personal + "lint/SKILL.md.off", "Go."},
		"a file in lower case": {func(w *world) {
			w.Write(personal+"lint/skill.md", "---\nname: lint\ndescription: Lints.\n---\nGo.")
		}, personal + "lint/SKILL.md", "Go."},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "claude-code")
			w.Skill(teams+"deploy", "Ours.")
			c.arrange(w)
			before := w.snapshot()

			var plan strings.Builder
			w.library().WritePlan(&plan)
			wantIn(t, plan.String(), ": 1 error", "The first would do this")
			wantIn(t, w.walk("7", "1", "n", "1", "q"), "is no number", "Nothing was changed")
			w.wantDisk(before)

			wantIn(t, w.walk("1", "y"), "Done.", ": 0 errors")
			wantIn(t, w.read(c.file), c.text)
			wantIn(t, w.undo(), "Restored")
			w.wantDisk(before)
			wantIn(t, w.undo(), "nothing to undo")
		})
	}
}

func TestEachAgentsOwnSwitchTurnsDeadWeightOff(t *testing.T) {
	for _, c := range []struct{ agent, root, answer, file, before, after string }{
		{"claude-code", ".claude", "2", ".claude/settings.json",
			"\ufeff{\r\n\t// mine\r\n\t\"skillOverrides\": {\"lint\": \"name-only\"} // why\r\n}",
			"\ufeff{\r\n\t// mine\r\n\t\"skillOverrides\": {\"lint\": \"off\",\"zip\": \"off\"} // why\r\n}"},
		{"codex", ".agents", "1", ".codex/config.toml", "# mine\r\nmodel = 'x'",
			"# mine\r\nmodel = 'x'\r\n\r\n[[skills.config]]\r\npath = \"/home/dev/.agents/skills/lint/SKILL.md\"\r\nenabled = false\r\n"},
		{"gemini-cli", ".agents", "1", ".gemini/settings.json", `{"skills": {"disabled": ["x"]}}`, `["x","lint","zip"]`},
		{"qwen-code", ".agents", "2", ".qwen/settings.json", "", "\"disabled\": [\n      \"lint\",\n      \"zip\""},
		{"copilot-cli", ".agents", "2", ".copilot/settings.json", "", "\"disabledSkills\": [\n    \"lint\""},
		{"opencode", ".agents", "1", ".config/opencode/opencode.json", "", `"zip": "deny"`},
	} {
		t.Run(c.agent, func(t *testing.T) {
			w := newWorld(t, c.agent)
			w.sessions = minSessions
			for name, description := range map[string]string{"lint": "Finds faults of style in code.", "zip": "Packs a folder.", "ping": "Asks."} {
				w.Write(home+"/"+c.root+"/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: "+description+"\n---\n")
			}
			if c.before != "" {
				w.Write(home+"/"+c.file, c.before)
			}
			before := w.snapshot()
			wantIn(t, w.walk("1-9", "1-2, 1", c.answer, "y"), "no number or range", "Turn off 2 skills", "Done.")
			wantIn(t, w.read(home+"/"+c.file), c.after)
			if left := w.library().deadWeight(); len(left) != 1 || left[0].Name != "ping" {
				t.Errorf("still offered: %v", left)
			}
			w.undo()
			w.wantDisk(before)
		})
	}
}

// newRivals has a team's skill and a personal one that do one job.
func newRivals(t *testing.T) *world {
	w := newWorld(t, "claude-code")
	const description = "\ndescription: Save a checkpoint of the work so far, with a hand-over note for the next session.\n---\n"
	w.Write(teams+"checkpoint/SKILL.md", "---\nname: checkpoint"+description+"Write a note.")
	w.Write(personal+"save-checkpoint/SKILL.md", "---\nname: save-checkpoint"+description+"Write a note, and commit.")
	return w
}

func TestEveryRemedySettlesRivals(t *testing.T) {
	for i, c := range []struct{ file, text string }{
		{shop + "/.skilltail.yaml", "\ufeff# ours\r\nnot_rivals:\r\n  - [checkpoint, save-checkpoint]"},
		{shop + "/.skilltail.yaml", "rivals: [save-checkpoint]"},
		{home + "/.skilltail.yaml", "scope: personal"},
		{shop + "/.claude/settings.local.json", `"checkpoint": "off"`},
		{settings, `"save-checkpoint": "off"`},
		{shop + "/.claude/settings.local.json", `"checkpoint": "user-invocable-only"`},
		{settings, `"save-checkpoint": "user-invocable-only"`},
	} {
		w := newRivals(t)
		w.Write(shop+"/.skilltail.yaml", "\ufeff# ours\r\n")
		w.Write(home+"/dotfiles/claude.json", "{}\n")
		w.Link(settings, "../dotfiles/claude.json")
		before := w.snapshot()
		wantIn(t, w.walk(fmt.Sprint(i+1), "y"), "1 pair of", "Done.", "0 pairs of")
		wantIn(t, w.read(c.file), c.text)
		w.undo()
		w.wantDisk(before)
	}
}

func TestARemedyThatFailsIsTakenBack(t *testing.T) {
	t.Run("outranked", func(t *testing.T) {
		w := newRivals(t)
		w.Write("/etc/claude-code/managed-settings.json", `{"skillOverrides": {"save-checkpoint": "on"}}`)
		before := w.snapshot()
		wantIn(t, w.walk("5", "y"), "Not done", "no effect", "Nothing was changed")
		w.wantDisk(before)
	})
	t.Run("another skill needs the file", func(t *testing.T) {
		w := newWorld(t, "claude-code")
		w.Skill(teams+"deploy", "Ours.")
		w.Skill(personal+"deploy", "Mine.")
		w.Link(personal+"ship/SKILL.md", "../deploy/SKILL.md")
		before := w.snapshot()
		wantIn(t, w.walk("1", "y"), "it also held back "+personal+"ship")
		w.wantDisk(before)
	})
}

func TestObstaclesAreNamed(t *testing.T) {
	w := newRivals(t)
	w.Write(settings, "{\n  \"model\": }")
	w.Write(home+"/other.json", "{}")
	w.Link(shop+"/.claude/settings.local.json", "../../other.json")
	wantIn(t, w.walk(), "~/.claude/settings.json: line 2", "it links out of the repository")
}

func TestUndoLeavesAFileThatWasChangedSince(t *testing.T) {
	w := newRivals(t)
	w.Skill(teams+"deploy", "Ours.")
	w.Skill(personal+"deploy", "Mine.")
	before := w.snapshot()
	w.walk("1", "y", "5", "y")
	tidied := w.read(settings)
	w.Write(settings, tidied+"// later\n")

	var out strings.Builder
	if err := w.journals().Undo(&out); err == nil {
		t.Error("no error")
	}
	wantIn(t, out.String(), "Left ~/.claude/settings.json as it is: it has been changed since", "Restored ~/.claude/skills/deploy/SKILL.md")
	wantIn(t, w.read(settings), "// later")

	w.Write(settings, tidied)
	w.undo()
	w.wantDisk(before)
}

func TestUndoAfterAKillBetweenJournalAndWrite(t *testing.T) {
	w := newRivals(t)
	w.Skill(teams+"deploy", "Ours.")
	w.Skill(personal+"deploy", "Mine.")
	before := w.snapshot()
	for applied := range 3 {
		problems := w.library().problems()
		j := w.journals().start(time.Now())
		j.Edits = slices.Concat(problems[0].remedies()[0].edits, problems[1].remedies()[4].edits)
		w.must(j.save())
		for _, e := range j.Edits[:applied] {
			w.must(e.apply())
		}
		w.undo()
		w.wantDisk(before)
	}
}
