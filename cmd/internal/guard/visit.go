package guard

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/stash"
	"github.com/skilltail/skilltail/internal/judge/guardlog"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// maxShadowsNamed keeps a warning short enough to be read.
const maxShadowsNamed = 5

// visit is one payload being answered.
type visit struct {
	*Guard
	findings
	// progress is the only field that is read while the work goes on.
	progress *atomic.Pointer[findings]
	actions  capture
	// began is by the clock that dates files, which Now need not be.
	began time.Time

	cwd      string
	memory   memory
	recalled note
	finder   *skills.Finder
	cache    *stash.Stash
	policies *policy.Loader
	lookout  session.Lookout

	decisions []session.Decision
}

// loadPolicy prepares all that judging needs. It reads no skill yet.
func (v *visit) loadPolicy() {
	// Find where the session is, and what its earlier hooks noted.
	here, _ := os.Getwd()
	v.cwd = cmp.Or(paths.Resolve(paths.Clean(here), v.actions.cwd), paths.Clean(here))
	if v.sender != nil && v.actions.session != "" {
		v.memory = memoryOf(v.DataDir, v.sender.Name, v.actions.session)
		v.recalled = v.memory.recall()
	}

	// Without the organisation's file, the other layers still apply.
	var err error
	organisations := v.PolicyFile
	if organisations == "" && v.FindPolicy != nil {
		if organisations, err = v.FindPolicy(); err != nil {
			v.cannotCheck(err)
		}
	}
	v.policies, err = policy.NewLoader(v.Host, organisations, v.brokenPolicy)
	if err != nil {
		v.cannotCheck(err)
		data, _ := disk.ReadLocal(organisations, policy.MaxBytes)
		v.failClosed = v.failClosed || policy.AsksToFailClosed(data)
		v.policies, _ = policy.NewLoader(v.Host, "", v.brokenPolicy) // only a file can make it fail
	}
	if v.FindPushed != nil {
		v.policies.DataDir = v.FindPushed()
	}

	// Look for skills only when a call reaches one. A malformed skill is for doctor
	// to report, and not for every tool call.
	v.finder = skills.NewFinder(v.Host, v.Agents, func(fault.Fault) {})
	v.openCache()
	start := cmp.Or(v.recalled.StartDir, v.cwd)
	outline := sync.OnceValue(func() *skills.Outline { return v.finder.Outline(v.sender, start) })
	v.lookout = session.Lookout{
		World:     &session.World{Skills: v.finder, Disk: v.Host.Disk},
		StartDir:  start,
		Policy:    v.policyIn(v.finder.Repo(start).Root),
		Real:      v.Host.Disk.Real,
		Inventory: func(focus skills.Focus) *skills.Inventory { return outline().Narrow(focus) },
	}
}

func (v *visit) policyIn(repoRoot string) *policy.Policy {
	p := v.policies.For(repoRoot)
	v.failClosed = v.failClosed || p.FailClosed
	v.publish()
	return p
}

func (v *visit) brokenPolicy(f fault.Fault) {
	data, _ := v.Host.Disk.ReadFile(f.File, policy.MaxBytes)
	v.failClosed = v.failClosed || policy.AsksToFailClosed(data)
	if filepath.Base(f.File) == policy.HeldFileName {
		held, _ := policy.ReadHeld(filepath.Dir(f.File))
		v.failClosed = v.failClosed || held.AsksToFailClosed()
	}
	v.cannotCheck(f)
}

func (v *visit) lifted() bool { return strings.EqualFold(v.Host.Getenv(Variable), "off") }

func (v *visit) judge() {
	switch v.stage {
	case agent.StageSessionStart:
		v.startSession()
	case agent.StagePrompt, agent.StageBeforeTyped:
		if v.stage == agent.StagePrompt || v.sender.Hooks.Typed != nil {
			v.addTyped()
			v.hearPrompt()
		}
		v.checkActions()
	case agent.StageBeforeTool:
		v.noteScheduled()
		v.checkActions()
	case agent.StageAfterTool:
		v.repeatWarnings()
	}

	// Nothing else is logged for a call that was denied. An allowance holds all the same.
	for _, decision := range v.decisions {
		if len(v.denials) == 0 || decision.Action == session.Deny || decision.Action == session.Allow {
			v.log(session.Record{Decision: &decision})
		}
	}
}

func (v *visit) startSession() {
	inv := v.finder.Inventory(v.sender, v.lookout.StartDir, nil)
	assessment := session.Assess(inv, v.lookout.Policy)

	// Warn of silent shadows. Only the user is told which command to run.
	silent := slices.DeleteFunc(assessment.Shadows, func(s schema.Shadow) bool { return !s.Silent })
	for _, shadow := range silent[:min(len(silent), maxShadowsNamed)] {
		v.forUser = append(v.forUser, shadowWords(shadow))
	}
	if more := len(silent) - maxShadowsNamed; more > 0 {
		v.forUser = append(v.forUser, fmt.Sprintf("There are %d more.", more))
	}
	v.forModel = slices.Clone(v.forUser)
	if len(silent) > 0 {
		v.forUser = append(v.forUser, `Run "skilltail explain SKILL" for the difference and the remedy.`)
	}
	v.publish()

	// Remember where a new session started.
	if v.recalled.StartDir == "" {
		v.memory.forgetOld(v.Now())
		v.remember(note{StartDir: v.cwd})
	}

	// Log the skills, and the guards that are in force.
	enforced := map[string]string{}
	for _, c := range assessment.Contests {
		if c.Declared != nil && c.Declared.Guard != policy.GuardOff && !v.lifted() {
			enforced[c.Name] = c.Declared.Guard.String()
		}
	}
	v.log(session.Record{Snapshot: inv, Enforced: enforced})
}

// checkActions judges all of a payload's actions together, since one denial stops them all.
func (v *visit) checkActions() {
	// The repository that the session has moved into adds its rules, and the one
	// that it left keeps them.
	roots := slices.Compact([]string{v.finder.Repo(v.lookout.StartDir).Root, v.finder.Repo(v.cwd).Root})
	hasRules := false
	for _, root := range roots {
		hasRules = len(v.policyIn(root).Rules) > 0 || hasRules
	}
	guarding := v.lookout.Guarding() && !v.lifted()
	if !hasRules && !guarding {
		return
	}

	// Tell of what the parser could not make out.
	if cause := v.actions.unreadable; cause != "" {
		v.unchecked = v.unchecked || hasRules
		v.fault(errors.New(cause))
	}
	if cause := v.actions.unattributed; cause != "" && guarding {
		v.fault(errors.New(cause))
	}

	// Check each call against the rules and the contests, and each load against the contests.
	env := v.shellEnv()
	var runs []session.Run
	for _, call := range v.actions.calls {
		analysis, err := session.AnalyzeCall(call, env)
		if err != nil {
			v.unchecked = v.unchecked || hasRules
			v.fault(fmt.Errorf("the command can't be followed: %w", err))
		}
		for _, root := range roots {
			v.checkRules(call, analysis, root)
		}
		if guarding {
			v.meetRivals(call.ID, v.lookout.Call(call, analysis))
			v.checkConstraints(call, analysis, roots[0])
			runs = append(runs, v.lookout.RunsOfCall(analysis, v.recalled.Turn.Edited)...)
		}
	}
	for _, load := range v.actions.loads {
		if guarding {
			v.meetRivals(load.ID, v.lookout.Load(load))
			runs = append(runs, v.lookout.RunsOfLoad(load)...)
		}
	}
	v.startRuns(runs)
}

func (v *visit) shellEnv() shell.Env {
	return shell.Env{Cwd: v.cwd, Home: v.Host.Home, RepoRoot: v.finder.Repo(v.cwd).Root, FS: v.Host.Disk}
}

func (v *visit) checkRules(call agent.Call, analysis shell.Analysis, repoRoot string) {
	for _, rule := range v.policyIn(repoRoot).Rules {
		if session.MatchesCall(&rule.Never, analysis, repoRoot, v.Host.Home) {
			v.forbid(call, rule.Name, ruleWords(rule.Name))
		}
	}
}

// checkConstraints holds a call to the constraints of the skills that are running.
func (v *visit) checkConstraints(call agent.Call, analysis shell.Analysis, repoRoot string) {
	for _, run := range v.recalled.Turn.Runs {
		for _, constraint := range v.lookout.EnforcedDuring(run.Contest) {
			if session.MatchesCall(&constraint.Never, analysis, repoRoot, v.Host.Home) {
				v.forbid(call, run.Contest+"/"+constraint.Name, constraintWords(run.Contest, constraint.Name))
			}
		}
	}
}

func (v *visit) forbid(call agent.Call, rule, words string) {
	decision := session.Decision{CallID: call.ID, Action: session.Deny, Rule: rule}
	if call.Command != "" {
		decision.Via = schema.ViaShell
	}
	v.deny(words)
	v.decide(decision)
}

// startRuns notes the runs of a payload that goes ahead.
func (v *visit) startRuns(runs []session.Run) {
	runs = slices.DeleteFunc(runs, func(run session.Run) bool { return slices.Contains(v.recalled.Turn.Runs, run) })
	if len(runs) > 0 && len(v.denials) == 0 {
		v.remember(note{Turn: turn{Runs: runs}})
	}
}

// remember leaves a note for this hook and later ones, and reports whether it could.
func (v *visit) remember(n note) bool {
	if err := v.memory.add(n); err != nil {
		v.fault(fmt.Errorf("the session's notes can't be written: %w", err))
		return false
	}
	v.recalled.fold(n)
	return true
}

// decide keeps one decision for each contest, rule and action, however many files or
// commands of the call it applies to.
func (v *visit) decide(decision session.Decision) {
	known := slices.ContainsFunc(v.decisions, func(d session.Decision) bool {
		return d.Contest == decision.Contest && d.Rule == decision.Rule && d.Action == decision.Action
	})
	if !known {
		v.decisions = append(v.decisions, decision)
	}
	v.publish()
}

// log appends a record. A failure is told, and changes no decision.
func (v *visit) log(record session.Record) {
	if v.DataDir == "" {
		v.fault(errNoDataDir)
		return
	}
	record.Time = v.Now()
	record.Agent = v.sender.Name
	record.Session = v.actions.session
	record.Cwd = v.lookout.StartDir
	if err := guardlog.Append(v.DataDir, record); err != nil {
		v.fault(fmt.Errorf("the hook log can't be written: %w", err))
	}
}
