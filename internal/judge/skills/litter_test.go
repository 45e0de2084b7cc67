package skills

import (
	"os"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestToolOutputIsNoPartOfAVersion(t *testing.T) {
	for _, c := range []struct {
		beside, added string
		counts        bool
	}{
		{"a.md", ".venv/lib/m.py", false},
		{"a.md", "scripts/venv/bin/activate", false},
		{"a.md", "py312/pyvenv.cfg", false},
		{"a.md", "env/conda-meta/history", false},
		{"a.md", "target/CACHEDIR.TAG", false},
		{"a.md", "tool.egg-info/PKG-INFO", false},
		{"a.md", ".pytest_cache/v/x", false},
		{"a.md", "old.pyc", false},
		{"package.json", "dist/cli.js", false},
		{"src/main.ts", "build/cli.js", false},
		{"a.md", "dist/cli.js", true},
		{"a.md", "build/steps.md", true},
		{"a.md", "env/staging.md", true},
		{"Makefile", "build", true},
	} {
		m := testhome.New(t)
		finder := newFinder(t, m)
		plain := finder.Named(new(Inventory), m.Skill("/a/skills/save", "body", c.beside))
		used := finder.Named(new(Inventory), m.Skill("/b/skills/save", "body", c.beside, c.added))
		if used.Version == "" || used.Differs(&plain) != c.counts || len(finder.Scripts(&used)) > len(finder.Scripts(&plain)) && !c.counts {
			t.Errorf("%s beside %s: %+v and %+v", c.added, c.beside, plain, used)
		}
	}
}

func TestAFolderTooLargeDiffersByItsInstructions(t *testing.T) {
	m := testhome.New(t)
	var faults fault.Log
	finder := NewFinder(m.Host(), nil, faults.Report)
	dir := m.Skill("/big/skills/save", "theirs", "model.bin")
	if err := os.Truncate(m.Local(dir+"/model.bin"), maxFolderBytes+1); err != nil {
		t.Fatal(err)
	}
	m.Touch(dir, testhome.Installed)
	big := finder.Named(new(Inventory), dir)
	alike := finder.Named(new(Inventory), m.Skill("/a/skills/save", "theirs"))
	unlike := finder.Named(new(Inventory), m.Skill("/b/skills/save", "ours"))
	earlier := big.AsOf(testhome.Installed.AddDate(0, 0, -1))
	if big.Version != "" || !big.Differs(&unlike) || big.Differs(&alike) || earlier.Differs(&unlike) {
		t.Errorf("got %+v", big)
	}

	finder.Refresh()
	finder.Named(new(Inventory), dir)
	if told := faults.Kept(); len(told) != 1 || !strings.Contains(told[0].Cause, "512 MiB") {
		t.Errorf("want the limit named once, got %v", told)
	}
}

func TestAnOlderInventoryKeepsItsVersions(t *testing.T) {
	m := testhome.New(t)
	now := newFinder(t, m).Named(new(Inventory), m.Skill("/a/skills/save", "body", ".venv/m.py"))
	stored := &Inventory{Copies: []Copy{{Dir: now.Dir, Real: now.Real, Version: "with-the-venv", Newest: now.Newest}}}
	edited := now
	edited.Newest = now.Newest.AddDate(0, 0, 1)
	current := &Inventory{OmitsToolOutput: true}
	got := [3]string{stored.Comparable(now).Version, stored.Comparable(edited).Version, current.Comparable(now).Version}
	if got != [3]string{"with-the-venv", "", now.Version} {
		t.Errorf("got %q", got)
	}
}
