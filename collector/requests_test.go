package collector_test

import (
	"path"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	teamReview = testhome.Repo + "/.claude/skills/code-review"
	ownReview  = testhome.Home + "/.claude/skills/review"
)

// installReviewers adds two skills with one job and different names.
func installReviewers(m *testhome.Machine) {
	for dir, description := range map[string]string{
		teamReview: "Review code changes against the team's checklist. Use when asked for a code review of a pull request.",
		ownReview:  "Review code changes for bugs. Use when asked for a code review of a diff or pull request.",
	} {
		m.Write(dir+"/SKILL.md", "---\nname: "+path.Base(dir)+"\ndescription: "+description+"\n---\n")
		m.Touch(dir, testhome.Installed)
	}
}

func TestRequestsAreRevisedAndRetractedAsASessionGoesOn(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	installReviewers(l.Machine)
	loop := step(t, p, l)
	c := testhome.NewClaude("s")
	then := func(want string) {
		t.Helper()
		c.Save(l.Machine)
		loop.after(time.Hour)
		expect(t, p, "SELECT skill, outcome, instead_dir FROM requests ORDER BY skill", want)
		l.AwaitScan()
	}

	// A prompt that the person interrupts turns out to be no request.
	c.Prompt("Do a code review of my changes")
	then("[[code-review neither ]]")
	c.Prompt("Wait, what time is it?").Reply("Noon.")
	then("[]")

	c.Prompt("Do a code review of my changes").Skill("review", ownReview)
	then("[[code-review substituted ~/.claude/skills/review]]")
	c.Skill("code-review", teamReview)
	then("[[code-review both ~/.claude/skills/review]]")

	l.Write(repoPolicy, "not_rivals: [[code-review, review]]\n")
	then("[[code-review intended ] [review intended ]]")
}

func TestRequestsOutliveTheirSkillsAndTranscript(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	installReviewers(l.Machine)
	c := testhome.NewClaude("s")
	c.Prompt("Do a code review of my changes").Skill("review", ownReview).Save(l.Machine)
	l.Collect()
	const sql, want = "SELECT skill, outcome, instead FROM requests", "[[code-review substituted review]]"
	expect(t, p, sql, want)

	// The new policy has the transcript read again.
	l.Remove(teamReview)
	l.Write(repoPolicy, contest)
	l.Collect()
	expect(t, p, sql, want)

	l.Remove(c.Path())
	l.Collect()
	expect(t, p, sql, want)
}
