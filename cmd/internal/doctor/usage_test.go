package doctor

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/deadweight"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

func withHistory(t *testing.T, m *testhome.Machine, dir string, since time.Time) (usage map[string]Usage, text string) {
	t.Helper()
	machine, err := transcript.NewMachine(m.Host(), agents.All(), "", func(f fault.Fault) { t.Error(f) })
	if err != nil {
		t.Fatal(err)
	}
	history, err := scan.Run(t.Context(), machine, scan.Options{Since: since})
	if err != nil {
		t.Fatal(err)
	}
	report := Examine(machine, dir)
	report.AddHistory(machine, history.Sessions)
	usage = map[string]Usage{}
	for _, s := range report.Skills {
		s.LastUsed = time.Time{}
		usage[s.Dir] = s.Usage
	}
	var out bytes.Buffer
	if err := report.WriteText(&out, false); err != nil {
		t.Fatal(err)
	}
	return usage, out.String()
}

func TestDeadWeight(t *testing.T) {
	m := testhome.New(t)
	want := map[string]Usage{
		personal + "deploy":  {Uses: 2, Sessions: 2},
		project + "deploy":   {Sessions: 1, UnusedBecause: deadweight.Shadowed},
		project + "tides":    {Uses: 1, Sessions: 1},
		personal + "moor":    {Uses: 1, Sessions: 2},
		personal + "ignored": {Sessions: 2, UnusedBecause: deadweight.NeverChosen},
		personal + "mended":  {Sessions: 2, UnusedBecause: deadweight.NeverChosen},
		personal + "off":     {Sessions: 2, UnusedBecause: deadweight.Disabled},
		personal + "crowded": {Sessions: 2, UnusedBecause: deadweight.DescriptionDropped},
		personal + "fresh":   {UnusedBecause: deadweight.NeverChosen},
	}
	for dir := range want {
		m.Skill(dir, "Steps of "+dir)
	}
	m.Write(personal+"moor/run.sh", "true")
	m.Touch(personal+"fresh", testhome.Installed.AddDate(1, 0, 0))
	m.Write(testhome.Home+"/.claude/settings.json", `{"skillOverrides": {"off": "off"}}`)
	start := func(id, cwd string) *testhome.Claude {
		c := testhome.NewClaude(id)
		c.Cwd = cwd
		return c.Record("attachment", testhome.Object{"attachment": testhome.Object{
			"type": "skill_listing", "isInitial": true, "names": []string{"crowded", "deploy", "ignored", "mended"},
			"content": "- crowded\n- deploy: D.\n- ignored: I.\n- mended: M.",
		}}).Prompt("Go.").Skill("deploy", personal+"deploy")
	}
	start("here", testhome.Repo).Read(project+"tides/SKILL.md").Bash("bash "+personal+"moor/run.sh", "").Save(m)
	elsewhere := start("elsewhere", testhome.Home+"/notes").Read(personal + "mended/SKILL.md")
	elsewhere.Tool("Edit", testhome.Object{"file_path": personal + "mended/SKILL.md"}, "Updated.", false)
	elsewhere.Save(m)

	for _, from := range []string{testhome.Repo, testhome.Home} {
		got, text := withHistory(t, m, from, time.Time{})
		for dir := range want {
			if got[dir] != want[dir] {
				t.Errorf("from %s, %s: got %+v, want %+v", from, dir, got[dir], want[dir])
			}
		}
		if !strings.Contains(text, "In 2 sessions") || !strings.Contains(text, "3 skills used, 5 unused") || !strings.Contains(text, "Not judged: 1 skill") {
			t.Errorf("from %s:\n%s", from, text)
		}
	}

	got, text := withHistory(t, m, testhome.Repo, time.Now())
	if got[project+"deploy"] != (Usage{UnusedBecause: deadweight.Shadowed}) || !strings.Contains(text, "nothing is known of use") || strings.Contains(text, string(deadweight.NeverChosen)) {
		t.Errorf("with no session in the period: %+v\n%s", got, text)
	}
}
