package demo

import (
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/guardlog"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

// guardedAgent is the agent whose simulated sessions run the hook.
var guardedAgent = agent.Named(agents.All(), claudeCode.name)

// guards is dealt to the machines in turn. Those that run Claude Code install
// the hook at guardedFrom, a fraction of the history.
var guards = []string{"", session.Deny, "", "", session.Warn, "", "", session.Deny, "", ""}

// reminding holds the places in guards whose hook gives reminders.
var reminding = map[int]bool{2: true, 7: true}

const guardedFrom = 0.72

func (m *machine) isGuarded() bool {
	return (m.guard != "" || m.reminds) && m.guardState() == schema.GuardStateReady &&
		!m.repo.noPolicy && m.model.agent == &claudeCode && m.now.After(m.guardedSince)
}

// askUnderGuard writes the hook's log as well as the transcript.
func askUnderGuard(s *scene) {
	inv := s.snapshot()
	if inv == nil {
		return
	}
	s.prompt(s.job.prompt)
	skipped, lured := s.skipRate(), s.model.lured
	if s.reminds {
		s.log(session.Record{Decision: &session.Decision{Action: session.Remind, Contest: s.job.skill}})
		skipped, lured = 0.6*skipped, 0.6*lured
	}
	if s.chance(skipped) {
		s.reply("Done.")
		return
	}
	ours, chosen := s.projectDir(s.job.skill), s.winner(s.job.skill)
	if s.personal[s.job.rival] && s.chance(lured) {
		chosen = s.personalDir(s.job.rival)
	}
	rival := inv.At(chosen)
	if s.guard == "" || rival.Version == inv.At(ours).Version {
		s.load(chosen)
		s.finish(chosen)
		return
	}
	s.log(session.Record{Decision: &session.Decision{Action: s.guard, Via: schema.ViaTool, Contest: s.job.skill, Rival: *rival}})
	if s.guard == session.Warn {
		s.load(chosen)
		s.finish(chosen)
		return
	}
	claude := s.transcript.(claudeTranscript)
	claude.Tool("Skill", object{"skill": path.Base(chosen)}, "PreToolUse:Skill hook error: use the team's skill.", true)
	if s.chance(0.1 * s.model.careless) {
		s.reply("Done.")
		return
	}
	s.read(ours + "/SKILL.md")
	if s.chance(0.15) {
		s.log(session.Record{Decision: &session.Decision{Action: session.Deny, Via: schema.ViaShell, Rule: "no-force-push"}})
		claude.Tool("Bash", object{"command": "git push --force"}, "PreToolUse:Bash hook error: a rule forbids this.", true)
	}
	s.finish(ours)
}

func (s *scene) snapshot() *skills.Inventory {
	host, err := agent.NewHost(s.root(), home)
	if s.note(err); err != nil {
		return nil
	}
	host.Getenv = func(string) string { return "" }
	inv := skills.NewFinder(host, []*agent.Agent{guardedAgent}, func(fault.Fault) {}).Inventory(guardedAgent, s.repoDir(), nil)
	record := session.Record{Snapshot: inv}
	if s.guard != "" {
		record.Enforced = map[string]string{s.job.skill: s.guard}
	}
	s.log(record)
	return inv
}

func (s *scene) log(record session.Record) {
	t := s.tape
	record.Time, record.Agent, record.Session, record.Cwd = t.Now, guardedAgent.Name, t.ID, t.Cwd
	data := filepath.Join(s.dir, "data")
	s.note(guardlog.Append(data, record))
	// The file is dated by the machine's clock, or its collector would warn of that.
	s.note(os.Chtimes(filepath.Join(guardlog.Dir(data), t.Now.UTC().Format(time.DateOnly)+".jsonl"), s.now, s.now))
}
