package collector_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	teamDeploy = testhome.Repo + "/.claude/skills/deploy"
	ownDeploy  = testhome.Home + "/.claude/skills/deploy"
	checkpoint = testhome.Repo + "/.claude/skills/checkpoint"
	rival      = testhome.Repo + "/.claude/skills/checkpoint-2"
	repoPolicy = testhome.Repo + "/.skilltail.yaml"
	contest    = "contests: [{skill: checkpoint, rivals: 'checkpoint-*', when: 'hand-?over'}]\n"
)

func newLaptop(t *testing.T, p *pipetest.Pipeline) *pipetest.Laptop {
	m := testhome.New(t)
	m.Skill(teamDeploy, "Deploy with review.")
	m.Skill(ownDeploy, "Just deploy.")
	m.Skill(checkpoint, "Never commit.", "scripts/run.sh", "references/guide.md")
	m.Skill(rival, "Commit.")
	return p.Laptop(m)
}

func expect(t *testing.T, p *pipetest.Pipeline, sql, want string) {
	t.Helper()
	if got := p.Answer(sql); got != want {
		t.Fatalf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func later(d time.Duration) func() time.Time {
	return func() time.Time { return time.Now().Add(d) }
}

// fork returns a session that starts with a copy of history, as --fork-session writes it.
func fork(parent *testhome.Claude, history, id string) (*testhome.Claude, string) {
	history = strings.ReplaceAll(history, `"sessionId":"`+parent.ID+`"`, `"sessionId":"`+id+`"`)
	history = strings.ReplaceAll(history, `"type":"assistant"`, `"type":"assistant","requestSessionId":"`+parent.ID+`"`)
	child := testhome.NewClaude(id)
	child.Now = parent.Now.Add(time.Hour)
	return child, history
}

func randomSteps(r *rand.Rand, c *testhome.Claude) string {
	steps := []func(){
		func() { c.Prompt("Do a code review of my changes") },
		func() { c.Prompt("Do a code review of my changes").Skill("review", ownReview) },
		func() { c.Prompt("Review the code in this pull request").Skill("code-review", teamReview) },
		func() { c.Record("system", testhome.Object{"subtype": "compact_boundary"}) },
		func() { c.Prompt("Write a handover, café ✓") },
		func() { c.Prompt("Please deploy").Reply("I used deploy.") },
		func() { c.Skill("deploy", ownDeploy) },
		func() { c.Skill("checkpoint-2", checkpoint) },
		func() { c.Typed("checkpoint-2", rival) },
		func() { c.Read(teamDeploy + "/SKILL.md") },
		func() { c.Bash("cd .claude/skills/checkpoint && cat references/*.md && sh scripts/run.sh", "Text.") },
		func() { c.Bash("echo x >> .claude/skills/checkpoint-2/SKILL.md", "") },
		func() { c.Tool("Skill", testhome.Object{"skill": "ghost"}, "Unknown skill", true) },
		func() { c.Tool("Edit", testhome.Object{"file_path": "main.go"}, "Done", false) },
	}
	for range 4 + r.IntN(10) {
		steps[r.IntN(len(steps))]()
	}
	return c.Reply("Done.").Take()
}

func TestCuttingAtAnyBytesWithRestartsGivesTheSameRows(t *testing.T) {
	testenv.Slow(t, "restarts the collector over 150 times")
	p := pipetest.New(t)
	upsets := map[string]int{}
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		l := newLaptop(t, p)
		installReviewers(l.Machine)
		l.Write(repoPolicy, contest)
		places := newPlaces(t, seed, p, l, upsets)
		forks := newForks(t, seed, p, l)
		parent := testhome.NewClaude("parent")
		history := randomSteps(r, parent)
		subagent := parent.Subagent("a1")
		forked, copied := fork(parent, history, "fork")
		type piece struct{ path, text string }
		var queues [][]piece
		for _, file := range []piece{{parent.Path(), history + history}, {subagent.Path(), randomSteps(r, subagent)}, {forked.Path(), copied + randomSteps(r, forked)}} {
			var queue []piece
			for range 3 {
				cut := r.IntN(len(file.text) + 1)
				if newline := strings.IndexByte(file.text[cut:], '\n'); newline >= 0 && r.IntN(3) == 0 {
					cut += newline + r.IntN(2) // just before or after a newline is where it matters most
				}
				queue, file.text = append(queue, piece{file.path, file.text[:cut]}), file.text[cut:]
			}
			queues = append(queues, append(queue, file))
		}
		for step := 0; len(queues) > 0; step++ {
			i := r.IntN(len(queues))
			l.Append(queues[i][0].path, queues[i][0].text)
			if queues[i] = queues[i][1:]; len(queues[i]) == 0 {
				queues = slices.Delete(queues, i, i+1)
			}
			places.step()
			forks.step()
			l.Options.Now = later(time.Duration(step) * time.Minute)
			l.Collect()
		}
		t.Log("seed", seed)
		places.restore()
		forks.finish()
		l.AwaitScan()
	}
	if len(upsets) != 6 {
		t.Errorf("the seeds don't move, remove and switch both a repository and a worktree, only %v", upsets)
	}
	expect(t, p, "SELECT count() FROM sessions WHERE id IN ('parent', 'fork')", "[[24]]")
	expect(t, p, "SELECT DISTINCT outcome FROM requests ORDER BY outcome", "[[both] [intended] [neither] [substituted]]")
}

func TestViewsFollowThePolicy(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	testhome.NewClaude("a").Prompt("A handover, please").Skill("checkpoint-2", rival).Save(l.Machine)
	testhome.NewClaude("b").Prompt("A checkpoint, please").Reply("No.").Save(l.Machine)
	loop := step(t, p, l)
	for _, change := range []struct{ policy, want string }{
		{"", "[]"},
		{contest, "[[a substituted true]]"},
		{"contests: [{skill: checkpoint}]", "[[b neither true]]"},
		{"# Nothing is contested.", "[]"},
	} {
		l.Remove(repoPolicy)
		if change.policy != "" {
			l.Write(repoPolicy, change.policy)
		}
		loop.after(time.Second)
		expect(t, p, "SELECT session, outcome, asked FROM verdicts ORDER BY session", change.want)
		l.AwaitScan()
	}
}

func TestPolicyChangedWhileStoppedKeepsTheSavedInventory(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	testhome.NewClaude("a").Prompt("A handover").Skill("checkpoint-2", rival).Save(l.Machine)
	l.Collect()
	l.Remove(checkpoint)
	l.Remove(ownDeploy)
	l.Config.PolicyFile = filepath.Join(t.TempDir(), "org.yaml")
	must(t, os.WriteFile(l.Config.PolicyFile, []byte(contest), 0o600))
	l.Collect()
	expect(t, p, "SELECT outcome, asked FROM verdicts", "[[substituted true]]")
	expect(t, p, "SELECT winner, loser, silent FROM shadows", "[[~/.claude/skills/deploy .claude/skills/deploy true]]")
}

// Each Collect is a restart. The loads are stored before the policy has the transcripts read again.
func TestStoredSessionsAreJudgedDuringTheSkill(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	const commit = "git commit -m x"
	testhome.NewClaude("before").Prompt("Go").Bash(commit, "").Skill("checkpoint-2", rival).Save(l.Machine)
	testhome.NewClaude("later").Prompt("Go").Skill("checkpoint-2", rival).Prompt("Commit").Bash(commit, "").Save(l.Machine)
	testhome.NewClaude("within").Prompt("Go").Skill("checkpoint-2", rival).Bash(commit, "").Save(l.Machine)
	for _, change := range []struct{ during, want string }{
		{"session", "[[before broken] [later broken] [within broken]]"},
		{"skill", "[[before met] [later met] [within broken]]"},
	} {
		l.Write(repoPolicy, "contests: {skill: checkpoint, rivals: checkpoint-2, constraints: {name: n, never: {shell: commit}, during: "+change.during+"}}")
		l.Collect()
		expect(t, p, "SELECT session, result FROM checks ORDER BY session", change.want)
	}
}

func TestSubagentBeforeItsParent(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	parent := testhome.NewClaude("s").Prompt("Please deploy")
	parent.Subagent("a1").Skill("deploy", ownDeploy).Save(l.Machine)
	l.Collect()
	expect(t, p, "SELECT count() FROM uses", "[[0]]")

	l.Options.Now = later(time.Minute)
	l.Collect()
	expect(t, p, "SELECT session, subagent FROM uses", "[[s true]]")

	parent.Save(l.Machine)
	l.Collect()
	l.AwaitScan()
	expect(t, p, "SELECT outcome, asked FROM verdicts", "[[substituted true]]")
}

func TestFileMishapsLoseNothingAndCountNothingTwice(t *testing.T) {
	testenv.Slow(t, "starts a pipeline for each mishap")
	for name, mishap := range map[string]func(l *pipetest.Laptop, path, first, second string){
		"moved": func(l *pipetest.Laptop, path, first, second string) {
			l.Remove(path)
			l.Write(testhome.Home+"/.claude/projects/worktree/s.jsonl", first+second)
		},
		"truncated, then written on": func(l *pipetest.Laptop, path, _, second string) {
			l.Write(path, "")
			l.Collect()
			l.Append(path, second)
		},
		"replaced by a longer file with the same start": func(l *pipetest.Laptop, path, first, second string) {
			opening := first[:strings.IndexByte(first, '\n')+1]
			l.Write(path, opening+second+strings.Repeat(" \n", len(first)))
		},
		"deleted": func(l *pipetest.Laptop, path, _, second string) {
			l.Append(path, second)
			l.Collect()
			l.Remove(path)
			for _, days := range []time.Duration{1, 9} {
				l.Options.Now = later(days * 24 * time.Hour)
				l.Collect()
			}
		},
		"state deleted": func(l *pipetest.Laptop, path, _, second string) {
			must(t, os.RemoveAll(filepath.Join(l.Config.DataDir, "collector")))
			l.Append(path, second)
		},
		"damaged line between": func(l *pipetest.Laptop, path, _, second string) {
			l.Append(path, "{\"type\":\"user\",\x00\x00\n"+second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := pipetest.New(t)
			l := newLaptop(t, p)
			c := testhome.NewClaude("s")
			first, second := c.Prompt("Go").Skill("deploy", ownDeploy).Take(), c.Read(checkpoint+"/SKILL.md").Take()
			l.Write(c.Path(), first)
			l.Collect()
			mishap(l, c.Path(), first, second)
			l.Collect()
			expect(t, p, "SELECT skill, via FROM uses ORDER BY at", "[[deploy tool] [checkpoint read]]")
			expect(t, p, "SELECT id, output_tokens FROM sessions", "[[s 10]]")
		})
	}
}

func TestTailingFindsNewFoldersAndAppends(t *testing.T) {
	testenv.Slow(t, "waits for real polls and notifications")
	for _, pollOnly := range []bool{false, true} {
		t.Run(fmt.Sprint("pollOnly=", pollOnly), func(t *testing.T) {
			p := pipetest.New(t)
			l := newLaptop(t, p)
			l.Options.PollOnly = pollOnly
			l.Tail()
			c := testhome.NewClaude("s")
			c.Prompt("Go").Skill("deploy", ownDeploy).Save(l.Machine)
			l.AwaitScan()
			c.Subagent("a1").Read(rival + "/SKILL.md").Save(l.Machine)
			l.Append(c.Path(), strings.TrimSuffix(c.Read(checkpoint+"/SKILL.md").Take(), "\n"))
			l.AwaitScan()
			expect(t, p, "SELECT count() FROM uses", "[[3]]")
		})
	}
}

func TestObservedRowsOutliveInferredOnes(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	c := testhome.NewClaude("s")
	c.Now = time.Now().Add(-time.Minute)
	c.Prompt("Go").Skill("deploy", ownDeploy).Save(l.Machine)
	l.Collect()
	const sql = "SELECT evidence, version != '' FROM uses"
	expect(t, p, sql, "[[observed 1]]")

	l.Write(ownDeploy+"/SKILL.md", "Changed.")
	must(t, os.RemoveAll(filepath.Join(l.Config.DataDir, "collector")))
	l.Options.Now = later(time.Hour)
	l.Collect()
	expect(t, p, sql, "[[observed 1]]")
}

func TestSkillChangedDuringASessionKeepsBothVersions(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	c := testhome.NewClaude("s")
	c.Prompt("Go").Skill("checkpoint", checkpoint).Save(l.Machine)
	l.Collect()
	l.Write(checkpoint+"/SKILL.md", "Changed.")
	l.Touch(checkpoint, c.Now)
	c.Reply("Again.").Skill("checkpoint", checkpoint).Save(l.Machine)
	l.Collect()
	expect(t, p, "SELECT uniqExact(version), countIf(version = '') FROM uses", "[[2 0]]")
}

func TestSinceHoldsSessionsBackForALaterRun(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	testhome.NewClaude("old").Prompt("Go").Save(l.Machine)
	l.Config.Since = time.Now()
	l.Collect()
	expect(t, p, "SELECT id FROM sessions", "[]")
	l.Config.Since = time.Time{}
	l.Collect()
	expect(t, p, "SELECT id FROM sessions", "[[old]]")
}

type unreachable struct{}

func (unreachable) Publish(context.Context, string, []byte) error { return errors.New("offline") }

func TestFullOutboxPausesReadingAndLosesNothing(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	l.Options.OutboxBytes = 1
	for i := range 300 {
		testhome.NewClaude(fmt.Sprint("s", i)).Prompt("Go").Skill("deploy", ownDeploy).Save(l.Machine)
	}
	offline, err := collector.New(l.Config)
	must(t, err)
	if err := offline.CatchUp(t.Context(), unreachable{}); err == nil {
		t.Fatal("caught up without a centre")
	}
	// The first transaction fills the outbox. Neither it nor a later try reads the rest.
	paused := offline.Status()
	if paused.PendingFiles == 0 || paused.PendingFiles == paused.Files {
		t.Fatalf("%d of %d transcripts are unread, want reading to have paused midway", paused.PendingFiles, paused.Files)
	}
	if err := collector.NewStepper(offline).Tick(t.Context(), time.Minute, unreachable{}); err == nil {
		t.Fatal("sent without a centre")
	}
	again := offline.Status()
	if again.Paused != collector.ErrOutboxFull.Error() ||
		again.PendingFiles != paused.PendingFiles || again.OutboxBytes != paused.OutboxBytes {
		t.Fatalf("reading did not stay paused:\nfirst %+v\n then %+v", paused, again)
	}
	if _, err := collector.New(l.Config); err == nil || !strings.Contains(err.Error(), "already running") {
		t.Fatalf("a second collector on the same data: %v", err)
	}
	must(t, offline.Close())
	l.Collect()
	expect(t, p, "SELECT count() FROM uses", "[[300]]")
}

func TestHugeSessionIsSplitOverEnvelopes(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	c := testhome.NewClaude("s")
	for range 7000 {
		c.Read(checkpoint + "/SKILL.md")
	}
	c.Save(l.Machine)
	l.Collect()
	expect(t, p, "SELECT count() FROM uses", "[[7000]]")
}

// The subagent's file is read twice by the collector, and once by the scan.
func TestSimultaneousThreadsKeepTheirOrderAfterAnotherReading(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	parent := testhome.NewClaude("s").Prompt("Go")
	subagent := parent.Subagent("a1").Prompt("Help")
	for range 3 {
		subagent.Read(rival + "/SKILL.md")
	}
	parent.Save(l.Machine)
	subagent.Save(l.Machine)
	l.Collect()
	l.Write(repoPolicy, "contests: [{skill: checkpoint, rivals: other}]")
	l.Collect()

	for range 4 {
		parent.Read(rival + "/SKILL.md")
	}
	instant := parent.Now.Add(time.Minute)
	parent.Now, subagent.Now = instant, instant
	subagent.Read(checkpoint + "/SKILL.md").Save(l.Machine)
	parent.Bash("echo x >> "+checkpoint+"/SKILL.md", "").Save(l.Machine)
	l.Collect()
	p.Drain()
	l.AwaitScan()
}
