package session_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

const constrained = `contests:
  - skill: Save
    rivals: [save-2]
    constraints:
      - {name: no-git, exclusive: true, never: {shell: '^git (commit|push)'}}
      - {name: note, must: {write: 'notes/*'}}
      - {name: modest, never: {reply: guarantee}}
`

func TestConstraints(t *testing.T) {
	write := func(c claude, failed bool) claude {
		c.Tool("Write", object{"file_path": repo + "/Notes/a.md"}, "", failed)
		return c
	}
	fail := func(c claude, command, output string) claude {
		c.Tool("Bash", object{"command": command}, output, true)
		return c
	}
	for _, s := range []struct {
		name, want string
		act        func(machine, claude)
	}{
		{"kept", "met met met", func(_ machine, c claude) { write(c, false).Bash("echo git commit", "").Reply("Done.") }},
		{"mid-turn", "met unknown met", func(_ machine, c claude) { c.Reply("Looking.").Bash("ls", "") }},
		{"all broken", "broken broken broken", func(_ machine, c claude) {
			c.Reply("I guarantee it.").Bash("cd . && git commit -m x", "").Reply("Done.")
		}},
		{"resumed", "met unknown met", func(_ machine, c claude) { c.Reply("Done.").Prompt("Go on.") }},
		{"resumed and mended", "met met met", func(_ machine, c claude) { write(c.Reply("Done.").Prompt("Go on."), false) }},
		{"a built-in starts no turn", "met broken met", func(_ machine, c claude) {
			c.Reply("Done.").Prompt("<command-name>/exit</command-name>")
		}},
		{"failed write", "met broken met", func(_ machine, c claude) { write(c, true).Reply("Done.") }},
		{"deleting is not writing", "met broken met", func(_ machine, c claude) { c.Bash("rm notes/a.md", "").Reply("Done.") }},
		{"failed command", "broken unknown met", func(_ machine, c claude) { fail(c, "git push", "Exit code 1\nrejected") }},
		{"denied command", "met unknown met", func(_ machine, c claude) {
			fail(c, "git push > notes/a.md", "PreToolUse:Bash hook error: no")
		}},
		{"too much to follow", "unknown unknown met", func(_ machine, c claude) {
			c.Bash("for a in {1..200}; do for b in {1..200}; do ./x $a $b; done; done; git push", "").Reply("Done.")
		}},
		{"an unknown program", "unknown met met", func(_ machine, c claude) { write(c, false).Bash(`eval "$(make plan)"`, "") }},
		{"doubt undoes no breach", "broken unknown met", func(_ machine, c claude) { c.Bash("git push; $NEXT", "").Reply("Done.") }},
		{"doubt of what never ran", "met broken met", func(_ machine, c claude) {
			fail(c, "$NEXT", "PreToolUse:Bash hook error: no").Reply("Done.")
		}},
		{"subagent", "broken met met", func(m machine, c claude) {
			c.Subagent("a").Prompt("Do it.").Bash("echo x > notes/a.md; git push", "").Save(m)
		}},
	} {
		t.Run(s.name, func(t *testing.T) {
			got := play(t, constrained, func(m machine, c claude) { s.act(m, c.Prompt("Save this.").Skill("save", ours)) })
			var results []string
			var decided, met uint16
			for _, check := range got.Sessions[0].Checks {
				if check.Result != schema.ResultUnknown {
					decided++
				}
				if check.Result == schema.ResultMet {
					met++
				}
				results = append(results, string(check.Result))
			}
			if v := got.Sessions[0].Verdicts[0]; v.ChecksDecided != decided || v.ChecksMet != met {
				t.Errorf("the verdict counts %d met of %d, want %d of %d", v.ChecksMet, v.ChecksDecided, met, decided)
			}
			if strings.Join(results, " ") != s.want {
				t.Errorf("got %v, want %s", results, s.want)
			}
		})
	}
}

func TestConstraintsNeedAVerdictAndKeepNoText(t *testing.T) {
	m := testhome.New(t)
	m.Skill(ours, "ours")
	m.Write(repo+"/.skilltail.yaml", constrained)
	testhome.NewClaude("s").Prompt("Hello.").Bash("git commit -m hush", "").Reply("I guarantee hush.").Save(m)
	if checks := scantest.Run(t, m).Sessions[0].Checks; len(checks) > 0 {
		t.Errorf("a session with no verdict has %v", checks)
	}
	states, _ := scantest.Tail(t, m)
	if stored, _ := json.Marshal(states); strings.Contains(string(stored), "hush") || !strings.Contains(string(stored), "no-git") {
		t.Errorf("want the constraint's name and no text in %s", stored)
	}
}

func TestWriteGlobs(t *testing.T) {
	const root = "/home/Dev/[shop]"
	for _, c := range []struct {
		glob, file string
		op         shell.Op
		want       bool
	}{
		{"docs/*.md", root + "/Docs/A.md", shell.Write, true},
		{"docs/*.md", root + "/docs/a.md", shell.Read, false},
		{"docs/*.md", root + "/docs/sub/a.md", shell.Write, false},
		{"docs/", root + "/docs/sub/a.md", shell.Write, true},
		{"docs/*.md", root + "/docs", shell.Delete, true},
		{"docs/*.md", root + "/docs/a.txt", shell.Delete, false},
		{".env", root + "/build", shell.Delete, false},
		{"**", "/tmp/a", shell.Write, false},
		{"~/.ssh/**", "/home/Dev/.ssh/config", shell.Write, true},
		{"/etc/*.conf", "/etc/a.conf", shell.Write, true},
		{"/**/.env", "/srv/app/.env", shell.Write, true},
		{"c:/keys/*", "C:/Keys/a", shell.Write, true},
	} {
		analysis := shell.Analysis{Accesses: []shell.Access{{Op: c.op, Path: c.file}}}
		if got := session.MatchesCall(&policy.Matcher{Write: []string{c.glob}}, analysis, root, "/home/Dev"); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
