package collector_test

import (
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/guardlog"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

// hookRecords returns what a hook that denies rivals logs at a session's start,
// and when it stops a call to the personal deploy.
func hookRecords(l *pipetest.Laptop, c *testhome.Claude) (snapshot, denial session.Record) {
	claude := agent.Named(agents.All(), "claude-code")
	inv := skills.NewFinder(l.Host(), []*agent.Agent{claude}, func(fault.Fault) {}).Inventory(claude, c.Cwd, nil)
	snapshot = session.Record{Time: c.Now, Agent: claude.Name, Session: c.ID, Cwd: c.Cwd}
	denial = snapshot
	snapshot.Time, snapshot.Snapshot, snapshot.Enforced = c.Now.Add(-time.Hour), inv, map[string]string{"deploy": session.Deny}
	denial.Decision = &session.Decision{CallID: "t1", Action: session.Deny, Via: schema.ViaTool, Contest: "deploy", Rival: *inv.At(ownDeploy)}
	return snapshot, denial
}

func TestASnapshotIsTheInventoryWhicheverIsReadFirst(t *testing.T) {
	for _, first := range []string{"log", "transcript"} {
		t.Run(first, func(t *testing.T) {
			p := pipetest.New(t)
			l := newLaptop(t, p)
			c := testhome.NewClaude("s")
			snapshot, denial := hookRecords(l, c)
			c.Prompt("Please deploy").Read(teamDeploy + "/SKILL.md")
			l.Remove(ownDeploy)
			l.Write(teamDeploy+"/SKILL.md", "---\nname: deploy\ndescription: Changed since.\n---\n")
			arrivals := []func(){func() {
				must(t, guardlog.Append(l.Config.DataDir, snapshot))
				must(t, guardlog.Append(l.Config.DataDir, denial))
			}, func() { c.Save(l.Machine) }}
			if first == "transcript" {
				arrivals[0], arrivals[1] = arrivals[1], arrivals[0]
			}
			for _, arrive := range arrivals {
				arrive()
				l.Collect()
			}
			expect(t, p, "SELECT source, evidence FROM sessions", "[[transcript observed]]")
			expect(t, p, "SELECT version FROM uses", "[["+snapshot.Snapshot.At(teamDeploy).Version+"]]")
			expect(t, p, "SELECT winner, silent FROM shadows", "[[~/.claude/skills/deploy true]]")
			expect(t, p, "SELECT outcome, guard FROM verdicts", "[[intended deny]]")
			expect(t, p, "SELECT action, contest, rival_dir, then_intended FROM decisions", "[[deny deploy ~/.claude/skills/deploy true]]")
			l.AwaitScan()
		})
	}
}

func TestDecisionsAreTailedAndOnlyLaterUsesCount(t *testing.T) {
	testenv.Slow(t, "waits for real polls")
	p := pipetest.New(t)
	l := newLaptop(t, p)
	l.Tail()
	testhome.NewClaude("unguarded").Prompt("Please deploy").Skill("deploy", ownDeploy).Save(l.Machine)
	idle, _ := hookRecords(l, testhome.NewClaude("never-prompted"))
	_, unsaved := hookRecords(l, testhome.NewClaude("no-transcript"))
	c := testhome.NewClaude("used-before").Prompt("Please deploy").Read(teamDeploy + "/SKILL.md")
	_, denial := hookRecords(l, c)
	c.Save(l.Machine)
	for _, record := range []session.Record{idle, unsaved, denial} {
		must(t, guardlog.Append(l.Config.DataDir, record))
	}
	l.AwaitScan()
	expect(t, p, "SELECT session, source FROM sessions ORDER BY 1", "[[no-transcript hook-log] [unguarded transcript] [used-before transcript]]")
	expect(t, p, "SELECT session, guard FROM verdicts ORDER BY 1", "[[unguarded off] [used-before deny]]")
	expect(t, p, "SELECT session, then_intended FROM decisions ORDER BY 1", "[[no-transcript false] [used-before false]]")
}

func TestASearchHitAfterADenialIsNotTheIntendedSkill(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	c := testhome.NewClaude("s").Prompt("Please deploy")
	_, denial := hookRecords(l, c)
	must(t, guardlog.Append(l.Config.DataDir, denial))
	c.Bash("grep -rn review .", ".claude/skills/deploy/SKILL.md:5:Deploy with review.").Save(l.Machine)
	l.Collect()
	expect(t, p, "SELECT skill, incidental FROM uses", "[[deploy true]]")
	expect(t, p, "SELECT then_intended FROM decisions", "[[false]]")
}
