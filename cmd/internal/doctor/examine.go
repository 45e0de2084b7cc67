package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// examination is one run of Examine.
type examination struct {
	machine *transcript.Machine
	report  *Report
	policy  *policy.Policy
	views   []view
	entries []*entry
	// byDir finds an entry by any path that an agent knows it under.
	byDir map[string]*entry
}

// view is what one agent finds.
type view struct {
	agent     *agent.Agent
	inventory *skills.Inventory
	session.Assessment
}

// entry is a Skill with what is needed to examine it.
type entry struct {
	Skill
	doc skills.Document
}

// Examine looks at the skills that each of the machine's agents would find in a
// session started in dir, a folder on the machine's host. Files that can't be
// read go to the machine's reporter; see Report.AddFaults.
func Examine(machine *transcript.Machine, dir string) *Report {
	report := &Report{
		Dir: dir, Repo: machine.Skills.Repo(dir).Root, Home: machine.Host.Home, disk: machine.Host.Disk,
		Skills: []Skill{}, Rivals: []Rival{}, Findings: []Finding{}, Listings: []Listing{},
	}
	x := &examination{machine: machine, report: report, policy: machine.Policies.For(report.Repo), byDir: map[string]*entry{}}
	x.survey()
	for _, e := range x.entries {
		report.Skills = append(report.Skills, e.Skill)
		x.checkSpecification(e)
	}
	for _, v := range x.views {
		x.checkShadows(v)
		x.checkSameNames(v)
		x.checkListing(v)
	}
	x.checkResolution()
	x.suggestRivals()
	report.mergeFindings()
	return report
}

func (x *examination) survey() {
	byReal := map[string]*entry{}
	for _, a := range x.machine.Agents {
		v := view{agent: a, inventory: x.machine.Skills.Inventory(a, x.report.Dir, nil)}
		v.Assessment = session.Assess(v.inventory, x.policy)
		x.views = append(x.views, v)
		x.report.Agents = append(x.report.Agents, a.Name)
		for i := range v.inventory.Copies {
			c := &v.inventory.Copies[i]
			if c.Scope == schema.ScopeBundled {
				continue
			}
			e := byReal[c.Real]
			if e == nil {
				e = x.newEntry(c)
				byReal[c.Real], x.entries = e, append(x.entries, e)
			} else if x.byDir[c.Dir] == nil {
				e.Links = append(e.Links, c.Dir)
			}
			x.byDir[c.Dir] = e
			if !slices.ContainsFunc(e.Agents, func(seen Availability) bool { return seen.Agent == a.Name }) {
				e.Agents = append(e.Agents, Availability{
					Agent: a.Name, Key: c.Key, Standing: c.Standing,
					Hidden: v.ShadowOf(c) != nil, presented: v.StandingOf(c),
				})
			}
		}
	}
	slices.SortFunc(x.entries, func(a, b *entry) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Dir, b.Dir)) })
}

func (x *examination) newEntry(c *skills.Copy) *entry {
	doc, files := x.machine.Skills.Document(c)
	file := c.Dir
	if c.HasFolder() {
		name := skills.InstructionsFile
		for _, f := range files {
			if strings.EqualFold(f.Rel, skills.InstructionsFile) {
				if name = f.Rel; name == skills.InstructionsFile {
					break
				}
			}
		}
		file = paths.Join(c.Dir, name)
	}
	return &entry{doc: doc, Skill: Skill{
		copy: c, repo: x.machine.Skills.Repo(x.report.Dir),
		Name: c.Name, Dir: c.Dir, File: file, Scope: c.Scope, Version: c.Version,
		DeclaredName: cmp.Or(strings.TrimSpace(doc.Fields["name"]), c.Name),
		Description:  strings.TrimSpace(doc.Fields["description"]),
		Body:         doc.Body, BodyTokens: int(skills.Tokens(len(doc.Body))),
	}}
}

func (x *examination) add(f Finding) { x.report.Findings = append(x.report.Findings, f) }

// short writes a path relative to the repository, or else to the home folder.
func (r *Report) short(path string) string {
	if _, holdsHome := paths.Within(r.Repo, r.Home); !holdsHome && path != "" {
		if rel, ok := paths.Within(r.Repo, path); ok {
			return rel
		}
	}
	return output.ShortPath(r.Home, path)
}

// AddFaults makes findings of the faults that were reported during the
// examination, such as a broken policy, unless a finding already covers the file.
func (r *Report) AddFaults(faults []fault.Fault) {
	covered := map[string]bool{}
	for _, f := range r.Findings {
		if f.Rule == Unreadable || f.Rule == FileName {
			covered[f.File] = true
		}
	}
	for _, f := range faults {
		if !covered[f.File] {
			finding := Unreadable.about(f.Cause)
			if strings.HasPrefix(f.Cause, skills.NoVersionCause) {
				finding = NoVersion.about(f.Cause)
			}
			finding.File, finding.Line = f.File, f.Line
			r.Findings = append(r.Findings, finding)
		}
	}
	r.mergeFindings()
}

// mergeFindings sorts the findings, and joins those that differ only in their agents.
func (r *Report) mergeFindings() {
	order := func(a, b Finding) int {
		return cmp.Or(b.Severity.rank()-a.Severity.rank(), cmp.Compare(a.File, b.File), a.Line-b.Line,
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(r.Findings, order)
	merged := r.Findings[:0]
	for _, f := range r.Findings {
		if last := len(merged) - 1; last >= 0 && order(merged[last], f) == 0 {
			merged[last].Agents = slices.Compact(append(merged[last].Agents, f.Agents...))
		} else {
			merged = append(merged, f)
		}
	}
	r.Findings = merged
}
