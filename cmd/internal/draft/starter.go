// Package draft drafts a first policy from what doctor found. All that is a
// guess, such as a likely rival, is a comment until a person adopts it.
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
	maxDemands       = 8
	maxCommentBytes  = 300
	roomForTheEnding = 4 << 10
)

const opening = `# Which skill is meant for which job. ` + "`skilltail scan`" + ` shows the effect of an edit
# on the sessions that you already have. To adopt a suggestion, remove its "# ".
#
# A contest takes:
#   rivals       names or globs; a differing copy of the same name is always one
#   examples     prompts that ask for the job, as plain sentences in any language;
#                not_examples are some that don't. The skill's own text counts too.
#   when         RE2 patterns for the prompts that ask, in place of that estimate
#   guard        off, warn or deny a rival, after ` + "`skilltail hook install`" + `
#   constraints  what a session must or must never do, for ` + "`skilltail check`" + `:
#                {shell: '^git push'}, {write: 'notes/*'} or {reply: 'Done'}

contests:
`

const example = `  # - skill: deploy
  #   scope: personal
  #   rivals: ['ship-*']
`

const ending = `
# The hook enforces rules whatever skill runs.
# rules:
#   - name: no-force-push
#     never: {shell: '^git push .*--force'}

# Skills that only look alike, which scan and doctor are not to pair again.
# not_rivals: [[pdf, docx]]
`

// Draft returns a valid policy, and how many contests it declares: one for each
// of the team's skills, or in the home folder for each personal one. It names no
// path, as the file is meant to be committed. JobOf gives what a skill says of its job.
func Draft(report *doctor.Report, jobOf func(*doctor.Skill) intent.Skill) (text string, contests int) {
	var b strings.Builder
	b.WriteString(opening)
	scopes := []schema.Scope{schema.ScopeManaged, schema.ScopeProject, schema.ScopeNested}
	if report.Repo == report.Home {
		scopes = []schema.Scope{schema.ScopeManaged, schema.ScopePersonal}
	}
	seen := map[string]bool{}
	for _, scope := range scopes {
		for _, skill := range report.Skills {
			name := strings.ToLower(skill.Name)
			if skill.Scope != scope || seen[name] {
				continue
			}
			seen[name] = true
			contest := draftContest(report, &skill, jobOf(&skill))
			if b.Len()+len(contest) > policy.MaxBytes-roomForTheEnding {
				b.WriteString("  # More skills are left out, as a policy can't be larger.\n")
				return b.String() + ending, contests
			}
			if _, err := policy.Parse(policy.FileName, []byte("contests:\n"+contest)); err != nil {
				b.WriteString(comment("  ", "Left out, as a policy can't name it: "+strconv.QuoteToASCII(skill.Name)))
				continue
			}
			if contests++; contests > 1 {
				b.WriteByte('\n')
			}
			b.WriteString(contest)
		}
	}
	if contests == 0 {
		b.WriteString(example)
	}
	return b.String() + ending, contests
}

func draftContest(report *doctor.Report, skill *doctor.Skill, job intent.Skill) string {
	const indent = "    "
	text := "  - skill: " + scalar(skill.Name) + "\n"
	if skill.Scope == schema.ScopePersonal {
		text += indent + "scope: personal\n"
	}
	for _, finding := range report.Findings {
		if finding.Rule == doctor.SilentShadow && finding.Dir == skill.Dir {
			text += comment(indent, fmt.Sprintf("A differing copy hides this one in %s: see `skilltail explain %s`.", strings.Join(finding.Agents, ", "), skill.Name))
		}
	}
	var rivals []string
	for _, pair := range report.Rivals {
		other := pair.BName
		if strings.EqualFold(other, skill.Name) {
			other = pair.AName
		} else if !strings.EqualFold(pair.AName, skill.Name) {
			continue
		}
		if !slices.Contains(rivals, scalar(other)) {
			rivals = append(rivals, scalar(other))
			text += comment(indent, fmt.Sprintf("# %s may do the same job: %s", other, pair.Reason))
		}
	}
	text += indent + "# rivals: [" + strings.Join(rivals, ", ") + "]\n"
	text += draftExamples(indent, job)
	text += indent + "# guard: warn\n"

	found, uses := demands(skill.Body), map[string]int{}
	if len(found) > 0 {
		text += indent + "# constraints:\n"
	}
	for _, d := range found[:min(len(found), maxDemands)] {
		name, verb := d.name(), "must"
		if uses[name]++; uses[name] > 1 {
			name += "-" + strconv.Itoa(uses[name])
		}
		if d.forbids {
			verb = "never"
		}
		text += comment(indent, "  # "+d.sentence) + comment(indent, "  - name: "+name) + comment(indent, "    "+verb+": {shell: [], write: [], reply: []}")
	}
	if len(found) > maxDemands {
		text += comment(indent, fmt.Sprintf("  # The skill has %d more such sentences.", len(found)-maxDemands))
	}
	return text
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

// scalar writes a name in quotes, as YAML gives some words meanings of its own.
func scalar(name string) string { return strconv.Quote(name) }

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
