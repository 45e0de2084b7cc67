package opencode_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestRequests(t *testing.T) {
	const asking, skills = scantest.Asking, testhome.Repo + "/.opencode/skills"
	check := func(name string, act func(w *writer), want ...string) {
		t.Run(name, func(t *testing.T) {
			w := newWriter(t)
			scantest.InstallAsked(w.Machine, skills)
			act(w)
			scantest.CheckRequests(t, w.Machine, want...)
		})
	}
	load := skill(skills + "/release-notes")
	check("typed", func(w *writer) { w.user(text(asking)) }, scantest.Neither)
	for compacted, want := range map[bool]string{false: scantest.Intended, true: scantest.Neither} {
		check("loaded earlier", func(w *writer) {
			w.assistant(load)
			w.now += 1000
			answer := answered(w.now)
			answer["summary"] = compacted
			w.add(answer, text("Half done."))
			w.user(text(asking))
		}, want)
	}
	for _, part := range []object{
		{"type": "text", "text": asking, "synthetic": true},
		text("<system-reminder>" + asking + "</system-reminder>"),
		text(asking + "\n<!-- OMO_INTERNAL_INITIATOR -->"),
	} {
		check("asks nothing", func(w *writer) { w.user(part) })
		check("ends no turn", func(w *writer) {
			w.user(text(asking))
			w.user(part)
			w.assistant(load)
		}, scantest.Intended)
	}
}

func TestTypedSkillWithNoFolder(t *testing.T) {
	const body = "# Notes\n\nFetch the captions of $ARGUMENTS.\nThen write a short summary."
	for typed, want := range map[string][]string{
		"# Notes\n\nFetch the captions of a talk.\nThen write a short summary.\n\nBe quick": {
			"use notes user instructions project ./.opencode/skills/notes",
		},
		"# Notes\n\nFetch the captions of a talk.": nil,
	} {
		w := newWriter(t)
		w.Skill(testhome.Repo+"/.opencode/skills/notes", body)
		w.user(text(typed))
		scantest.Check(t, w.Machine, want...)
	}
}

func TestACommandOfAnotherShapeLeavesAConstraintUnknown(t *testing.T) {
	w := newWriter(t)
	w.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: deploy, constraints: [{name: local, never: {shell: '^git push'}}]}]")
	w.assistant(skill(deploy), done("bash", object{"line": "git push"}, ""))
	result := scantest.Check(t, w.Machine, usedDeploy, "verdict deploy intended intended-first", "warning 0: a bash call has no command")
	if got := result.Sessions[0].Checks[0].Result; got != "unknown" {
		t.Errorf("got %s, want unknown", got)
	}
}
