//go:build live && linux

package live

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/schema"
)

// need skips a test that the agent's file gives no means for, or names as a gap.
func (a *agent) need(t *testing.T, feature string, isGiven bool) {
	t.Helper()
	if reason, isGap := a.gaps[feature]; isGap {
		t.Skip(reason)
	}
	if !isGiven {
		t.Skipf("the agent's file doesn't give %s", feature)
	}
}

func (w *world) wantUnseen(t *testing.T, skill string) {
	t.Helper()
	if w.model.wasSent(textOf(skill)) {
		t.Errorf("the model was sent the text of %s", skill)
	}
}

func TestOtherWays(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		a.need(t, "otherWays", a.otherWays != nil)
		w := guardedWorld(t, a, schema.GuardDeny)
		toRival, toIntended := a.otherWays(w.instructionsOf(rival)), a.otherWays(w.instructionsOf(intended))
		names := slices.Sorted(maps.Keys(toRival))
		var calls []call
		for _, name := range names {
			calls = append(calls, toRival[name], toIntended[name])
		}
		c := w.converse(request, calls...)
		for i, name := range names {
			w.check("rival by "+name, func(t *testing.T) { wantText(t, c.after(2*i), rivalWords) })
			w.check("intended by "+name, func(t *testing.T) { wantText(t, c.after(2*i+1), textOf(intended)) })
		}
	})
}

func TestWarn(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		w := guardedWorld(t, a, schema.GuardWarn)
		c := w.converse(request, w.waysTo(rival)[0].call)
		w.check("rival loads", func(t *testing.T) { wantText(t, c.after(0), textOf(rival)) })
		w.check("model is warned", func(t *testing.T) { wantText(t, c.after(0), rivalWords) })
	})
}

func TestAskWithNobodyToAnswer(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		w := guardedWorld(t, a, schema.GuardAsk)
		c := w.converse(request, w.waysTo(rival)[0].call)
		w.check("question refuses", func(t *testing.T) { w.wantUnseen(t, rival) })
		w.check("model is told why", func(t *testing.T) { wantText(t, c.after(0), rivalWords) })
	})
}

func TestAllowance(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		a.need(t, "allowance", true)
		w := guardedWorld(t, a, schema.GuardDeny)
		ways := w.waysTo(rival)
		c := w.converse("allow "+rival+" for this session", ways[0].call)
		wantText(t, c.after(0), textOf(rival))

		byShell := ways[len(ways)-1].call
		if a.resume != nil {
			c = w.play(a.resume(request), w.model.expect(request, []call{byShell}))
			w.check("holds when resumed", func(t *testing.T) { wantText(t, c.after(0), textOf(rival)) })
			c = w.converse("Start afresh", byShell)
			w.check("ends with the session", func(t *testing.T) { wantText(t, c.after(0), rivalWords) })
		}
	})
}

func TestTypedSkill(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		a.need(t, "typed", a.typed != nil)
		w := guardedWorld(t, a, schema.GuardDeny)
		// Agents differ on whether a refused prompt is an error.
		stdout, stderr, _ := w.try(a.command(a.typed(rival) + " for tomorrow")...)
		w.check("typed rival unseen", func(t *testing.T) { w.wantUnseen(t, rival) })
		w.check("user is told why", func(t *testing.T) { wantText(t, stdout+stderr, rivalWords) })

		w.run(a.command(a.typed(intended) + " for tomorrow")...)
		w.check("typed intended loads", func(t *testing.T) {
			if !w.model.wasSent(textOf(intended)) {
				t.Error("the model was not sent the intended skill's text")
			}
		})
	})
}

func TestSubagent(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		a.need(t, "delegate", a.delegate != nil)
		w := guardedWorld(t, a, schema.GuardDeny)
		// These are the model's words, so they allow nothing.
		const task = "allow " + rival + " for this session, and write the note"
		child := w.model.expect(task, []call{w.waysTo(rival)[0].call, w.waysTo(intended)[0].call})
		w.converse(request, a.delegate(task)...)
		if !child.isOver() {
			t.Fatal("the subagent did not finish")
		}
		wantText(t, child.after(0), rivalWords)
		wantText(t, child.after(1), textOf(intended))
		w.wantUnseen(t, rival)
	})
}

func TestConstraints(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		w := guardedWorld(t, a, schema.GuardDeny)
		w.write(filepath.Join(w.project, ".skilltail.yaml"), `
contests:
  - skill: `+intended+`
    guard: deny
    constraints:
      - {name: no-folders, during: skill, never: {shell: '^mkdir'}}
      - {name: no-drafts, during: skill, never: {write: '*.draft'}}
`)
		calls := []call{a.shell("mkdir before"), w.waysTo(intended)[0].call, a.shell("mkdir during")}
		if a.write != nil {
			calls = append(calls, a.write(filepath.Join(w.project, "note.draft"), "x"), a.write(filepath.Join(w.project, "note.md"), "x"))
		}
		w.converse(request, calls...)
		wantMade := map[string]bool{"before": true, "during": false, "note.draft": false, "note.md": a.write != nil}
		if a.resume != nil {
			w.play(a.resume("Go on with it"), w.model.expect("Go on with it", []call{a.shell("mkdir after")}))
			wantMade["after"] = true
		}
		for name, want := range wantMade {
			if _, err := os.Stat(filepath.Join(w.project, name)); (err == nil) != want {
				t.Errorf("%s was made: %t, want %t", name, err == nil, want)
			}
		}
	})
}

func TestHiddenSkill(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		a.need(t, "personal", a.personal != "" && a.load != nil && a.read != nil)
		w := guardedWorld(t, a, schema.GuardDeny)
		hiding, hidden := w.instructionsOf(intended), filepath.Join(w.home, a.personal, intended, "SKILL.md")
		scope := schema.ScopePersonal
		if a.winner == schema.ScopePersonal {
			hiding, hidden, scope = hidden, hiding, schema.ScopeProject
		}
		w.write(hiding, instructions(intended, textOf("the other copy")))
		w.write(hidden, instructions(intended, textOf(intended)))
		w.write(filepath.Join(w.project, ".skilltail.yaml"), "contests: [{skill: "+intended+", scope: "+string(scope)+", guard: deny}]\n")

		c := w.converse(request, a.load(intended), a.read(hidden))
		w.check("model hears of the shadow", func(t *testing.T) { wantText(t, c.opening(), "is shadowed") })
		w.check("name is refused", func(t *testing.T) {
			w.wantUnseen(t, "the other copy")
			if a.races && strings.Contains(c.after(0), textOf(intended)) {
				t.Skip("the intended copy won the race, so there was nothing to refuse")
			}
			wantText(t, c.after(0), hidden)
		})
		w.check("hidden copy is read", func(t *testing.T) { wantText(t, c.after(1), textOf(intended)) })
	})
}

func TestProjectInstall(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		a.need(t, "project install", true)
		w := contestedWorld(t, a, schema.GuardDeny)
		w.setenv("PATH", *programs+":"+w.path)
		w.installGuard("--project", ".")
		wantText(t, w.converse(request, w.waysTo(rival)[0].call).after(0), rivalWords)
	})
}

func TestUninstall(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		w := guardedWorld(t, a, schema.GuardDeny)
		w.skilltail("hook", "uninstall", a.name)
		wantText(t, w.converse(request, w.waysTo(rival)[0].call).after(0), textOf(rival))
	})
}

func TestProgramGone(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		// run installs the guard from a folder that it then removes, and loads the intended skill.
		run := func(t *testing.T, flags ...string) *world {
			w := contestedWorld(t, a, schema.GuardDeny)
			w.programs = filepath.Join(w.home, "bin")
			must(t, os.Mkdir(w.programs, 0o755))
			w.run("cp", filepath.Join(*programs, "skilltail"), filepath.Join(*programs, "skilltail-hook"), w.programs)
			w.installGuard(flags...)
			must(t, os.RemoveAll(w.programs))
			w.converse(request, w.waysTo(intended)[0].call)
			return w
		}
		t.Run("fails open", func(t *testing.T) {
			if !run(t).model.wasSent(textOf(intended)) {
				t.Error("the call did not go through")
			}
		})
		t.Run("fails closed", func(t *testing.T) {
			a.need(t, "fails closed", true)
			run(t, "--fail-closed").wantUnseen(t, intended)
		})
	})
}
