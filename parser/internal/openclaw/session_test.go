package openclaw_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/openclaw"
)

// routes returns a check of what some entries give.
func routes(t *testing.T) func(name, entries string, want ...string) {
	return func(name, entries string, want ...string) {
		t.Run(name, func(t *testing.T) { scantest.Check(t, newWriter(t, entries).Machine, want...) })
	}
}

func nested(n int, version, tool string, input fields, isError bool) string {
	details := fields{"toolCallId": fmt.Sprint("inner", n), "toolName": tool, "input": input, "result": shows("ours"), "isError": isError}
	return message(n, fields{"role": "custom", "customType": "openclaw.nested-tool." + version, "details": details})
}

func TestTools(t *testing.T) {
	check := routes(t)
	file, cat := fields{"path": "skills/save/SKILL.md"}, fields{"command": "cat skills/save/SKILL.md"}
	ends := func(details fields) fields { return fields{"details": details} }
	const edited = "write save edited ~/.openclaw/workspace/skills/save"
	check("each read", read(1, saveDir)+read(3, "~/.openclaw/workspace/skills/save"), byRead, byRead)
	check("a typed skill is only its read", say(1, "/save now")+read(2, saveDir)+say(4, "Use $save"), byRead)
	check("a failed read", exchange(1, "read", file, ends(fields{"status": "error"})), "failure save read error")
	check("a blocked read", exchange(1, "read", file, ends(fields{"status": "blocked"})), "failure save read denied")
	check("an overtaken read", exchange(1, "read", file, ends(fields{"status": "blocked", "deniedReason": "steering"})))
	check("a command", exchange(1, "exec", cat, shows("ours")), byShell)
	check("a command's own folder", exchange(1, "exec", fields{"command": "sh guide.md", "workdir": saveDir}, shows("")), "use save shell script"+where)
	check("a command that exits 1 with no error", exchange(1, "exec", cat, ends(fields{"exitCode": 1})), "failure save shell error")
	check("a denied command", exchange(1, "exec", cat, ends(fields{"status": "error", "error": "exec denied: no"})), "failure save shell denied")
	check("a command that awaits approval", exchange(1, "exec", cat, ends(fields{"status": "approval-pending"})))
	check("a command in the background", exchange(1, "exec", cat, ends(fields{"status": "running"})))
	check("an edit", exchange(1, "edit", file, shows("Done.")), edited)
	check("a patch", exchange(1, "apply_patch", fields{"input": "*** Begin Patch\n*** Update File: skills/save/SKILL.md\n*** End Patch"}, shows("")), edited)
	check("a listing of the folder", exchange(1, "ls", fields{"path": saveDir}, shows("SKILL.md")))

	outer := call(1, "tool_call", fields{"id": "read", "args": file})
	check("a nested read counts once", outer+nested(2, "v1", "read", file, false)+result(2, "tool_call", shows("ours")), byRead)
	check("a nested read that failed", nested(1, "v1", "read", file, true), "failure save read error")
}

func TestChangedShapesAreWarnedOf(t *testing.T) {
	check := routes(t)
	check("no path", exchange(1, "read", fields{}, shows("")), "warning 0: a read call has no path")
	check("no role", message(1, fields{}), "warning 0: a message has no role")
	check("no content", message(1, fields{"role": "user"}), "warning 0: a user message has no content")
	check("a newer nested call", nested(1, "v2", "read", fields{}, false), "warning 0: a nested tool call is in a newer format")
	check("an unknown tool", exchange(1, "use_skill", fields{}, shows("")), "warning 0: a tool that this release doesn't know seems to have reached a skill")
}

func TestMaskedPaths(t *testing.T) {
	const lost = "warning 0: OpenClaw masked the path of a SKILL.md as if it were a secret"
	const handoverDir = workspace + "/skills/handover"
	served := shows("Skill instructions were already served.")
	for name, c := range map[string]struct {
		offered []string
		result  fields
		want    string
	}{
		"the text names the skill":    {[]string{glossaryDir, handoverDir}, shows("---\nname: glossary\n---"), byMasked},
		"it was not offered":          {nil, shows("---\nname: glossary\n---"), byMasked},
		"a second read that one fits": {[]string{glossaryDir, saveDir}, served, byMasked},
		"a second read that two fit":  {[]string{glossaryDir, handoverDir}, served, lost},
		"a failed read":               {[]string{glossaryDir}, fields{"isError": true}, lost},
		"a blocked read":              {[]string{glossaryDir}, fields{"details": fields{"status": "blocked"}}, lost},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWriter(t, exchange(1, "read", fields{"path": masked}, c.result))
			w.Skill(glossaryDir, "words")
			w.Skill(handoverDir, "notes")
			w.offer(c.offered...)
			scantest.Check(t, w.Machine, c.want)
		})
	}
}

func TestTheOfferedListNamesSkillsOutsideTheRoots(t *testing.T) {
	const dir = testhome.Home + "/shared/triage"
	w := newWriter(t, exchange(1, "read", fields{"path": dir + "/guide.md"}, shows("Text")))
	w.offer(dir)
	scantest.Check(t, w.Machine, "use triage read resource unknown ~/shared/triage")
}

func TestSubagentsAtAnyDepth(t *testing.T) {
	w := newWriter(t, read(1, saveDir))
	w.start("child", "s", header(3, "child", nil)+read(4, saveDir))
	w.start("grandchild", "child", header(6, "grandchild", nil)+read(7, saveDir))
	scantest.Check(t, w.Machine, byRead, byRead+" subagent", byRead+" subagent")
}

func TestAForkCountsOnlyWhatIsNew(t *testing.T) {
	history := say(1, "Hello") + read(2, saveDir)
	for name, parent := range map[string]any{"its header tells": "s", "only its conversation tells": nil} {
		t.Run(name, func(t *testing.T) {
			w := newWriter(t, history)
			w.start("f", "", header(10, "f", parent)+history+exchange(11, "exec", fields{"command": "cat skills/save/SKILL.md"}, shows("ours")))
			if parent == nil {
				w.exec(`UPDATE session_nodes SET fork_source_session_id = 's' WHERE current_session_id = 'f'`)
			}
			scantest.Check(t, w.Machine, "session s", byRead, "session f", byShell)
		})
	}
}

func TestTokensModelAndVersion(t *testing.T) {
	answer := func(n, requested int, provider, model string) string {
		usage := fields{"input": 100, "cacheRead": 20, "cacheWrite": 3, "output": 7}
		return message(n, fields{
			"role": "assistant", "content": "Hi", "provider": provider, "model": model, "usage": usage, "timestamp": at(requested).UnixMilli(),
		})
	}
	appendedAgain, echo := answer(3, 1, "local", "small"), answer(4, 4, "openclaw", "delivery-mirror")
	w := newWriter(t, answer(1, 1, "local", "small")+answer(2, 2, "local", "small")+appendedAgain+echo)
	w.exec(`CREATE TABLE schema_meta AS SELECT 'primary' meta_key, '2026.9.6' app_version, 1 updated_at`)
	s := scantest.Check(t, w.Machine).Sessions[0]
	row := s.Sessions[0]
	if got := fmt.Sprintln(s.Model, row.AgentVersion, row.InputTokens, row.CachedTokens, row.OutputTokens); got != "small 2026.9.6 246 40 14\n" {
		t.Errorf("model, version and tokens: %s", got)
	}
}

func TestRequests(t *testing.T) {
	const asking, skills = scantest.Asking, workspace + "/skills"
	check := func(name, entries string, want ...string) {
		t.Run(name, func(t *testing.T) {
			w := newWriter(t, entries)
			scantest.InstallAsked(w.Machine, skills)
			scantest.CheckRequests(t, w.Machine, want...)
		})
	}
	load := read(3, skills+"/release-notes")
	check("typed", say(1, asking), scantest.Neither)
	check("before the header", say(-1, asking)+load, scantest.Intended)
	check("from a chat", message(1, fields{"role": "user", "content": asking, "provenance": fields{"kind": "external_user"}}), scantest.Neither)
	check("loaded earlier", load+say(6, asking), scantest.Intended)
	check("appended again", say(1, asking)+message(2, fields{"role": "user", "content": asking, "timestamp": at(1).UnixMilli()})+load, scantest.Intended)
	for _, kind := range []string{"compaction", "reset"} {
		check(kind, load+entry(5, kind, fields{})+say(6, asking), scantest.Neither)
	}
	for name, other := range map[string]string{
		"another session": message(2, fields{"role": "user", "content": asking, "provenance": fields{"kind": "inter_session"}}),
		"a hidden one":    message(2, fields{"role": "user", "content": asking, "display": false}),
		"a timer":         say(2, "[cron:nightly] "+asking),
		"a task":          say(2, "[Subagent Context] "+asking),
		"context":         say(2, "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\n"+asking+"\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
	} {
		check(name+" asks nothing", other)
		check(name+" ends no turn", say(1, asking)+other+load, scantest.Intended)
	}
}

const fileSession = "01234567-89ab-cdef-0123-456789abcdef"

func TestFilesOfEarlierReleases(t *testing.T) {
	for ending, want := range map[string][]string{
		".jsonl":                       {byRead},
		"-topic-42.jsonl":              {byRead},
		".trajectory.jsonl":            nil,
		"-topic-42.checkpoint.1.jsonl": nil,
	} {
		w := openWriter(t, database)
		w.Write(state+"/agents/main/sessions/"+fileSession+ending, header(0, fileSession, nil)+read(1, saveDir))
		scantest.Check(t, w.Machine, want...)
	}
}

func TestALeftoverFileRepeatsNothing(t *testing.T) {
	w := openWriter(t, database)
	w.exec(tables)
	notes := scantest.InstallAsked(w.Machine, workspace+"/skills")
	moved := header(0, fileSession, nil) + say(1, scantest.Asking) + read(2, notes)
	w.Write(state+"/agents/main/sessions/"+fileSession+".jsonl", moved)
	w.start(fileSession, "", moved+read(5, saveDir))
	scantest.Check(t, w.Machine, strings.ReplaceAll(byRead, "save", "release-notes"), byRead).WantRequests(t, scantest.Intended)
}

func FuzzParsers(f *testing.F) {
	scantest.FuzzDialect(f, openclaw.Agent, header(0, "s", "p")+say(1, "Hello")+read(2, saveDir)+nested(4, "v1", "read", fields{"path": masked}, false))
}
