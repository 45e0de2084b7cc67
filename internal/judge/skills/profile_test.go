package skills

import (
	"testing"

	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestOnlyCopiesWithTheSameTextsShareAProfile(t *testing.T) {
	m := testhome.New(t)
	finder := newFinder(t, m)
	profileOf := func(dir string) *intent.Profile { return finder.Profile(&Copy{Name: "save", Dir: dir}) }
	original := m.Skill("/a/skills/save", "Saves the work.")
	clone := m.Skill("/b/skills/save", "Saves the work.")
	tested := m.Skill("/c/skills/save", "Saves the work.")
	m.Write(tested+"/evals/triggers.json", `{"should_trigger": ["keep this"]}`)

	first := profileOf(original)
	if first == nil || profileOf(clone) != first || profileOf(tested) == first {
		t.Fatalf("the profiles are %p, %p and %p", first, profileOf(clone), profileOf(tested))
	}
	m.Skill(clone, "Saves the work, and pushes it.")
	finder.Refresh()
	if profileOf(original) != first || profileOf(clone) == first {
		t.Errorf("after the clone's edit, %p became %p and %p", first, profileOf(original), profileOf(clone))
	}
}
