package opencode_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/parser/internal/opencode"
)

func TestTools(t *testing.T) {
	const dir = " ./.opencode/skills/deploy"
	cat := object{"command": "cat .opencode/skills/deploy/guide.md"}
	for name, c := range map[string]struct {
		part object
		want string
	}{
		"skill":         {skill(deploy), usedDeploy},
		"built-in":      {done("skill", object{"name": "customize-opencode"}, ""), "use customize-opencode tool instructions bundled"},
		"unknown skill": {failed("skill", object{"name": "nope"}, "not found"), "failure nope tool error"},
		"denied":        {failed("skill", object{"name": "deploy"}, "The user rejected permission to use this"), "failure deploy tool denied"},
		"pending":       {tool("skill", object{"status": "pending", "input": object{}}), ""},
		"running":       {tool("bash", object{"status": "running", "input": cat}), ""},
		"read":          {read(deploy + "/guide.md"), readGuide},
		"read a folder": {done("read", object{"filePath": deploy + "/references"}, "<path>x</path>\n<type>directory</type>"), ""},
		"glob":          {done("glob", object{"pattern": "**/SKILL.md"}, deploy+"/SKILL.md"), ""},
		"grep":          {done("grep", object{"pattern": "x"}, "Found 1 matches\n"+deploy+"/guide.md:\n  Line 3: x\n"), readGuide + " incidental"},
		"grep in vain":  {done("grep", object{"path": deploy}, "No files found"), ""},
		"workdir":       {done("bash", object{"command": "sh run.sh", "workdir": deploy}, ""), "use deploy shell script project" + dir},
		"exit 1": {tool("bash", object{
			"status": "completed", "input": object{"command": "cat .opencode/skills/deploy/no.md"},
			"output": "cat: .opencode/skills/deploy/no.md: No such file or directory", "metadata": object{"exit": 1},
		}), "failure deploy shell error"},
		"refused command": {failed("bash", cat, "not here"), "failure deploy shell error"},
		"aborted command": {failed("bash", cat, "Tool execution aborted"), ""},
		"edit":            {done("edit", object{"filePath": deploy + "/SKILL.md", "oldString": "a"}, ""), "write deploy edited" + dir},
		"patch":           {done("apply_patch", object{"patchText": "*** Begin Patch\n*** Delete File: " + deploy + "/SKILL.md\n"}, ""), "write deploy deleted" + dir},
		"new argument":    {done("read", object{"file": "x"}, ""), "warning 0: a read call has no filePath"},
		"new status":      {tool("read", object{"status": "ok"}), "warning 0: a tool part has no known status"},
		"new tool":        {done("load_skill", nil, ""), "warning 0: a tool that this release doesn't know seems to have reached a skill"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWriter(t)
			w.assistant(c.part)
			scantest.Check(t, w.Machine, slices.DeleteFunc([]string{c.want}, func(s string) bool { return s == "" })...)
		})
	}
}

func TestOnlyWhatWasTypedAsks(t *testing.T) {
	const typed = "A release.\n\nBase directory for this skill: %s\nRelative paths in this skill start there.\n\n%s"
	const used = "use deploy user instructions project ./.opencode/skills/deploy"
	for name, c := range map[string]struct {
		part object
		want []string
	}{
		"prompt":    {text("A release, please"), []string{"verdict deploy neither asked"}},
		"synthetic": {object{"type": "text", "text": "A release", "synthetic": true}, nil},
		"body":      {text(fmt.Sprintf(typed, deploy, "now")), []string{used, "verdict deploy intended intended-first"}},
		"arguments": {text(fmt.Sprintf(typed, "file://"+deploy, "the release")), []string{used, "verdict deploy intended intended-first asked"}},
		"pasted":    {text(fmt.Sprintf(typed, deploy, "<skill_files>")), []string{"verdict deploy neither asked"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWriter(t)
			w.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: deploy, when: [release]}]")
			w.user(c.part)
			w.assistant(text("Done."))
			scantest.Check(t, w.Machine, c.want...)
		})
	}
}

func TestOnlyALoadTellsTheWinner(t *testing.T) {
	w := newWriter(t)
	w.Skill(own, "Mine.")
	w.assistant(text("Hello."))
	scantest.Check(t, w.Machine)
	w.assistant(skill(own))
	scantest.Check(t, w.Machine, "use deploy tool instructions personal ~/.config/opencode/skills/deploy",
		"shadow deploy ~/.config/opencode/skills/deploy > ./.opencode/skills/deploy silent", "verdict deploy substituted rival-first")
}

func TestForkCountsCopiedHistoryOnce(t *testing.T) {
	w := newWriter(t)
	w.assistant(skill(deploy))
	original := w.now
	w.start("ses_fork", "").add(answered(original), skill(deploy))
	w.assistant(read(deploy + "/guide.md"))
	scantest.Check(t, w.Machine, "session ses_a", usedDeploy, "session ses_fork", readGuide)
}

func TestSubagentsAtAnyDepth(t *testing.T) {
	w := newWriter(t)
	w.user(text("Go"))
	w.start("ses_b", "ses_a").start("ses_c", "ses_b").start("ses_0", "ses_c").assistant(skill(deploy))
	if got := scantest.Check(t, w.Machine, usedDeploy+" subagent").Sessions[0].Session; got != "ses_a" {
		t.Errorf("the use belongs to %s", got)
	}
}

func TestLeftoverJSONFilesAreMergedWithTheDatabase(t *testing.T) {
	w := newWriter(t)
	store := func(file string, data object) { w.Write(dataDir+"/storage/"+file+".json", testhome.JSONLine(data)) }
	storeSession := func(id, parent string, at int64) {
		store("session/p/"+id, object{"id": id, "parentID": parent, "directory": testhome.Repo, "time": object{"created": at}})
	}
	storeSession("ses_a", "", w.now)
	migrated := w.assistant(skill(deploy))
	store("message/ses_a/"+w.message, answered(w.now))
	store("part/"+w.message+"/"+migrated, skill(deploy))
	w.assistant(read(deploy + "/guide.md"))

	storeSession("ses_left", "", w.now)
	storeSession("ses_child", "ses_left", w.now)
	storeSession("ses_grandchild", "ses_child", w.now)
	store("message/ses_grandchild/msg_x", answered(w.now))
	store("part/msg_x/prt_x", skill(deploy))
	scantest.Run(t, w.Machine).Want(t, "session ses_a", usedDeploy, readGuide, "session ses_left", usedDeploy+" subagent")
}

func TestEnvironmentAndSettings(t *testing.T) {
	w := openWriter(t, "/data/my [own] #1.sqlite")
	w.exec(tables)
	w.start("ses_a", "").assistant(skill(deploy))
	host := w.Host()
	host.Getenv = func(name string) string {
		return map[string]string{"OPENCODE_DB": "/data/my [own] #1.sqlite", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS": "1"}[name]
	}
	w.Skill(testhome.Home+"/.claude/skills/deploy", "Switched off.")
	w.Skill(testhome.Home+"/extra/group/deploy", "Ship it.", "guide.md", "run.sh")
	w.Write(testhome.Repo+"/opencode.jsonc", `{"skills": {"paths": ["~/extra"]}, "permission": {"skill": {"*": "deny", "dep*": "allow"}}}`)
	scantest.RunHost(t, host).Want(t, usedDeploy, "shadow deploy ./.opencode/skills/deploy > ~/extra/group/deploy identical")

	standing := opencode.Agent.Layout(host, agent.Place{Cwd: testhome.Repo, RepoRoot: testhome.Repo}).Standing
	if got := standing(agent.Installed{Key: "review"}); got != agent.Disabled {
		t.Errorf("a denied skill is %q", got)
	}
}

func export(parts ...object) []byte {
	const at = 1790000000000
	for i, part := range parts {
		part["id"] = fmt.Sprint("prt_", i)
	}
	info := answered(at)
	info["id"] = "msg_1"
	document, _ := json.MarshalIndent(object{
		"info":     object{"id": "ses_a", "directory": testhome.Repo, "time": object{"created": at}},
		"messages": []object{{"info": info, "parts": parts}},
	}, "", " ")
	return document
}

// reading is a machine whose sessions are kept from one read to the next.
type reading struct {
	*transcript.Machine
	states map[string]*session.State
	log    fault.Log
}

func newReading(t testing.TB, host agent.Host) *reading {
	r := &reading{states: map[string]*session.State{}}
	var err error
	r.Machine, err = transcript.NewMachine(host, agents.All(), "", r.log.Report)
	must(t, err)
	return r
}

func (r *reading) open(agentName, id string) *session.State {
	if r.states[id] == nil {
		r.states[id] = &session.State{Agent: agentName, ID: id}
	}
	return r.states[id]
}

func (r *reading) result() scantest.Result {
	result := scantest.Result{Warnings: r.log.Kept()}
	for _, state := range r.states {
		if report, ok := state.Judge(r.World); ok {
			result.Sessions = append(result.Sessions, report)
		}
	}
	return result
}

func TestLooseExport(t *testing.T) {
	m, name := testhome.New(t), t.TempDir()+"/export.json"
	must(t, os.WriteFile(name, export(skill(deploy), read(deploy+"/guide.md")), 0o600))
	file, err := transcript.Loose(name, agents.All())
	must(t, err)
	r := newReading(t, m.Host())
	must(t, r.NewReader(r.open).Read(t.Context(), file, nil))
	r.result().Want(t, usedDeploy, readGuide)
}

func FuzzParser(f *testing.F) {
	f.Add(export(skill(deploy), read(deploy+"/guide.md"), text("Done.")))
	f.Add(export(done("grep", nil, "a.md:\n  Line 1: x"), done("apply_patch", object{"patchText": "*** Move to: a"}, "")))
	f.Add(exportV2(skillV2(deploy), readV2(deploy+"/guide.md"), text("Done.")))
	f.Add([]byte(`{"id":"ses_a","parentID":"ses_a","time":{"created":1}}`))
	host := testhome.New(f).Host()
	f.Fuzz(func(t *testing.T, document []byte) {
		r := newReading(t, host)
		parse := func() []string {
			recorder := session.Recorder{World: r.World, Agent: opencode.Agent, Open: r.open, Warn: func(string, session.Trouble) {}}
			opencode.Agent.NewParser(r.Host, dataDir+"/storage/session/p/ses_a.json").Parse(jsonl.Parse(document), &recorder)
			recorder.Close()
			return r.result().Lines()
		}
		if once, twice := parse(), parse(); !slices.Equal(once, twice) {
			t.Errorf("reading again changed %q to %q", once, twice)
		}
	})
}
