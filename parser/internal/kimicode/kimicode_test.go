package kimicode_test

import (
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/kimicode"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	config   = testhome.Home + "/.kimi-code"
	sessions = config + "/sessions/wd_shop_0/"
	mainWire = sessions + "session_1/agents/main/wire.jsonl"
	subWire  = sessions + "session_1/agents/agent-0/wire.jsonl"
	skills   = testhome.Repo + "/.kimi-code/skills"
	saveDir  = skills + "/save"
	saveFile = saveDir + "/SKILL.md"
	where    = " project ./.kimi-code/skills/save"
	byTool   = "use save tool instructions" + where
	byUser   = "use save user instructions" + where
)

type fields = testhome.Object

func at(second int) int64 {
	return testhome.Installed.Add(time.Hour + time.Duration(second)*time.Second).UnixMilli()
}

func record(n int, kind string, members fields) string {
	members["type"] = kind
	members["time"] = at(n)
	return testhome.JSONLine(members)
}

func opening(systemPrompt string) string {
	return testhome.JSONLine(fields{"type": "metadata", "protocol_version": "1.5", "created_at": at(0)}) +
		record(0, "profile.bind", fields{"systemPrompt": systemPrompt, "environmentDisclosure": fields{"cwd": testhome.Repo}})
}

func parts(texts ...string) (content []fields) {
	for _, text := range texts {
		content = append(content, fields{"type": "text", "text": text})
	}
	return content
}

func message(n int, origin fields, texts ...string) string {
	return record(n, "context.append_message", fields{"message": fields{"role": "user", "content": parts(texts...), "origin": origin}})
}

func say(n int, text string) string { return message(n, fields{"kind": "user"}, text) }

// exchange gives every call the same id of the model's, as a model that counts from 0 may.
func exchange(n int, tool string, args, result fields) string {
	uuid := fmt.Sprint("u", n)
	call := fields{"type": "tool.call", "uuid": uuid, "toolCallId": tool + ":0", "name": tool, "args": args}
	end := fields{"type": "tool.result", "parentUuid": uuid, "toolCallId": tool + ":0", "result": result}
	return record(n, "context.append_loop_event", fields{"event": call}) + record(n, "context.append_loop_event", fields{"event": end})
}

func output(text string) fields { return fields{"output": text} }
func failed(text string) fields { return fields{"output": text, "isError": true} }

func activation(n int, trigger, name, file string) fields {
	return fields{"kind": "skill_activation", "activationId": fmt.Sprint("a", n), "trigger": trigger, "skillName": name, "skillPath": file}
}

func skillCall(n int, name string) string {
	return exchange(n, "Skill", fields{"skill": name}, output("Loaded."))
}

// skillText is written twice, as Kimi Code does.
func skillText(n int, name, file string) string {
	origin := activation(n, "model-tool", name, file)
	return message(n, origin, "The body.") + record(n, "turn.steer", fields{"input": parts("The body."), "origin": origin})
}

func load(n int) string { return skillCall(n, "save") + skillText(n, "save", saveFile) }

func shop(t *testing.T, transcript string) *testhome.Machine {
	m := testhome.New(t)
	m.Skill(saveDir, "ours", "guide.md")
	if transcript != "" {
		m.Write(mainWire, opening("")+transcript)
	}
	return m
}

func TestRoutes(t *testing.T) {
	check := func(name, transcript string, want ...string) {
		t.Run(name, func(t *testing.T) { scantest.Check(t, shop(t, transcript), want...) })
	}
	cat := fields{"command": "cat guide.md", "cwd": saveDir}
	search := func(mode, found string) string {
		return exchange(1, "Grep", fields{"path": saveDir, "output_mode": mode}, output(found))
	}
	builtIn := activation(1, "model-tool", "write-goal", "builtin://write-goal")
	builtIn["skillSource"] = "builtin"

	check("twice under one id of the model's", load(1)+load(2), byTool, byTool)
	check("replayed", load(1)+load(1), byTool)
	check("parallel, and in another case", skillCall(1, "SAVE")+skillCall(2, "gone")+
		skillText(3, "gone", "/opt/tools/gone/SKILL.md")+skillText(4, "save", saveFile),
		byTool, "use gone tool instructions unknown /opt/tools/gone")
	check("built in", skillCall(1, "write-goal")+message(1, builtIn, "The body."), "use write-goal tool instructions bundled")
	check("typed", message(1, activation(1, "user-slash", "save", saveFile), "The body."), byUser)
	check("typed in a prompt", message(1, fields{"kind": "user", "skillActivations": []fields{activation(1, "", "save", saveFile)}},
		"The body.", "Use /skill:save"), byUser)
	check("typed, but not expanded", say(1, "/skill:save"))
	check("unknown", exchange(1, "Skill", fields{"skill": "lost"}, failed("Not found.")), "failure lost tool error")
	check("refused by the guard", exchange(1, "Skill", fields{"skill": "Save"}, failed("skilltail: No.")), "failure save tool denied")
	check("refused by the user", exchange(1, "Bash", cat, failed(`Tool "Bash" was not run because the user said no.`)), "failure save shell denied")
	check("refused by another hook", exchange(1, "Bash", cat, failed("Not today.")), "failure save shell error")
	check("a command's own folder", exchange(1, "Bash", cat, output("Text of guide.md.")), "use save shell resource"+where)
	check("read in the background", exchange(1, "Bash", cat, output("task_id: t\nstatus: running\nautomatic_notification: true\n")))
	check("read", exchange(1, "Read", fields{"path": ".kimi-code/skills/save/SKILL.md"}, output("1\t---")), "use save read instructions"+where)
	check("a search", search("content", ".kimi-code/skills/save/guide.md:1:Text"), "use save read resource"+where)
	check("a search without a match", search("content", "No non-sensitive matches found"))
	check("a search for names", search("files_with_matches", ".kimi-code/skills/save/guide.md"))
	check("a changed shape", exchange(1, "Read", fields{"file": saveFile}, output("")), "warning 4: a Read call has no path")
	check("a changed result", record(1, "context.append_loop_event", fields{"event": fields{"type": "tool.result"}}),
		"warning 3: a tool.result has no toolCallId or no result")
}

func TestSkillInARefusedPromptIsUsedOnlyOnceTheModelIsAsked(t *testing.T) {
	const denial = "failure save user denied"
	refused := record(1, "context.append_message", fields{"message": fields{"role": "assistant", "origin": fields{"kind": "hook_result", "blocked": true}}}) +
		message(1, fields{"kind": "user", "skillActivations": []fields{activation(1, "", "save", saveFile)}}, "The body.", "Use /skill:save")
	next := say(3, "Never mind") + record(4, "llm.request", fields{"kind": "loop"})
	scantest.Check(t, shop(t, refused), denial)
	scantest.Check(t, shop(t, refused+next), byUser, denial)
	scantest.Check(t, shop(t, refused+record(2, "context.undo", fields{"count": 1})+next), denial)
}

func TestSubagentCountsNothingThatItInherited(t *testing.T) {
	typed := message(1, activation(1, "user-slash", "save", saveFile), "The body.")
	m := shop(t, typed+load(2))
	m.Write(subWire, opening("")+typed+skillText(2, "save", saveFile)+load(4))
	scantest.Check(t, m, byUser, byTool, byTool+" subagent")
}

func TestForkCountsOnlyItsOwn(t *testing.T) {
	const fork = sessions + "session_2"
	for name, state := range map[string]string{"told": fmt.Sprintf(`{"forkedFrom":"session_1","createdAt":%d}`, at(6)), "untold": "{}"} {
		t.Run(name, func(t *testing.T) {
			m := shop(t, load(1))
			m.Write(fork+"/state.json", state)
			m.Write(fork+"/agents/main/wire.jsonl", opening("")+load(1)+record(5, "forked", fields{})+load(7))
			result := scantest.Check(t, m, "session session_1", byTool, "session session_2", byTool)
			if root := result.Sessions[1].RepoRoot; root != testhome.Repo {
				t.Errorf("the fork's repository is %q", root)
			}
		})
	}
}

func TestImportedHistoryIsLeftToKimiCLI(t *testing.T) {
	m := shop(t, "")
	scantest.InstallAsked(m, skills)
	imported := testhome.JSONLine(fields{"type": "context.append_message", "message": fields{"role": "user", "content": parts(scantest.Asking)}})
	m.Write(sessions+"session_1/state.json", `{"cwd":"`+testhome.Repo+`"}`)
	m.Write(mainWire, imported+skillCall(1, "save"))
	scantest.Check(t, m, byTool).WantRequests(t)
}

func TestListingNamesSkillsOutsideTheRoots(t *testing.T) {
	const dir = "/opt/given/tidy"
	m := shop(t, "")
	m.Write(mainWire, opening("\n## Available skills\n\n- a rule: no skill\n### Extra\n- tidy: Tidies:\n- desks\n  Path: "+dir+"/SKILL.md\n")+
		exchange(1, "Read", fields{"path": dir + "/guide.md"}, output("1\tText")))
	scantest.Check(t, m, "use tidy read resource unknown "+dir)
}

func TestTokensAndModel(t *testing.T) {
	usage := fields{"inputOther": 10, "inputCacheRead": 5, "inputCacheCreation": 2, "output": 3}
	step := func(n int) string {
		return record(n, "llm.request", fields{"model": "real", "modelAlias": "alias"}) +
			record(n, "usage.record", fields{"model": "alias", "usage": usage}) +
			record(n, "context.append_loop_event", fields{"event": fields{"type": "step.end", "usage": usage}})
	}
	s := scantest.Check(t, shop(t, step(1)+step(2)+step(1))).Sessions[0]
	if got := fmt.Sprintln(s.Model, s.Sessions[0].InputTokens, s.Sessions[0].CachedTokens, s.Sessions[0].OutputTokens); got != "real 34 10 6\n" {
		t.Errorf("model and tokens: %s", got)
	}
}

func TestRequests(t *testing.T) {
	const asking, notes = scantest.Asking, skills + "/release-notes/SKILL.md"
	check := func(name, transcript string, want ...string) {
		t.Run(name, func(t *testing.T) {
			m := shop(t, transcript)
			scantest.InstallAsked(m, skills)
			scantest.CheckRequests(t, m, want...)
		})
	}
	loaded := skillCall(3, "release-notes") + skillText(3, "release-notes", notes)
	check("typed", say(1, asking), scantest.Neither)
	check("loaded earlier", loaded+say(6, asking), scantest.Intended)
	for _, kind := range []string{"context.apply_compaction", "context.clear"} {
		check(kind, loaded+record(5, kind, fields{"summary": asking})+say(6, asking), scantest.Neither)
	}
	for _, kind := range []string{"injection", "system_trigger", "hook_result", "cron_job", "shell_command", "task"} {
		other := message(2, fields{"kind": kind}, asking)
		check(kind+" asks nothing", other)
		check(kind+" ends no turn", say(1, asking)+other+loaded, scantest.Intended)
	}
	check("a skill's body asks nothing", message(1, fields{"kind": "user", "skillActivations": []fields{activation(1, "", "save", saveFile)}},
		asking, "Go on with /skill:save"), "save intended")
}

func TestLayout(t *testing.T) {
	const plugins = config + "/plugins/managed/"
	m := shop(t, "")
	with := func(dir, frontmatter string) {
		m.Write(dir+"/SKILL.md", "---\nname: "+path.Base(dir)+"\n"+frontmatter+"\n---\nBody.\n")
	}
	with(skills+"/terse", "license: MIT")
	with(skills+"/typed", "description: By hand.\ndisable_model_invocation: true")
	with(skills+"/unknown-type", "description: Odd.\ntype: macro")
	with(skills+"/unquoted", "description: Use when: asked")
	m.Write(skills+"/flat.md", "A lone file.\n")
	m.Write(skills+"/save.md", "Hidden by the folder.\n")
	m.Skill(testhome.Repo+"/.agents/skills/group/deep", "body")
	m.Skill(testhome.Repo+"/src/.kimi-code/skills/below", "body")
	m.Skill(testhome.Repo+"/.claude/skills/foreign", "body")
	m.Skill(config+"/skills/mine", "body")
	m.Skill(testhome.Repo+"/more/extra", "body")
	m.Write(config+"/config.toml", `extra_skill_dirs = ["more"]`)
	for _, name := range []string{"on", "off"} {
		m.Write(plugins+name+"/.kimi-plugin/plugin.json", `{"name":"`+name+`","skills":"./skills"}`)
		m.Skill(plugins+name+"/skills/from-"+name, "body")
	}
	m.Write(plugins+"single/kimi.plugin.json", `{"name":"single"}`)
	m.Skill(plugins+"single", "body", "README.md")
	m.Write(config+"/plugins/installed.json", strings.ReplaceAll(
		`{"plugins":[{"root":"@on","enabled":true},{"root":"@off"},{"root":"@single","enabled":true}]}`, "@", plugins))
	scantest.WantInventory(t, m.Host(), kimicode.Agent, testhome.Repo+"/src",
		"save", "terse unloadable", "typed user-only", "unknown-type unloadable", "unquoted unloadable", "flat",
		"deep", "mine", "extra", "from-on", "single")
}

func TestHomeVariableMovesTranscriptsAndSkills(t *testing.T) {
	m := shop(t, "")
	m.Skill("/srv/kimi/skills/save", "theirs")
	m.Write("/srv/kimi/sessions/wd_shop_0/session_1/agents/main/wire.jsonl", opening("")+say(1, "Hello"))
	host := m.Host()
	host.Getenv = func(name string) string { return map[string]string{"KIMI_CODE_HOME": "/srv/kimi"}[name] }
	scantest.RunHost(t, host).Want(t, "shadow save ./.kimi-code/skills/save > /srv/kimi/skills/save")
}

func TestTailingEndsLikeScan(t *testing.T) {
	pipeline := pipetest.New(t)
	l := pipeline.Laptop(shop(t, skillCall(1, "save")))
	l.Tail()
	l.AwaitScan()
	l.Append(mainWire, skillText(1, "save", saveFile)+load(5))
	l.Append(subWire, opening("")+load(3))
	l.Append(sessions+"session_2/agents/main/wire.jsonl", opening("")+load(1)+record(6, "forked", fields{})+load(7))
	l.AwaitScan()
	if got := pipeline.Answer("SELECT count() FROM uses WHERE agent = 'kimi-code'"); got != "[[4]]" {
		t.Errorf("stored uses: %s, want 4", got)
	}
}

func FuzzParsers(f *testing.F) {
	scantest.FuzzDialect(f, kimicode.Agent, hookLog(),
		opening("\n## Available skills\n- a: b\n  Path: /a.md\n")+say(1, "Hello")+load(2)+record(3, "forked", fields{}))
}
