package scanreport

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// These keep the estimates to a few that a person will read.
const (
	maxJobs   = 5
	maxRivals = 2
	maxPairs  = 3
)

// owner is the place whose policy can settle a skill's requests.
type owner struct {
	// dir is a repository's root, or else the home. Of several clones it is the latest one used.
	dir string
	// repo is empty for the home.
	repo string
}

func ownerOf(report *session.Report, scope schema.Scope) owner {
	if scope == schema.ScopeProject || scope == schema.ScopeNested {
		return owner{report.RepoRoot, report.Repo}
	}
	return owner{dir: report.Home}
}

// job is one skill's requests.
type job struct {
	owner
	skill, copy string
	isTeams     bool
	outcomes    map[schema.Outcome]int
	// offers counts how the skill was offered where it didn't run.
	offers map[schema.Offer]int
	// rivals counts, under a name and a copy, the times that it ran instead and that it ran as well.
	rivals tally
}

// The columns of job.rivals.
const (
	ranInstead = iota
	ranAsWell
)

func (j *job) total() (n int) {
	for _, count := range j.outcomes {
		n += count
	}
	return n
}

func (j *job) missed() int { return j.total() - j.outcomes[schema.OutcomeIntended] }

// requests is a history's estimates, added up.
type requests struct {
	jobs  map[[3]string]*job
	pairs map[[3]string]*pair
}

func (r *requests) add(report *session.Report) {
	for _, request := range report.Requests {
		owner := ownerOf(report, request.Scope)
		key := [3]string{request.Skill, owner.repo, where(report, request.Dir, request.Scope)}
		j := r.jobs[key]
		if j == nil {
			j = &job{skill: request.Skill, copy: key[2], outcomes: map[schema.Outcome]int{}, offers: map[schema.Offer]int{}, rivals: tally{}}
			j.isTeams = owner.repo != "" || request.Scope == schema.ScopeManaged
			r.jobs[key] = j
		}
		j.owner = owner
		j.outcomes[request.Outcome]++
		rival := [3]string{request.Instead, where(report, request.InsteadDir, request.InsteadScope)}
		if request.InsteadDir == "" {
			rival[1] = request.Instead + " " + rival[1]
		}
		switch request.Outcome {
		case schema.OutcomeSubstituted:
			j.rivals.add(rival, ranInstead)
			j.offers[request.Offered]++
		case schema.OutcomeBoth:
			j.rivals.add(rival, ranAsWell)
		case schema.OutcomeNeither:
			j.offers[request.Offered]++
		}
	}
	r.addPairs(report)
}

// worst returns the jobs that were missed, the worst first. It leaves out those
// of which a declared contest's verdicts say all.
func (r *requests) worst(o *Options) (jobs []*job) {
	for _, key := range slices.SortedFunc(maps.Keys(r.jobs), compareKeys) {
		j := r.jobs[key]
		isNews := func(rival [3]string) bool { return !o.declaresRival(j.dir, j.skill, rival[0]) }
		if j.missed() > 0 && (o.contestOf(j.dir, j.skill) == nil || slices.ContainsFunc(j.rivals.ranked(), isNews)) {
			jobs = append(jobs, j)
		}
	}
	teamsFirst := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(jobs, func(a, b *job) int {
		return cmp.Or(
			b.outcomes[schema.OutcomeSubstituted]-a.outcomes[schema.OutcomeSubstituted],
			b.outcomes[schema.OutcomeBoth]-a.outcomes[schema.OutcomeBoth],
			teamsFirst[a.isTeams]-teamsFirst[b.isTeams],
			b.missed()-a.missed())
	})
	return jobs
}

func compareKeys(a, b [3]string) int { return slices.Compare(a[:], b[:]) }

func writeJobs(w io.Writer, jobs []*job, o *Options) {
	for _, j := range jobs[:min(len(jobs), maxJobs)] {
		fmt.Fprintf(w, "  %s\n", safetext.Line(j.sentence()))
		if n := j.offers[schema.OfferBare]; n > 0 {
			fmt.Fprintf(w, "    In %d of the misses, the model was shown its name without its description.\n", n)
		}
		if n := j.offers[schema.OfferHidden]; n > 0 {
			fmt.Fprintf(w, "    In %d of the misses, it was hidden from the model.\n", n)
		}
		o.writeSteps(w, "    ", j.steps(o))
	}
	if len(jobs) > maxJobs {
		fmt.Fprintf(w, "  and %d more; --format csv has them all\n", len(jobs)-maxJobs)
	}
}

func (j *job) sentence() string {
	parts := []string{fmt.Sprintf("it ran %d", j.outcomes[schema.OutcomeIntended])}
	if j.outcomes[schema.OutcomeBoth] > 0 {
		parts[0] = fmt.Sprintf("it ran alone %d", j.outcomes[schema.OutcomeIntended])
	}
	for column, verb := range []string{ranInstead: "ran instead", ranAsWell: "ran as well"} {
		others := 0
		for i, rival := range j.rivals.ranked() {
			if n := j.rivals[rival][column]; i >= maxRivals {
				others += n
			} else if n > 0 {
				parts = append(parts, fmt.Sprintf("%s %s %d", rival[1], verb, n))
			}
		}
		if others > 0 {
			parts = append(parts, fmt.Sprintf("others %s %d", verb, others))
		}
	}
	if n := j.outcomes[schema.OutcomeNeither]; n > 0 {
		parts = append(parts, fmt.Sprintf("nothing ran %d", n))
	}
	return fmt.Sprintf("You asked for %s's job %s: %s.", j.skill, output.Plural(j.total(), "time"), strings.Join(parts, ", "))
}

// steps settle the worst rival that is not yet declared. A copy of the skill's
// own name is a rival whatever a policy says.
func (j *job) steps(o *Options) []step {
	for _, rival := range j.rivals.ranked() {
		if !strings.EqualFold(rival[0], j.skill) && !o.declaresRival(j.dir, j.skill, rival[0]) {
			return []step{declare(j.dir, j.skill, rival[0], "if they do one job"), dismiss(j.dir, j.skill, rival[0])}
		}
	}
	return []step{j.explain("the prompts, and what to do")}
}

func (j *job) explain(why string) step {
	return step{"explain " + safetext.Argument(j.skill, "SKILL") + " " + safetext.Argument(j.dir, "DIR"), why}
}
