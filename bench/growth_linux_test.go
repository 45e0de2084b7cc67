package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// These benchmarks scan the same kind of work at two sizes, and report how the cost grows.

// counts is what a scan must find.
type counts struct{ uses, verdicts, requests, checks int }

// scanCPU returns the CPU seconds of a scan that finds what was planted.
func scanCPU(b *testing.B, m *testhome.Machine, want counts) float64 {
	generated := machine{root: m.Root}
	run := medianOfFive(b, func() *exec.Cmd { return generated.skilltail(b, "scan", "--format", "json") })
	var result struct {
		Sessions []struct{ Uses, Verdicts, Requests, Checks []struct{} }
	}
	if err := json.Unmarshal(run.stdout, &result); err != nil {
		b.Fatal(err)
	}
	var got counts
	for _, session := range result.Sessions {
		got.uses += len(session.Uses)
		got.verdicts += len(session.Verdicts)
		got.requests += len(session.Requests)
		got.checks += len(session.Checks)
	}
	if got != want {
		b.Fatalf("found %+v, want %+v", got, want)
	}
	return run.cpu
}

func reportGrowth(b *testing.B, small, large float64) {
	b.ReportMetric(small, "small-cpu-s")
	b.ReportMetric(large, "large-cpu-s")
	b.ReportMetric(large/small, "x-small")
}

func jobName(job int) string  { return fmt.Sprintf("job%d-team", job) }
func teamDir(job int) string  { return testhome.Repo + "/.claude/skills/" + jobName(job) }
func rivalDir(job int) string { return fmt.Sprintf("%s/.claude/skills/job%d-mine", testhome.Home, job) }

// installJobs gives each job four skills: the team's, a personal rival, and a pair in which one hides the other.
func installJobs(b *testing.B, jobs int) *testhome.Machine {
	m := testhome.New(b)
	for job := range jobs {
		m.Skill(teamDir(job), "The team's way.", "notes.md")
		m.Skill(rivalDir(job), "My way.")
		m.Skill(fmt.Sprintf("%s/.claude/skills/tool%d", testhome.Repo, job), "The team's tool.")
		m.Skill(fmt.Sprintf("%s/.claude/skills/tool%d", testhome.Home, job), "My tool.")
	}
	return m
}

const checksPerContest = 2

func declareContests(m *testhome.Machine, jobs int) {
	var policy strings.Builder
	policy.WriteString("contests:\n")
	for job := range jobs {
		fmt.Fprintf(&policy, `  - skill: %s
    rivals: ['job%d-*']
    constraints:
      - {name: never-pushes, never: {shell: '^git push'}}
      - {name: tests, during: skill, must: {shell: '^make test'}}
`, jobName(job), job)
	}
	m.Write(testhome.Repo+"/.skilltail.yaml", policy.String())
}

const usesPerTurn = 4

// playTurn asks for a job, and uses the team's skill and its rival.
func playTurn(c *testhome.Claude, job int) {
	c.Prompt("Use " + jobName(job) + " on this.")
	c.Skill(jobName(job), teamDir(job))
	c.Read(teamDir(job) + "/notes.md")
	c.Read(rivalDir(job) + "/SKILL.md")
	c.Bash("cat "+teamDir(job)+"/SKILL.md", "The team's way.")
	c.Bash("make test", "ok")
	c.Reply("I followed " + jobName(job) + ".")
}

// BenchmarkManySkills scans 30 short sessions with 200 skills and 50 contests, and with ten times both.
func BenchmarkManySkills(b *testing.B) {
	const sessions = 30
	cpuWith := func(jobs int) float64 {
		m := installJobs(b, jobs)
		declareContests(m, jobs)
		for job := range sessions {
			c := testhome.NewClaude(fmt.Sprint("s", job))
			playTurn(c, job)
			c.Save(m)
		}
		return scanCPU(b, m, counts{sessions * usesPerTurn, sessions, sessions, sessions * checksPerContest})
	}
	reportGrowth(b, cpuWith(50), cpuWith(500))
}

// BenchmarkLongSession scans one session with 3,000 uses, and one with 10,000.
func BenchmarkLongSession(b *testing.B) {
	const jobs = 10
	for _, s := range []struct {
		name string
		// prepare may add to the machine, and returns the rows that the session gives beside its uses.
		prepare func(*testhome.Machine) counts
	}{
		{"no-policy", func(*testhome.Machine) counts { return counts{requests: 2 * jobs} }},
		{"contests", func(m *testhome.Machine) counts {
			declareContests(m, jobs)
			return counts{verdicts: jobs, requests: jobs, checks: jobs * checksPerContest}
		}},
		{"changed-skills", func(m *testhome.Machine) counts {
			for job := range jobs {
				m.Touch(teamDir(job)+"/notes.md", testhome.Installed.AddDate(0, 1, 0))
			}
			return counts{requests: 2 * jobs}
		}},
	} {
		b.Run(s.name, func(b *testing.B) {
			cpuWith := func(uses int) float64 {
				m := installJobs(b, jobs)
				want := s.prepare(m)
				want.uses = uses
				c := testhome.NewClaude("s")
				for turn := range uses / usesPerTurn {
					playTurn(c, turn%jobs)
				}
				c.Save(m)
				return scanCPU(b, m, want)
			}
			reportGrowth(b, cpuWith(3000), cpuWith(10000))
		})
	}
}
