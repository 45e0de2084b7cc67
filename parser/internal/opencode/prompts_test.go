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
