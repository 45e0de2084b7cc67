package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

func TestSummaryFitsAScreenAndFoldsOthersStyle(t *testing.T) {
	m := testhome.New(t)
	for i := range 30 {
		name := fmt.Sprint("harbour-", i)
		m.Write(personal+name+"/SKILL.md", skillFile(name, strings.Repeat("Moor a boat. ", 30), strings.Repeat("word ", 4100)+name))
	}
	m.Write(project+"harbour-1/SKILL.md", skillFile("Harbour-1", "Ours.", ""))
	m.Skill(project+"harbour-2", "Ours.")
	r := examine(t, m)
	var summary, all strings.Builder
	if err := r.WriteText(&summary, false); err != nil {
		t.Fatal(err)
	}
	if err := r.WriteText(&all, true); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"[silent-shadow]", "[name-format]", "30 body-too-long", "skilltail tidy"} {
		if !strings.Contains(summary.String(), want) {
			t.Errorf("no %q in:\n%s", want, &summary)
		}
	}
	if strings.Count(summary.String(), "\n") > screenLines || strings.Contains(summary.String(), "[body-too-long]") {
		t.Errorf("too much:\n%s", &summary)
	}
	if got := strings.Count(all.String(), "the specification advises"); got != 30 {
		t.Errorf("--all shows %d of 30 notes", got)
	}
}

func TestPathsInExamplesAreNoReferences(t *testing.T) {
	for body, want := range map[string][]string{
		"- **Example**: `scripts/a.py` for PDFs":                                  nil,
		"Keep schemas apart (e.g. `references/a.md`). Then run scripts/b.py.":     {"scripts/b.py"},
		"Run scripts/a.py on a file such as assets/b.png.":                        {"scripts/a.py"},
		"For example:\n\n- scripts/a.py\n- [b](b.md)\n\nRun scripts/c.py.":        {"scripts/c.py"},
		"Like this:\n```sh\nscripts/a.py\n```\n```sh\nscripts/b.py\n```":          {"scripts/b.py"},
		"````markdown\n```sh\nscripts/a.py\n```\n[b](b.md)\n````\nSee [c](c.md).": {"c.md"},
		"## Examples\n### One\nscripts/a.py\n## Steps\nscripts/b.py":              {"scripts/b.py"},
		"```sh\n# Examples\n```\nSee [more](examples/a.md).":                      {"examples/a.md"},
		"例如 `scripts/a.py`。运行 `scripts/b.py`":                                     {"scripts/b.py"},
	} {
		if got := references(body); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestMarkdownKeepsSkillTextAsText(t *testing.T) {
	m := testhome.New(t)
	m.Write(project+"tides/SKILL.md", skillFile("tides", "Tides.", ""))
	r := examine(t, m)
	r.Findings = []Finding{NameFormat.in(&r.Skills[0], 0, "`` @all <img src=x>\n# [a](b) `")}
	var text strings.Builder
	want := "\n- ``` .claude/skills/tides/SKILL.md: `` @all <img src=x>\ufffd# [a](b) ` ```\n"
	if err := r.WriteMarkdown(&text); err != nil || !strings.Contains(text.String(), want) {
		t.Errorf("%v:\n%s", err, &text)
	}
}

func TestSurvey(t *testing.T) {
	for file, want := range map[string]Collection{
		"SKILL.md":                          {1, true},
		"tides/SKILL.md":                    {1, true},
		"skills/sea/tides/SKILL.md":         {1, true},
		"plugins/sea/skills/tides/SKILL.md": {1, true},
		"testdata/cases/tides/SKILL.md":     {0, true},
		".claude/skills/tides/SKILL.md":     {0, false},
	} {
		m := testhome.New(t)
		m.Write(testhome.Repo+"/"+file, skillFile("tides", "Tides.", ""))
		if got := examine(t, m).Survey(m.Host(), agents.All()); got != want {
			t.Errorf("%s: got %+v, want %+v", file, got, want)
		}
	}

	m := testhome.New(t)
	m.Skill(shared+"tides", "Tides.")
	machine, err := transcript.NewMachine(m.Host(), agents.All()[:1], "", func(fault.Fault) {})
	if err != nil {
		t.Fatal(err)
	}
	r := Examine(machine, testhome.Repo)
	r.Survey(m.Host(), agents.All())
	var text strings.Builder
	if err := r.WriteText(&text, false); err != nil || !strings.Contains(text.String(), "Examined for claude-code. Only other agents would find 1 more skill") {
		t.Errorf("%v:\n%s", err, &text)
	}
}
