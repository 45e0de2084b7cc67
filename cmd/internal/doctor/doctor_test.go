package doctor

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

const (
	personal = testhome.Home + "/.claude/skills/"
	project  = testhome.Repo + "/.claude/skills/"
	shared   = testhome.Home + "/.agents/skills/"
)

func examine(t *testing.T, m *testhome.Machine) *Report {
	t.Helper()
	var faults fault.Log
	machine, err := transcript.NewMachine(m.Host(), agents.All(), "", faults.Report)
	if err != nil {
		t.Fatal(err)
	}
	report := Examine(machine, testhome.Repo)
	report.AddFaults(faults.Kept())
	return report
}

func skillFile(name, description, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s\n", name, description, body)
}

func findingsOf(r *Report, rule Rule) []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Rule != rule })
}

func TestSpecification(t *testing.T) {
	check := func(file, content string, want ...Rule) {
		t.Helper()
		m := testhome.New(t)
		m.Write(testhome.Home+"/.claude/"+file, content)
		m.Write(personal+"tides/scripts/there.sh", "true")
		m.Write(testhome.Repo+"/scripts/ours.sh", "true")
		var got []Rule
		for _, f := range examine(t, m).Findings {
			got = append(got, f.Rule)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	const tides = "skills/tides/SKILL.md"
	check(tides, skillFile("tides", "Tides.", "Run `scripts/there.sh` and scripts/ours.sh. See [a](https://example.com/a.md), `[b](b.md)`, scripts/*.py.\n```\n[c](c.md)\n```"))
	check(tides, skillFile("tides", "Tides.", "See [the ports](ports.md#north), and run `scripts/gone.py`."), MissingFile, MissingFile)
	check(tides, "Only a body.", Frontmatter)
	check(tides, "---\nlicense: MIT\n---\n", DescriptionMissing, NameMissing)
	check(tides, skillFile("Tide Tables", "Tides.", ""), NameFormat, NameMismatch)
	check(tides, skillFile("tides", strings.Repeat("é", 1024), ""))
	check(tides, skillFile("tides", strings.Repeat("é", 1025), ""), FieldTooLong)
	check(tides, skillFile("tides", "Tides.", strings.Repeat("word ", 4100)), BodyTooLong)
	check(tides, strings.Repeat("x", 5<<20), Unreadable)
	check("skills/tides/skill.md", skillFile("tides", "Tides.", ""), FileName)
	check("skills/my-utils/SKILL.md", skillFile("my-utils", "Tides.", ""), GenericName)
	check("commands/tides.md", "A command needs no frontmatter.")
	check("../.skilltail.yaml", "contest: []", Unreadable)
}

func TestFaultSaysWhichAgentsLoadTheSkill(t *testing.T) {
	strict := []string{"kimi-code", "kimi-cli", "pi"}
	for description, rejectedBy := range map[string][]string{"Tides: high and low": strict, `"Never closed`: append([]string{"codex"}, strict...)} {
		m := testhome.New(t)
		m.Write(shared+"tides/SKILL.md", skillFile("tides", description, ""))
		got := findingsOf(examine(t, m), Frontmatter)
		if len(got) != 1 || got[0].Line != 3 || !slices.Equal(got[0].RejectedBy, rejectedBy) || !slices.Contains(got[0].LoadedBy, "gemini-cli") {
			t.Errorf("%s: got %+v", description, got)
		}
	}
}

func TestClashes(t *testing.T) {
	m := testhome.New(t)
	m.Skill(project+"checkpoint", "Ours.")
	m.Skill(personal+"checkpoint", "Ours.")
	m.Link(shared+"checkpoint", personal+"checkpoint")
	if r := examine(t, m); len(r.Skills) != 2 || len(r.Findings)+len(r.Rivals) > 0 {
		t.Errorf("identical copies and a link gave %+v", r)
	}

	m.Skill(personal+"checkpoint", "Mine.")
	r := examine(t, m)
	silent := findingsOf(r, SilentShadow)
	if !slices.ContainsFunc(silent, func(f Finding) bool {
		return f.Dir == project+"checkpoint" && f.Other == personal+"checkpoint" && slices.Contains(f.Agents, "claude-code")
	}) {
		t.Errorf("silent shadows: %+v", silent)
	}
	if got := findingsOf(r, ResolvesApart); len(got) != 1 {
		t.Errorf("names that resolve differently: %+v", got)
	}

	m.Skill(shared+"a/tides", "One.")
	m.Skill(shared+"b/tides", "Two.")
	if got := findingsOf(examine(t, m), SameName); !slices.ContainsFunc(got, func(f Finding) bool { return f.Skill == "tides" && slices.Contains(f.Agents, "codex") }) {
		t.Errorf("copies side by side: %+v", got)
	}
}

func TestRivalsAndThePolicy(t *testing.T) {
	m := testhome.New(t)
	m.Write(project+"invoices/SKILL.md", skillFile("invoices", "Send invoices to customers.", ""))
	m.Write(personal+"billing/SKILL.md", skillFile("billing", "Sends a customer an invoice.", ""))
	r := examine(t, m)
	if len(r.Rivals) != 1 || r.Rivals[0].A != project+"invoices" || r.Rivals[0].Declared || r.Fails(FailOn{"note"}) {
		t.Errorf("got %+v", r)
	}
	m.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: invoices, rivals: [bill*]}]")
	if got := examine(t, m).Rivals; len(got) != 1 || !got[0].Declared {
		t.Errorf("with a contest: %+v", got)
	}
	m.Write(testhome.Repo+"/.skilltail.yaml", "not_rivals: [[Billing, invoices]]")
	if got := examine(t, m).Rivals; len(got) > 0 {
		t.Errorf("silenced: %+v", got)
	}
}

func TestListingBudgetAndFailOn(t *testing.T) {
	m := testhome.New(t)
	for i := range 9 {
		name := fmt.Sprint("harbour-", i)
		m.Write(personal+name+"/SKILL.md", skillFile(name, strings.Repeat("x", 1000), ""))
	}
	r := examine(t, m)
	if got := findingsOf(r, ListingOverBudget); len(got) != 1 || !slices.Equal(got[0].Agents, []string{"claude-code"}) {
		t.Errorf("got %+v", got)
	}
	for text, want := range map[string]bool{"error": false, "Warning": true, "note": true, "shadow": false, "error, listing-over-budget": true} {
		var on FailOn
		if err := on.Set(text); err != nil || r.Fails(on) != want {
			t.Errorf("--fail-on %s: error %v, want failure: %v", text, err, want)
		}
	}
	if new(FailOn).Set("eror") == nil {
		t.Error("a misspelt severity was accepted")
	}
}

func TestFormats(t *testing.T) {
	m := testhome.New(t)
	m.Write(project+"tide tables/SKILL.md", skillFile("tides", "Tides: high", "See [it](a\x1bc.md)."))
	r := examine(t, m)
	var text, csv, sarif bytes.Buffer
	for _, err := range []error{r.WriteText(&text, true), r.WriteCSV(&csv), r.WriteSARIF(&sarif, "1")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if all := text.String() + csv.String() + sarif.String(); strings.Contains(all, "\x1b") {
		t.Errorf("an escape got through: %q", all)
	}
	if !strings.Contains(text.String(), ".claude/skills/tide tables/SKILL.md:3: the frontmatter is not valid YAML") {
		t.Errorf("text:\n%s", &text)
	}
	got := gjson.Get(sarif.String(), "runs.0.results.0.[ruleId,level,locations.0.physicalLocation.artifactLocation.uri,locations.0.physicalLocation.region.startLine]").Raw
	if want := `["frontmatter","error",".claude/skills/tide%20tables/SKILL.md",3]`; got != want {
		t.Errorf("SARIF gave %s, want %s", got, want)
	}
}
