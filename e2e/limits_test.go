//go:build unix

package e2e

import (
	"os"
	"path"
	"strings"
	"syscall"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	refusedTranscript = testhome.Home + "/.claude/projects/other/t.jsonl"
	refusedSkill      = testhome.Repo + "/.claude/skills/odd/SKILL.md"
	refusedPolicy     = testhome.Repo + "/.skilltail.yaml"
)

// wantOneRefusal checks that a scan warns of just one file, and still finds the
// two uses that the machine holds.
func wantOneRefusal(t *testing.T, m *testhome.Machine, texts ...string) {
	t.Helper()
	out := run(t, append(m.Flags(), "scan")...).want(t, 0, append(texts, "2 skill uses")...)
	if strings.Count(out.stderr, "warning: /") != 1 {
		t.Errorf("want a warning for one file:\n%s", out.stderr)
	}
}

func TestLinePastALimitIsRefusedAlone(t *testing.T) {
	for cause, add := range map[string]func(*testhome.Machine, *testhome.Claude){
		"longer than the limit of 64 MiB": func(m *testhome.Machine, c *testhome.Claude) {
			m.Append(c.Path(), `{"text":"`+strings.Repeat("x", 64<<20)+"\"}\n")
		},
		"nested deeper than the limit of 1000": func(m *testhome.Machine, c *testhome.Claude) {
			m.Append(c.Path(), `{"a":`+strings.Repeat("[", 1000)+strings.Repeat("]", 1000)+"}\n")
		},
		"the command is longer than 1 MiB": func(_ *testhome.Machine, c *testhome.Claude) {
			c.Bash("cat "+teamDeploy+"/SKILL.md "+strings.Repeat("x", 1<<20), "Text.")
		},
	} {
		t.Run(cause, func(t *testing.T) {
			m, c := deploying(t)
			c.Skill("deploy", teamDeploy).Save(m)
			add(m, c)
			c.Skill("deploy", teamDeploy).Save(m)
			wantOneRefusal(t, m, c.Path()+":5:", cause)
		})
	}
}

func TestFileThatCannotBeReadIsRefusedAlone(t *testing.T) {
	sparse := func(size int64) func(string) error {
		return func(local string) error {
			if err := os.WriteFile(local, nil, 0o600); err != nil {
				return err
			}
			return os.Truncate(local, size)
		}
	}
	pipe := func(local string) error { return syscall.Mkfifo(local, 0o600) }
	loop := func(local string) error { return os.Symlink(path.Base(local), local) }
	for name, test := range map[string]struct {
		file   string
		create func(local string) error
		cause  string
	}{
		"a gigabyte with no newline": {refusedTranscript, sparse(1 << 30), "longer than the limit of 64 MiB"},
		"large SKILL.md":             {refusedSkill, sparse(4<<20 + 1), "the limit is 4 MiB"},
		"large policy":               {refusedPolicy, sparse(1<<20 + 1), "the limit is 1 MiB"},
		"pipe for a transcript":      {refusedTranscript, pipe, "not a regular file"},
		"pipe for SKILL.md":          {refusedSkill, pipe, "not a regular file"},
		"pipe for a policy":          {refusedPolicy, pipe, "not a regular file"},
		"loop for a transcript":      {refusedTranscript, loop, "symbolic links"},
		"loop for SKILL.md":          {refusedSkill, loop, "symbolic links"},
		"loop for a skill's folder":  {path.Dir(refusedSkill), loop, "symbolic links"},
		"loop for a policy":          {refusedPolicy, loop, "symbolic links"},
	} {
		t.Run(name, func(t *testing.T) {
			m, c := deploying(t)
			c.Skill("deploy", teamDeploy).Skill("deploy", teamDeploy).Save(m)
			must(t, os.MkdirAll(m.Local(path.Dir(test.file)), 0o700))
			must(t, test.create(m.Local(test.file)))
			wantOneRefusal(t, m, "warning: "+test.file+":", test.cause)
		})
	}
}

func TestUnreadableSkillFilesAreNotIdenticalCopies(t *testing.T) {
	m := testhome.New(t)
	for _, dir := range []string{teamDeploy, ownDeploy} {
		m.Link(dir+"/SKILL.md", "/gone")
		m.Touch(dir, testhome.Installed)
	}
	testhome.NewClaude("s").Prompt("Go").Save(m)
	run(t, append(m.Flags(), "scan", "--format", "json")...).want(t, 0, `"winner_version": ""`, `"identical": false`)
}
