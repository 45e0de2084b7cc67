package scanreport

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

// Options are what a summary needs beside the scan.
type Options struct {
	Home     string
	Warnings int
	// Policy gives the policy in force in a repository.
	Policy func(repoRoot string) *policy.Policy
	// Flags, already quoted, point a suggested command at the machine that was scanned.
	Flags []string
}

// contestOf returns nil where no policy of dir declares the skill.
func (o *Options) contestOf(dir, skill string) *policy.Contest { return o.Policy(dir).ContestOf(skill) }

func (o *Options) declaresRival(dir, skill, rival string) bool {
	contest := o.contestOf(dir, skill)
	return contest != nil && (contest.IsRival(rival) || strings.EqualFold(skill, rival))
}

// step is a command to suggest, without the program's name, and the reason to run it.
type step struct{ command, why string }

func declare(dir, skill, rival, why string) step {
	return step{fmt.Sprintf("init %s --contest %s --rival %s",
		safetext.Argument(dir, "DIR"), safetext.Argument(skill, "SKILL"), safetext.Argument(rival, "RIVAL")), why}
}

func dismiss(dir, a, b string) step {
	names := safetext.Argument(a, "SKILL") + "," + safetext.Argument(b, "OTHER")
	return step{fmt.Sprintf("init %s --not-rivals %s", safetext.Argument(dir, "DIR"), names), "if their jobs differ"}
}

// writeSteps gives each reason as a shell's comment, so that a whole line can be pasted.
func (o *Options) writeSteps(w io.Writer, indent string, steps []step) {
	program := strings.Join(append([]string{"skilltail"}, o.Flags...), " ")
	width := 0
	for _, s := range steps {
		width = max(width, runewidth.StringWidth(s.command))
	}
	for _, s := range steps {
		fmt.Fprintf(w, "%s%s %s  # %s\n", indent, program, runewidth.FillRight(s.command, width), s.why)
	}
}

// writeNextSteps offers the commands that fit what was found, the most pressing first.
func (s *summary) writeNextSteps(w io.Writer, missedJobs []*job, o *Options) {
	var steps []step
	explain := func(skill, why string) {
		steps = append(steps, step{"explain " + safetext.Argument(skill, "SKILL"), why})
	}
	switch missed := s.mostMissed(); {
	case len(s.silent) > 0:
		worst := s.silent.ranked()[0]
		why := fmt.Sprintf("in its project: turn off %s, so that the team's %s runs", safetext.Line(worst[1]), safetext.Line(worst[0]))
		steps = append(steps, step{"tidy", why})
		explain(worst[0], "in its project: how the copies differ, and why that one wins")
	case missed != "":
		explain(missed, "in its project: why it did not run, and what to do")
	case len(missedJobs) > 0:
		explain(missedJobs[0].skill, "in its project: the prompts that asked for it, and what ran")
	case len(s.otherShadows) > 0:
		explain(s.otherShadows.ranked()[0][0], "in its project: which copy wins in each agent")
	}
	steps = append(steps, step{"doctor", "likely rivals under other names, and faults in your skills"})
	if !s.declared {
		steps = append(steps, step{"init", "a starter policy, which turns estimates into verdicts"})
	}
	o.writeSteps(w, "  ", append(steps, step{"up", "charts of all this, kept live"}))
}

// mostMissed returns the contest whose intended skill most often didn't run, or "".
func (s *summary) mostMissed() (contest string) {
	most := 0
	for _, key := range s.contests.ranked() {
		if substituted, neither := s.contests[key][2], s.contests[key][4]; substituted+neither > most {
			contest, most = key[0], substituted+neither
		}
	}
	return contest
}
