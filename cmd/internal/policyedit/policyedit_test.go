package policyedit_test

import (
	"os"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/policyedit"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const file = testhome.Repo + "/" + policy.FileName

func declare(f *policyedit.File) error { return f.Declare("save", "", "stash") }
func dismiss(f *policyedit.File) error { return f.Dismiss("pdf", "docx") }

// edited returns the file after a change. With no text there is no file at first.
func edited(t *testing.T, text string, change func(*policyedit.File) error) (string, error) {
	t.Helper()
	m := testhome.New(t)
	if text != "" {
		m.Write(file, text)
	}
	f, err := policyedit.Open(m.Host().Disk, testhome.Repo)
	if err == nil {
		err = change(f)
		if failed := f.Save(); failed != nil {
			t.Fatal(failed)
		}
	}
	after, _ := os.ReadFile(m.Local(file))
	return string(after), err
}

func TestOnlyTheAdditionChanges(t *testing.T) {
	// What the change adds is between « and ».
	check := func(change func(*policyedit.File) error, marked string) {
		t.Helper()
		head, rest, _ := strings.Cut(marked, "«")
		added, tail, _ := strings.Cut(rest, "»")
		if got, err := edited(t, head+tail, change); err != nil || got != head+added+tail {
			t.Errorf("got %v and\n%s\nwant\n%s", err, got, marked)
		}
	}
	check(declare, "«contests:\n  - skill: save\n    rivals: [stash]\n»")
	check(declare, "# Ours.«\ncontests:\n  - skill: save\n    rivals: [stash]\n»")
	check(declare, "contests:\n  # - skill: x\n«  - skill: save\n    rivals: [stash]\n»\n# Rules.\n")
	check(declare, "contests:\n- skill: a  # why\n\n  # guard: warn\n«- skill: save\n  rivals: [stash]\n»\n# Rules.\nrules:\n")
	check(declare, "Contests:\r\n  - skill: Save\r\n\r\n    guard: deny\r\n«    rivals: [stash]\r\n»")
	check(declare, "contests:\n  - skill: save\n    rivals: ['[é]*'«, stash»]  # [sic]\n\n")
	check(declare, "contests:\n  - skill: save\n    rivals: [«stash»]\n\n")
	check(declare, "contests:\n  - skill: save\n    rivals:\n      - a\n«      - stash\n»\n  - skill: b\n")
	check(declare, "contests: [{skill: a}«, {skill: save, rivals: [stash]}»]\n")
	check(declare, "contests: [{skill: save, rivals: ['st*']}]")
	check(dismiss, "rules:\n\n# not_rivals: [[a, b]]\n«not_rivals:\n  - [pdf, docx]\n»")
	check(dismiss, "not-rivals: [\n  [a, b]«, [pdf, docx]»,\n]\n")
	check(dismiss, "not_rivals:\n  - [a, b]\n«  - [pdf, docx]\n»")
	check(dismiss, "not_rivals: [DOCX, xlsx, pdf]")
}

func TestShortFormsKeepTheirMeaningAndComments(t *testing.T) {
	for _, text := range []string{
		"# One.\ncontests:\n  skill: save\n  rivals: keep # Two.\nnot_rivals: [a, b] # Three.\n",
		"# One.\n{contests: {skill: save, rivals: keep}, # Two.\n not_rivals: [a, b]} # Three.\n",
		"---\n# One.\ncontests:\n  - skill: save\n    rivals: [keep, # Two.\n    ]\nnot_rivals:\n  - a # Three.\n  - b\n...\n",
	} {
		got, err := edited(t, text, func(f *policyedit.File) error {
			if err := declare(f); err != nil {
				return err
			}
			return dismiss(f)
		})
		p, _ := policy.Parse(file, []byte(got))
		if err != nil || !p.Contests[0].IsRival("keep") || !p.Contests[0].IsRival("stash") ||
			!p.Dismisses("a", "b") || !p.Dismisses("pdf", "docx") || p.Dismisses("a", "pdf") || strings.Count(got, "# ") != 3 {
			t.Errorf("got %v and\n%s\nfrom\n%s", err, got, text)
		}
	}
}

func TestNamesStayNames(t *testing.T) {
	for _, name := range []string{"null", "a: b", "#x", "it's", "- x", "审查", "007"} {
		got, err := edited(t, "", func(f *policyedit.File) error { return f.Declare(name, "personal", name+"2") })
		p, _ := policy.Parse(file, []byte(got))
		if err != nil || p.Contests[0].Skill != name || p.Contests[0].Scope != "personal" || !p.Contests[0].IsRival(name+"2") {
			t.Errorf("%q: got %v and\n%s", name, err, got)
		}
	}
}

func TestARefusedChangeWritesNothing(t *testing.T) {
	check := func(text string, change func(*policyedit.File) error, cause string) {
		t.Helper()
		if got, err := edited(t, text, change); got != text || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q; the file holds\n%s", err, cause, got)
		}
	}
	check("\ncontest: []\n", declare, ".skilltail.yaml:2: unknown key")
	check("contests:\n  - {skill: save, rivals: &r [a]}\n  - {skill: b, rivals: *r}\n", declare, ":2: a YAML anchor")
	check("# Ours.\n", func(f *policyedit.File) error { return f.Declare("save", "", "a", "[b") }, "not a glob")
}

func TestLinksAreFollowedOnlyInsideTheFolder(t *testing.T) {
	m := testhome.New(t)
	m.Write(testhome.Repo+"/config/skills.yaml", "# Ours.\n")
	m.Link(file, testhome.Repo+"/config/skills.yaml")
	if f, err := policyedit.Open(m.Host().Disk, testhome.Repo); err != nil || f.Path != testhome.Repo+"/config/skills.yaml" {
		t.Errorf("got %+v and %v", f, err)
	}
	m.Remove(file)
	m.Write(testhome.Home+"/.profile", "# Mine.\n")
	m.Link(file, testhome.Home+"/.profile")
	if _, err := policyedit.Open(m.Host().Disk, testhome.Repo); err == nil {
		t.Error("a link out of the repository was followed")
	}
}
