package e2e

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

const (
	calledDeploy = "use deploy tool instructions project ./.claude/skills/deploy"
	readDeploy   = "use deploy read instructions project ./.claude/skills/deploy"
)

// deploying returns a machine with the team's skill, and an unsaved session.
func deploying(t *testing.T) (*testhome.Machine, *testhome.Claude) {
	m := testhome.New(t)
	m.Skill(teamDeploy, "Deploy with review.")
	return m, testhome.NewClaude("s").Prompt("Go")
}

func TestCallRepeatedUnderNewRecordIDsCountsOnce(t *testing.T) {
	m, c := deploying(t)
	text := c.Skill("deploy", teamDeploy).Read(teamDeploy + "/SKILL.md").Take()
	m.Write(c.Path(), text+strings.ReplaceAll(text, `"uuid":"`, `"uuid":"again-`))
	scantest.Check(t, m, calledDeploy, readDeploy)
}

func TestWholeRecordsOnDamagedLinesStillCount(t *testing.T) {
	m, c := deploying(t)
	c.Save(m)
	m.Append(c.Path(), `{"type":"user","message":{"content":"cut`+c.Read(teamDeploy+"/SKILL.md").Take())
	m.Append(c.Path(), "\x00\x00\x00"+strings.Replace(c.Skill("deploy", teamDeploy).Take(), "\n", "", 1))
	scantest.Check(t, m, readDeploy, calledDeploy, "warning 2: invalid JSON at byte 43")
}

func TestLoneSurrogatesKeepTheRecordAndGiveValidText(t *testing.T) {
	m, c := deploying(t)
	m.Write(c.Path(), strings.ReplaceAll(c.Skill("odd", "/opt/oddLONE").Take(), "LONE", `\udcb2`))
	for _, format := range []string{"table", "json", "csv"} {
		if out := run(t, append(m.Flags(), "scan", "--format", format)...).want(t, 0, "odd\uFFFD"); !utf8.ValidString(out.stdout) {
			t.Errorf("%s is not UTF-8", format)
		}
	}
}

func TestHugeToolResultWithinTheLimitIsRead(t *testing.T) {
	m, c := deploying(t)
	c.Bash("cat "+teamDeploy+"/SKILL.md", strings.Repeat("x", 15<<20)).Save(m)
	scantest.Run(t, m).Want(t, "use deploy shell instructions project ./.claude/skills/deploy")
}

func TestRelativePathsFollowEachRecordsFolder(t *testing.T) {
	const worktree = testhome.Repo + "/.claude/worktrees/fix"
	m, c := deploying(t)
	m.Skill(worktree+"/.claude/skills/deploy", "On a branch.")
	c.Read(".claude/skills/deploy/SKILL.md").Cwd = worktree
	c.Read(".claude/skills/deploy/SKILL.md").Save(m)
	scantest.Check(t, m, readDeploy, "use deploy read instructions project ./.claude/worktrees/fix/.claude/skills/deploy")
}

func TestLooseWindowsTranscriptIsReadByItsWritersPaths(t *testing.T) {
	m, c := testhome.New(t), testhome.NewClaude("s")
	c.Cwd = `c:\Users\dev\shop`
	c.Prompt("Go").Skill("deploy", `C:\Users\dev\.claude\skills\deploy`).Read(`.claude\skills\lint\SKILL.md`)
	c.Bash("sh /c/Users/dev/shop/.claude/skills/lint/scripts/run.sh", "Done.")
	m.Write("/copied.txt", strings.ReplaceAll(c.Take(), "\n", "\r\n"))

	var result struct {
		Sessions []struct {
			Agent, Repo string
			Uses        []schema.Use
		}
	}
	out := run(t, "scan", "--format", "json", m.Local("/copied.txt")).want(t, 0)
	must(t, json.Unmarshal([]byte(out.stdout), &result))
	var got []string
	for _, s := range result.Sessions {
		got = append(got, s.Agent+" in "+s.Repo)
		for _, u := range s.Uses {
			got = append(got, strings.Join([]string{string(u.Part), string(u.Scope), u.Dir}, " "))
		}
	}
	if want := []string{
		"claude-code in shop",
		"instructions personal C:/Users/dev/.claude/skills/deploy",
		"instructions project C:/Users/dev/shop/.claude/skills/lint",
		"script project C:/Users/dev/shop/.claude/skills/lint",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSkillWhoseFolderIsGoneKeepsItsUsesWithoutAVersion(t *testing.T) {
	m, c := deploying(t)
	c.Read(teamDeploy+"/SKILL.md").Bash("sh .claude/skills/deploy/scripts/run.sh", "Done.").Skill("deploy", teamDeploy).Save(m)
	m.Remove(testhome.Repo + "/.claude")
	result := scantest.Check(t, m, readDeploy, "use deploy shell script project ./.claude/skills/deploy", calledDeploy)
	for _, use := range result.Sessions[0].Uses {
		if use.Version != "" {
			t.Errorf("a version was guessed: %+v", use)
		}
	}
}

func TestWinnerOverABuiltInIsOnlyPredictedUntilSeen(t *testing.T) {
	m, c := deploying(t)
	dir := m.Skill(testhome.Home+"/.claude/skills/code-review", "Mine.")
	confirmed := func() bool {
		c.Save(m)
		shadows := scantest.Run(t, m).Sessions[0].Shadows
		if len(shadows) != 1 || shadows[0].Winner != dir || shadows[0].Loser != "" || shadows[0].LoserScope != schema.ScopeBundled {
			t.Fatalf("shadows: %+v", shadows)
		}
		return shadows[0].Confirmed
	}
	if confirmed() {
		t.Error("confirmed before any use")
	}
	if c.Skill("code-review", dir); !confirmed() {
		t.Error("not confirmed by a use")
	}
}

func TestStalePluginReleaseIsReportedAsRunAndIsNoRival(t *testing.T) {
	const cache = testhome.Home + "/.claude/plugins/cache/mart/kit/"
	m, c := deploying(t)
	m.Write(testhome.Home+"/.claude/settings.json", `{"enabledPlugins": {"kit@mart": true}}`)
	m.Write(testhome.Home+"/.claude/plugins/installed_plugins.json", `{"plugins": {"kit@mart": [{"installPath": "`+cache+`2.7.0"}]}}`)
	c.Skill("kit:pack", m.Skill(cache+"2.2.0/skills/pack", "Old.")).Skill("kit:pack", m.Skill(cache+"2.7.0/skills/pack", "New.")).Save(m)
	uses := scantest.Check(t, m,
		"use pack tool instructions plugin ~/.claude/plugins/cache/mart/kit/2.2.0/skills/pack",
		"use pack tool instructions plugin ~/.claude/plugins/cache/mart/kit/2.7.0/skills/pack",
	).Sessions[0].Uses
	if uses[0].Version == "" || uses[0].Version == uses[1].Version {
		t.Errorf("versions of the two releases: %q, %q", uses[0].Version, uses[1].Version)
	}
	if !uses[0].OtherRelease || uses[1].OtherRelease {
		t.Error("only the stale release should be flagged")
	}
}

func TestLinkedSkillReplacedByACopyShowsAsTwoVersions(t *testing.T) {
	p := pipetest.New(t)
	l := p.Laptop(testhome.New(t))
	l.Link(ownDeploy, l.Skill(testhome.Home+"/src/deploy", "Mine."))
	testhome.NewClaude("before").Prompt("Go").Skill("deploy", ownDeploy).Save(l.Machine)
	l.Collect()
	l.Remove(ownDeploy)
	testhome.NewClaude("after").Prompt("Go").Skill("deploy", l.Skill(ownDeploy, "Upstream's.")).Save(l.Machine)
	l.Collect()
	if got := p.Answer("SELECT dir, uniqExactIf(version, version != ''), argMax(target, session) FROM uses GROUP BY dir"); got != "[[~/.claude/skills/deploy 2 ~/src/deploy]]" {
		t.Errorf("folders and their versions: %s", got)
	}
}

func TestLowerCaseSkillFileIsListedWithAWarning(t *testing.T) {
	m, c := deploying(t)
	m.Write(ownDeploy+"/skill.md", "Just deploy.")
	m.Touch(ownDeploy, testhome.Installed)
	c.Save(m)
	run(t, append(m.Flags(), "scan")...).want(t, 0, "~/.claude/skills/deploy ~/work/shop/.claude/skills/deploy",
		ownDeploy+"/skill.md: the skill may not load", "rename the file to SKILL.md")
}

func TestPolicyAndSkillFileAsEditorsSaveThem(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(crlf(text))
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"CRLF":                  crlf,
		"BOM":                   func(text string) string { return "\uFEFF" + text },
		"UTF-16":                utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 big-endian":     utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16 without a mark": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"capitals":              strings.NewReplacer("name:", "Name:", "skill: deploy", "Skill: DEPLOY", "[ship]", "[Ship]").Replace,
		"strings for lists":     strings.NewReplacer("[", "", "]", "").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			m, c := deploying(t)
			ship := path.Dir(ownDeploy) + "/ship"
			m.Write(ship+"/SKILL.md", save("---\nname: ship-it\ndescription: Ships.\n---\nShip.\n"))
			m.Touch(ship, testhome.Installed)
			m.Write(testhome.Repo+"/.skilltail.yaml", save("contests:\n  - skill: deploy\n    rivals: [ship]\n    when: [café]\n"))
			// With no folder in the transcript, only the declared name leads to the skill.
			c.Prompt("Release the café").Tool("Skill", testhome.Object{"skill": "ship-it"}, "Launching", false)
			c.Save(m)
			scantest.Check(t, m, "use ship tool instructions personal ~/.claude/skills/ship", "verdict deploy substituted rival-first asked")
		})
	}
}
