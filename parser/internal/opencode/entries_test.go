package opencode_test

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

const (
	tablesV2 = `
		CREATE TABLE session_v2 (id text PRIMARY KEY, parent_id text, directory text, version text, time_created integer);
		CREATE TABLE session_message (id text PRIMARY KEY, session_id text, type text, seq integer, time_created integer, data text);
		CREATE TABLE session_part (message_id text, session_id text, ordinal integer, data text, PRIMARY KEY (message_id, ordinal));
		CREATE UNIQUE INDEX entry_by_session ON session_message (session_id, seq);`

	typedDeploy = "use deploy user instructions project ./.opencode/skills/deploy"
	ranDeploy   = "use deploy shell script project ./.opencode/skills/deploy"
)

func newWriterV2(t testing.TB) *writer {
	w := openWriter(t, database)
	w.exec(tablesV2)
	return w.startV2("ses_a", "")
}

func (w *writer) startV2(id, parent string) *writer {
	w.session, w.now = id, w.now+1000
	w.exec(`INSERT INTO session_v2 VALUES (?, nullif(?, ''), ?, '2.2.5', ?)`, id, parent, testhome.Repo, w.now)
	return w
}

// entry writes one of OpenCode 2's, a second on unless it has a time, and returns its id.
func (w *writer) entry(kind string, data object) string {
	if data["time"] == nil {
		w.now += 1000
		data["time"] = object{"created": w.now}
	}
	id := w.newID("msg")
	w.exec(`INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)`, id, w.session, kind, w.rows, data["time"].(object)["created"], testhome.JSONLine(data))
	return id
}

func (w *writer) request(content ...object) string {
	w.now += 1000
	return w.entry("assistant", requested(w.now, content...))
}

// upgrade copies the old tables as OpenCode 2 does, where each request loaded deploy.
func (w *writer) upgrade() {
	w.exec(tablesV2 + `INSERT INTO session_v2 SELECT * FROM session`)
	w.exec(`INSERT INTO session_message SELECT id, session_id, data ->> 'role', rowid, time_created,
		json_set(data, '$.text', 'Go', '$.content', json_array(json(?))) FROM message`,
		testhome.JSONLine(returned("skill", object{"name": "deploy"}, "", object{"dir": deploy})))
}

func (w *writer) move(from, to string) {
	w.entry("location-switched", object{"location": object{"directory": to}, "previous": object{"location": object{"directory": from}}})
	w.exec(`UPDATE session_v2 SET directory = ? WHERE id = ?`, to, w.session)
}

func requested(at int64, content ...object) object {
	return object{
		"model": object{"id": "model-2"}, "time": object{"created": at, "completed": at + 500}, "content": append([]object{}, content...),
		"tokens": object{"input": 100, "output": 7, "reasoning": 2, "cache": object{"read": 20, "write": 3}},
	}
}

func underWay(at int64, content ...object) object {
	return object{"model": object{"id": "model-2"}, "time": object{"created": at}, "content": append([]object{}, content...)}
}

func call(name string, state object) object {
	return object{"type": "tool", "id": "call_0", "name": name, "state": state}
}

func returned(name string, input object, output string, metadata object) object {
	return call(name, object{"status": "completed", "input": input, "content": []object{text(output)}, "metadata": metadata})
}

func threw(name string, input object, kind string) object {
	return call(name, object{"status": "error", "input": input, "error": object{"type": kind, "message": "No."}})
}

func skillV2(dir string) object {
	return returned("skill", object{"id": path.Base(dir)}, "", object{"name": path.Base(dir), "directory": dir})
}

func readV2(file string) object {
	return returned("read", object{"path": file}, "Read file "+file, nil)
}

func mention(dir string) object {
	const body = "<skill_content name=\"x\">\nBase directory for this skill: /quoted\n\nBase directory for this skill: %s\n</skill_content>"
	return object{"id": path.Base(dir), "name": path.Base(dir), "text": fmt.Sprintf(body, dir)}
}

func TestToolsOfOpenCode2(t *testing.T) {
	cat := object{"command": "cat .opencode/skills/deploy/guide.md"}
	inRoot := object{"name": "Notes", "directory": path.Dir(deploy)}
	for name, c := range map[string]struct {
		part object
		want string
	}{
		"skill":         {skillV2(deploy), usedDeploy},
		"another name":  {returned("skill", object{"id": "deploy"}, "", object{"name": "Ship", "directory": deploy}), usedDeploy},
		"taken over":    {returned("skill", object{"name": "deploy"}, "", object{"dir": deploy}), usedDeploy},
		"built-in":      {returned("skill", object{"id": "report"}, "", object{"name": "Report", "directory": "/builtin"}), "use report tool instructions bundled"},
		"a lone file":   {returned("skill", object{"id": "notes"}, "", inRoot), "use notes tool instructions unknown"},
		"unknown skill": {threw("skill", object{"id": "nope"}, "tool.execution"), "failure nope tool error"},
		"denied":        {threw("skill", object{"id": "deploy"}, "permission.rejected"), "failure deploy tool denied"},
		"streaming":     {call("skill", object{"status": "streaming", "input": `{"id`}), ""},
		"read":          {readV2(deploy + "/guide.md"), readGuide},
		"read a folder": {returned("read", object{"path": deploy + "/references"}, "Read directory x, entries 1-1", nil), ""},
		"grep":          {returned("grep", object{"pattern": "x"}, "Found 1 matches\n"+deploy+"/guide.md:\n  Line 3: x\n", nil), readGuide + " incidental"},
		"shell":         {returned("shell", object{"command": "sh run.sh", "workdir": deploy}, "", object{"exit": 0}), ranDeploy},
		"interrupted":   {threw("shell", cat, "aborted"), ""},
		"edit":          {returned("edit", object{"path": deploy + "/SKILL.md", "oldString": "a"}, "", nil), "write deploy edited ./.opencode/skills/deploy"},
		"script": {
			returned("execute", nil, "", object{"toolCalls": []object{{"tool": "team.load_skill"}}}),
			"warning 0: a tool that this release doesn't know seems to have reached a skill",
		},
		"new part": {object{"type": "call"}, "warning 0: a message's part is no text, reasoning or tool call"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWriterV2(t)
			w.request(object{"type": "reasoning", "text": "Hm."}, c.part)
			scantest.Check(t, w.Machine, slices.DeleteFunc([]string{c.want}, func(s string) bool { return s == "" })...)
		})
	}
}

func TestEntries(t *testing.T) {
	const intended = "verdict deploy intended intended-first"
	for name, c := range map[string]struct {
		kind string
		data object
		want []string
	}{
		"prompt":    {"user", text("A release, please"), []string{"verdict deploy neither asked"}},
		"synthetic": {"synthetic", text("A release"), nil},
		"system":    {"system", text("A release"), nil},
		"mentioned twice": {
			"user", object{"text": "@deploy a release", "skills": []object{mention(deploy), {"id": "deploy", "name": "deploy"}}},
			[]string{typedDeploy, intended + " asked"},
		},
		"chosen":   {"skill", object{"skill": "deploy", "name": "deploy", "text": "Ship it."}, []string{typedDeploy, intended}},
		"command":  {"shell", object{"command": "sh " + deploy + "/run.sh", "status": "exited", "exit": 0}, []string{ranDeploy, intended}},
		"killed":   {"shell", object{"command": "sh " + deploy + "/run.sh", "status": "killed"}, nil},
		"new type": {"step", object{}, []string{"warning 0: a message has no id, no time or no known type"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWriterV2(t)
			w.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: deploy, when: [release]}]")
			w.entry(c.kind, c.data)
			w.request(text("Done."))
			scantest.Check(t, w.Machine, c.want...)
		})
	}
}

func TestASessionInBothLayoutsCountsOnce(t *testing.T) {
	w := newWriter(t)
	w.user(text("Go"))
	w.assistant(skill(deploy))
	w.upgrade()
	scantest.Check(t, w.Machine, usedDeploy)
	w.request(readV2(deploy + "/guide.md"))
	scantest.Check(t, w.Machine, usedDeploy, readGuide)
	w.exec(`DROP TABLE part; DROP TABLE message; DROP TABLE session`)
	scantest.Check(t, w.Machine, usedDeploy, readGuide)
}

func TestForksAndSubagentsOfOpenCode2(t *testing.T) {
	w := newWriterV2(t)
	w.request(skillV2(deploy))
	original := w.now
	w.startV2("ses_b", "ses_a").startV2("ses_0", "ses_b").request(skillV2(deploy))
	w.startV2("ses_fork", "").entry("assistant", requested(original, skillV2(deploy)))
	w.request(readV2(deploy + "/guide.md"))
	scantest.Check(t, w.Machine, "session ses_a", usedDeploy, usedDeploy+" subagent", "session ses_fork", readGuide)
}

func TestPathsFollowAMovedSession(t *testing.T) {
	w := newWriterV2(t)
	w.request(readV2(".opencode/skills/deploy/guide.md"))
	w.move(testhome.Repo, deploy)
	w.request(returned("shell", object{"command": "sh run.sh"}, "", nil))
	w.move(deploy, "/elsewhere")
	scantest.Check(t, w.Machine, readGuide, ranDeploy)
}

func TestReadsOnlyTheEntriesThatChanged(t *testing.T) {
	w := newWriterV2(t)
	var cursor []byte
	expect := func(step string, want int) {
		t.Helper()
		if got := w.follow(&cursor).loads; got != want {
			t.Errorf("%s: %d loads, want %d", step, got, want)
		}
	}
	running := w.entry("assistant", underWay(w.now))
	w.request(skillV2(deploy))
	expect("at first", 1)
	expect("unchanged", 0)
	w.exec(`INSERT INTO session_part VALUES (?, 'ses_a', 0, ?)`, running, testhome.JSONLine(skillV2(deploy)))
	expect("a part kept apart", 1)
	expect("unchanged again", 0)

	failure := requested(w.now)
	failure["error"] = object{"type": "provider.timeout"}
	delete(failure, "tokens")
	retried := w.entry("assistant", failure)
	expect("failed", 0)
	w.update("session_message", retried, requested(w.now, skillV2(deploy)))
	want := []agent.Usage{{ID: retried, Input: 123, Cached: 20, Output: 9}}
	if c := w.follow(&cursor); c.loads != 1 || !slices.Equal(c.usage, want) {
		t.Errorf("tried again: %d loads and %v, want 1 and %v", c.loads, c.usage, want)
	}
}

func TestTailingAcrossAnUpgradeEndsAsAScanDoes(t *testing.T) {
	p, w := pipetest.New(t), newWriter(t)
	w.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: deploy, when: [release]}]")
	l := p.Laptop(w.Machine)
	w.user(text("Go"))
	w.assistant(skill(deploy))
	l.Tail()
	l.AwaitScan()

	w.upgrade()
	w.entry("user", text("A release, please"))
	script, began := object{"command": "sh " + deploy + "/run.sh"}, w.now+10
	slow := w.entry("assistant", underWay(began, call("shell", object{"status": "running", "input": script}), skillV2(deploy)))
	l.AwaitScan()
	w.update("session_message", slow, requested(began, returned("shell", script, "", nil), skillV2(deploy), text("Done.")))
	summary := object{"status": "running"}
	compaction := w.entry("compaction", summary)
	l.AwaitScan()
	summary["status"] = "completed"
	w.update("session_message", compaction, summary)
	w.move(testhome.Repo, deploy)
	w.request(readV2("guide.md"))
	l.AwaitScan()

	// OpenCode 1 goes on with the session, and OpenCode 2 starts a subagent.
	w.user(text("Another release"))
	w.assistant(skill(deploy))
	w.startV2("ses_b", "ses_a").request(skillV2(deploy))
	must(t, w.db.Close())
	l.AwaitScan()
	if got := p.Answer("SELECT count() FROM uses"); got != "[[6]]" {
		t.Errorf("got %s uses, want 6", got)
	}
}

func TestWarnsOfALayoutBesideAKnownOne(t *testing.T) {
	const (
		preview = `CREATE TABLE session_message (session_id, type, data); INSERT INTO session_message VALUES `
		parts   = `INSERT INTO session_part VALUES ('m', 's', 0, '{}');`
	)
	for _, c := range []struct{ statements, want string }{
		{tablesV2 + parts, ""},
		{`CREATE TABLE session_v3 AS SELECT 1 id`, "session_v3"},
		{`CREATE TABLE session_v2 AS SELECT 1 id`, "session_v2"},
		{tablesV2 + parts + `ALTER TABLE session_part RENAME ordinal TO place`, "session_part"},
		{preview + `('ses_a', 'assistant', '{}'), ('ses_b', 'model-switched', '{}')`, ""},
		{preview + `('ses_b', 'assistant', '{}')`, "session_message"},
	} {
		w := newWriter(t)
		w.assistant(skill(deploy))
		w.exec(c.statements)
		want := []string{usedDeploy}
		if c.want != "" {
			want = append(want, fmt.Sprintf("warning 0: the table %q seems to hold sessions in a layout that this release can't read", c.want))
		}
		scantest.Check(t, w.Machine, want...)
	}
}

// With its pages zeroed, any query of a table fails.
func TestNeverReadsTheCredentialTables(t *testing.T) {
	w := newWriter(t)
	w.upgrade()
	w.request(skillV2(deploy))
	secret := []string{"account", "control_account", "credential", "session_share"}
	for _, table := range secret {
		w.exec(`CREATE TABLE ` + table + ` AS SELECT 'ses_a' session_id, 'made-up' secret`)
	}
	var size, first int64
	must(t, w.db.QueryRow(`SELECT page_size, rootpage FROM pragma_page_size, sqlite_schema WHERE name = 'account'`).Scan(&size, &first))
	must(t, w.db.Close())
	data, err := os.ReadFile(w.Local(database))
	must(t, err)
	pages := data[(first-1)*size:]
	if got := strings.Count(string(pages), "made-up"); got != len(secret) {
		t.Fatalf("the last pages hold %d secrets", got)
	}
	clear(pages)
	w.Write(database, string(data))
	scantest.Check(t, w.Machine, usedDeploy)
}

func exportV2(content ...object) []byte {
	const at = 1790000000000
	request := requested(at, content...)
	request["id"], request["type"] = "msg_1", "assistant"
	moved := object{
		"id": "msg_2", "type": "location-switched", "time": object{"created": at + 1000},
		"location": object{"directory": "/elsewhere"}, "previous": object{"location": object{"directory": testhome.Repo}},
	}
	return []byte(testhome.JSONLine(object{
		"info":     object{"id": "ses_a", "location": object{"directory": "/elsewhere"}, "time": object{"created": at}},
		"messages": []object{request, moved},
	}))
}

func TestLooseExportOfOpenCode2(t *testing.T) {
	m, name := testhome.New(t), t.TempDir()+"/export.json"
	must(t, os.WriteFile(name, exportV2(skillV2(deploy), readV2(".opencode/skills/deploy/guide.md")), 0o600))
	file, err := transcript.Loose(name, agents.All())
	must(t, err)
	r := newReading(t, m.Host())
	must(t, r.NewReader(r.open).Read(t.Context(), file, nil))
	r.result().Want(t, usedDeploy, readGuide)
}
