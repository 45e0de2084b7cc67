package session_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

// The guard predicts a load, and the judgement later works out the same load
// from a transcript that doesn't name the folder.
func TestTheGuardAndTheJudgementAgreeOnALoad(t *testing.T) {
	const guarded = "contests: [{skill: save, rivals: [save-2, gone], guard: deny}]"
	for _, c := range []struct {
		name, called string
		installed    []string
		wantRival    string
	}{
		{name: "the only copy", called: "save"},
		{name: "a copy that hides it", called: "save", installed: []string{mine}, wantRival: "save personal"},
		{name: "a declared rival", called: "save-2", wantRival: "save-2 personal"},
		{name: "a rival in no root", called: "gone", wantRival: "gone unknown"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var predicted, judged string
			report := play(t, guarded, func(m machine, chat claude) {
				for _, dir := range c.installed {
					m.Skill(dir, "differs")
				}
				chat.Tool("Skill", object{"skill": c.called}, "Launching skill: "+c.called, false)
				for _, use := range lookoutOn(t, m).Load(agent.Load{Name: c.called, Via: schema.ViaTool}) {
					predicted += fmt.Sprint(use.Rival.Name, " ", use.Rival.Scope)
				}
			}).Sessions[0]
			if v := report.Verdicts[0]; v.Rival != "" {
				judged = fmt.Sprint(v.Rival, " ", v.RivalScope)
			}
			if predicted != c.wantRival || judged != c.wantRival {
				t.Errorf("the guard saw the rival %q and the judgement %q, want %q", predicted, judged, c.wantRival)
			}
		})
	}
}

func lookoutOn(t *testing.T, m machine) *session.Lookout {
	t.Helper()
	opened, err := transcript.NewMachine(m.Host(), agents.All(), "", func(f fault.Fault) { t.Error(f) })
	if err != nil {
		t.Fatal(err)
	}
	inv := opened.Skills.Inventory(agent.Named(opened.Agents, "claude-code"), repo, nil)
	return &session.Lookout{
		World: opened.World, StartDir: repo, Policy: opened.Policies.For(repo),
		Inventory: func(skills.Focus) *skills.Inventory { return inv },
	}
}

func TestARedactedNameDoesNotRepeatANamelessLoad(t *testing.T) {
	m, c := testhome.New(t), testhome.NewClaude("s")
	m.Skill(ours, "Save.")
	_, bodyAlone, _ := strings.Cut(c.Skill("save", ours).Take(), "\n")
	m.Append(c.Path(), bodyAlone)
	c.Tool("Skill", object{"skill": "ghost"}, "Unknown skill", true)
	c.Save(m)

	states, world := scantest.Tail(t, m)
	state := states["claude-code/s"]
	state.Redact()
	report, _ := state.Judge(world)
	if len(report.Uses) != 1 || len(report.Failures) != 1 || report.Failures[0].Dir != "" {
		t.Errorf("uses %+v, failures %+v; want one of each, and the failure in no folder", report.Uses, report.Failures)
	}
}
