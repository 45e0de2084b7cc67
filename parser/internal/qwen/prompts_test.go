package qwen_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestRequests(t *testing.T) {
	const asking, skills = scantest.Asking, testhome.Repo + "/.qwen/skills"
	check := func(name, transcript string, want ...string) {
		t.Run(name, func(t *testing.T) {
			m := shop(t, transcript)
			scantest.InstallAsked(m, skills)
			scantest.CheckRequests(t, m, want...)
		})
	}
	say := func(n int, text string) string { return line(n, "user", fields{"text": text}) }
	load := exchange(3, "skill", fields{"skill": "release-notes"}, fields{"output": "Base directory for this skill: " + skills + "/release-notes\n"})
	compression := with(`"subtype":"chat_compression"`, line(5, "system", nil))

	check("typed", say(1, asking), scantest.Neither)
	check("typed after a reminder", say(1, "<system-reminder>Plan first.</system-reminder>\n"+asking), scantest.Neither)
	check("loaded earlier", load+say(6, asking), scantest.Intended)
	check("compressed since", load+compression+say(6, asking), scantest.Neither)
	for _, record := range []string{
		say(2, "<system-reminder>"+asking+"</system-reminder>"), say(2, "Here is the user's editor context.\n"+asking),
		with(`"provenance":"system"`, say(2, asking)),
	} {
		check("asks nothing", record)
		check("ends no turn", say(1, asking)+record+load, scantest.Intended)
	}
}
