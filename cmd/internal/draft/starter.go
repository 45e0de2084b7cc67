// Package draft drafts a first policy from what doctor found: a contest for each
// skill that has a rival, with the constraints that its own sentences spell out.
package draft

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/schema"
)

const (
	maxConstraints  = 8
	maxCommentBytes = 300
	// maxDraftBytes keeps a draft within all of a policy's limits.
	maxDraftBytes = 128 << 10
)

const opening = `# Which skill is meant for which job. Remove any rival that does another job.
# To adopt a contest's examples, reword or translate them as people ask, and remove their "# ".
# To have a contest's rivals refused, add "guard: deny" to it and run "skilltail hook install".
contests:
`

// Policy is a drafted policy.
type Policy struct {
	// Text is a valid policy. It names no skill's folder, as it is meant to be committed.
	Text string
	// Skills counts those that could have had a contest, and LeftOut those that
	// have a rival but a name or a size that a policy can't hold.
	Skills, LeftOut       int
	Contests, Constraints int
}

// Draft declares a contest for each of the team's skills that has a rival, or in
// the home folder for each such personal one. JobOf gives what a skill says of its job.
func Draft(report *doctor.Report, jobOf func(*doctor.Skill) intent.Skill) Policy {
	scopes := []schema.Scope{schema.ScopeManaged, schema.ScopeProject, schema.ScopeNested}
	if report.Repo == report.Home {
		scopes = []schema.Scope{schema.ScopeManaged, schema.ScopePersonal}
	}
	drafted := Policy{Text: opening}
	seen := map[string]bool{}
	var declared []*contest
	for _, scope := range scopes {
		for _, skill := range report.Skills {
			name := strings.ToLower(skill.Name)
			if skill.Scope != scope || seen[name] {
				continue
			}
			seen[name] = true
			drafted.Skills++
			c := contestOf(report, &skill, declared)
			if len(c.notes) == 0 {
				continue
			}
			c.job = jobOf(&skill)
			if drafted.add(c) {
				declared = append(declared, c)
			}
		}
	}
	return drafted
}

// add reports whether the policy can hold the contest.
func (p *Policy) add(c *contest) bool {
	text := c.text()
	_, err := policy.Parse(policy.FileName, []byte(opening+text))
	if err != nil || len(p.Text)+len(text) > maxDraftBytes {
		p.LeftOut++
		return false
	}
	if p.Contests > 0 {
		p.Text += "\n"
	}
	p.Text += text
	p.Contests++
	p.Constraints += len(c.constraints)
	return true
}

// contest is a skill, with what a draft says of it.
type contest struct {
	skill *doctor.Skill
	job   intent.Skill
	// notes say why each rival is one.
	rivals, notes []string
	constraints   []constraint
}

func (c *contest) holds(name string) bool {
	isNamed := func(glob string) bool { return strings.EqualFold(glob, asGlob(name)) }
	return strings.EqualFold(c.skill.Name, name) || slices.ContainsFunc(c.rivals, isNamed)
}

// contestOf leaves out a pair that a declared contest already holds, as only one skill can be meant for a job.
func contestOf(report *doctor.Report, skill *doctor.Skill, declared []*contest) *contest {
	c := &contest{skill: skill}
	if slices.ContainsFunc(report.Skills, func(other doctor.Skill) bool { return isDifferingCopy(skill, &other) }) {
		c.notes = append(c.notes, fmt.Sprintf("A differing copy of this name is a rival: see `skilltail explain %s`.", skill.Name))
	}
	for _, pair := range report.Rivals {
		other := pair.BName
		if strings.EqualFold(other, skill.Name) {
			other = pair.AName
		} else if !strings.EqualFold(pair.AName, skill.Name) {
			continue
		}
		holdsBoth := func(earlier *contest) bool { return earlier.holds(skill.Name) && earlier.holds(other) }
		if c.holds(other) || slices.ContainsFunc(declared, holdsBoth) {
			continue
		}
		c.rivals = append(c.rivals, asGlob(other))
		c.notes = append(c.notes, other+": "+pair.Reason)
	}
	if len(c.notes) > 0 {
		found := constraintsOf(skill.Name, skill.Body)
		c.constraints = found[:min(len(found), maxConstraints)]
	}
	return c
}

// isDifferingCopy reports whether one agent finds both skills, under one name and with different files.
func isDifferingCopy(skill, other *doctor.Skill) bool {
	if !strings.EqualFold(skill.Name, other.Name) || skill.Version == other.Version {
		return false
	}
	return slices.ContainsFunc(skill.Agents, func(a doctor.Availability) bool {
		return slices.ContainsFunc(other.Agents, func(b doctor.Availability) bool { return a.Agent == b.Agent })
	})
}

// asGlob returns a glob for a name, in which ? stands for each character that a list of rivals gives a meaning.
func asGlob(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`*[]{}\,;`, r) || !strconv.IsPrint(r) {
			return '?'
		}
		return r
	}, name)
}

func (c *contest) text() string {
	const indent = "    "
	var b strings.Builder
	b.WriteString("  - skill: " + scalar(c.skill.Name) + "\n")
	if c.skill.Scope == schema.ScopePersonal {
		b.WriteString(indent + "scope: personal\n")
	}
	for _, note := range c.notes {
		b.WriteString(comment(indent, note))
	}
	if len(c.rivals) > 0 {
		b.WriteString(indent + "rivals: " + list(c.rivals) + "\n")
	}
	b.WriteString(draftExamples(indent, c.job))
	if len(c.constraints) > 0 {
		b.WriteString(indent + "constraints:\n")
	}
	for _, found := range c.constraints {
		matcher := "shell: " + list(found.shell)
		if len(found.write) > 0 {
			matcher = "write: " + list(found.write)
		}
		b.WriteString(comment(indent+"  ", found.sentence))
		b.WriteString(indent + "  - name: " + found.name() + "\n")
		b.WriteString(indent + "    during: skill\n")
		b.WriteString(indent + "    " + found.verb() + ": {" + matcher + "}\n")
	}
	return b.String()
}

// comment keeps other people's text from ending the comment or spoiling the file.
func comment(indent, text string) string {
	if len(text) > maxCommentBytes {
		text = safetext.Cut(text, maxCommentBytes) + "…"
	}
	return indent + "# " + strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, text) + "\n"
}

// scalar writes a text in quotes, as YAML gives some words meanings of its own.
func scalar(text string) string {
	if strings.Contains(text, `\`) && !strings.Contains(text, "'") && strconv.CanBackquote(text) {
		return "'" + text + "'" // a pattern reads better without doubled backslashes
	}
	return strconv.Quote(text)
}

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = scalar(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Save writes a policy to file, a path on this machine. Only with force does it
// replace what is there, and then a link itself rather than what it leads to.
func Save(file, text string, force bool) error {
	if _, err := os.Lstat(file); err == nil && !force {
		return fmt.Errorf("%q exists; see the draft with --dry-run, or replace the file with --force", file)
	}
	if err := atomicfile.WriteForOwner(file, []byte(text), 0o644); err != nil {
		return fmt.Errorf("%q can't be written: %w; print the draft with --dry-run instead", file, disk.Cause(err))
	}
	return nil
}
