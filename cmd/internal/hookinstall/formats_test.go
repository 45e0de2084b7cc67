package hookinstall

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

const (
	settingsFile = testhome.Home + "/.a/settings"
	pluginFolder = testhome.Home + "/.a/plugins/skilltail"
)

// bench is a machine with one made-up agent.
type bench struct {
	*testhome.Machine
	t     *testing.T
	agent *agent.Agent
}

func newBench(t *testing.T, setup func(agent.Host, agent.HookRequest) agent.HookSetup) bench {
	b := bench{testhome.New(t), t, &agent.Agent{Name: "a", Hooks: &agent.Hooks{Setup: setup}}}
	b.Write("/bin/skilltail", "")
	must(t, os.Chmod(b.Local("/bin/skilltail"), 0o755))
	return b
}

func (b bench) try(do planner, binary string) error {
	change, err := do(b.Host(), b.agent, Program{Binary: binary}, agent.HookTarget{})
	if err != nil {
		return err
	}
	return change.Apply()
}

// do returns the settings after a change.
func (b bench) do(do planner, binary string) string {
	b.t.Helper()
	must(b.t, b.try(do, binary))
	data, _ := os.ReadFile(b.Local(settingsFile))
	return string(data)
}

func (b bench) wantState(want schema.GuardState) {
	b.t.Helper()
	found := Program{}.guardsIn(b.Host(), Program{}.setup(b.Host(), b.agent, agent.HookTarget{}))
	found = append(found, Guard{State: schema.GuardStateMissing})
	if runtime.GOOS != "windows" && found[0].State != want {
		b.t.Errorf("got %+v, want %s", found[0], want)
	}
}

func tomlSetup(_ agent.Host, request agent.HookRequest) agent.HookSetup {
	setup := agent.HookSetup{File: settingsFile, Format: agent.TOMLHooks}
	for event, stage := range map[string]agent.Stage{"Prompt": agent.StagePrompt, "Tool": agent.StageBeforeTool} {
		setup.Entries = append(setup.Entries, agent.HookEntry{Event: event, Stage: stage, Value: map[string]any{
			"event": event, "command": request.Script(agent.POSIXHook, stage, "message"), "timeout": 15,
		}})
	}
	return setup
}

func TestTablesComeAndGoWithoutATrace(t *testing.T) {
	for _, original := range []string{
		"",
		"a = 1",
		"# mine\na = 1 # one\n\n[b]\nc = 2\n# last\n\n",
		"a = 1\r\n[b]\r\n",
		"\xef\xbb\xbfa = 1\n",
		"hooks = [] # none\n[b]\nhooks = []\n",
		"[b]\nhooks = []\n",
		"[[hooks]]\nevent = 'Tool'\ncommand = 'mine --agent a'\n",
		"text = '''\n[[hooks]]\ncommand = 'skilltail hook --agent a'\n'''\nlists = [\n[1],\n]\n",
	} {
		b := newBench(t, tomlSetup)
		b.Write(settingsFile, original)
		b.wantState(schema.GuardStateMissing)
		first := b.do(Install, "/old/skilltail")
		b.wantState(schema.GuardStateBroken)
		if again := b.do(Install, "/old/skilltail"); again != first {
			t.Errorf("a second install changed %q to %q", first, again)
		}
		moved := b.do(Install, "/bin/skilltail")
		b.wantState(schema.GuardStateReady)
		if strings.Contains(moved, "/old/") || strings.Count(moved, "/bin/skilltail hook") != 2 {
			t.Errorf("after moving the binary: %q", moved)
		}
		if got := b.do(Uninstall, "/bin/skilltail"); got != original {
			t.Errorf("got %q, want %q", got, original)
		}
	}
}

func TestWhatFollowsOurTablesStays(t *testing.T) {
	const later = "\n# mine\n[[hooks]]\nevent = 'Stop'\ncommand = 'say done'\n"
	b := newBench(t, tomlSetup)
	b.Write(settingsFile, "a = 1\n")
	b.Write(settingsFile, b.do(Install, "/bin/skilltail")+later)
	if got := b.do(Uninstall, "/bin/skilltail"); got != "a = 1\n"+later {
		t.Errorf("got %q", got)
	}
}

func TestBadTablesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\nb = = 2\n":               "line 2: ",
		"a = 1\nhooks = 3\n":             "line 2",
		"hooks = [{command = 'mine'}]\n": "[[hooks]] tables",
	} {
		b := newBench(t, tomlSetup)
		b.Write(settingsFile, text)
		if err := b.try(Install, "/bin/skilltail"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAnEmptyHooksObjectStaysWhereTheAgentNeedsIt(t *testing.T) {
	b := newBench(t, func(_ agent.Host, request agent.HookRequest) agent.HookSetup {
		value := map[string]string{"command": request.Script(agent.POSIXHook, agent.StageBeforeTool, "message")}
		return agent.HookSetup{
			File: settingsFile, Blank: "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n",
			Entries: []agent.HookEntry{{Event: "Tool", Stage: agent.StageBeforeTool, Value: value}},
		}
	})
	for _, original := range []string{"", `{"version":1,"hooks":{}}`} {
		b.Write(settingsFile, original)
		b.do(Install, "/bin/skilltail")
		b.wantState(schema.GuardStateReady)
		if got := b.do(Uninstall, "/bin/skilltail"); got != original {
			t.Errorf("got %q, want %q", got, original)
		}
	}
}

func pluginSetup(agent.Host, agent.HookRequest) agent.HookSetup {
	return agent.HookSetup{File: pluginFolder + "/index.js", Format: agent.PluginHooks, Plugin: agent.HookPlugin{
		Source:  "export default {};\n",
		Beside:  map[string]string{"package.json": `{"description": "` + agent.PluginMark + `"}`},
		Enabler: &agent.HookEnabler{File: settingsFile, Keys: []string{"plugins", "skilltail"}, Value: true},
	}}
}

func TestAPluginComesAndGoesWithoutATrace(t *testing.T) {
	for _, original := range []string{
		"",
		"{\n  // mine\n  \"a\": 1\n}\n",
		`{"plugins":{"mine":true}}`,
		"{\n  url: 'http://a/\"b: \\'', // it's: mine\n  plugins: {\n    'mine': true,\n  },\n}\n",
	} {
		b := newBench(t, pluginSetup)
		b.Write(settingsFile, original)
		b.do(Install, `/it's "old"/skilltail`)
		b.wantState(schema.GuardStateBroken)
		enabled := b.do(Install, "/bin/skilltail")
		b.wantState(schema.GuardStateReady)
		if strings.Count(enabled, "plugins") != 1 {
			t.Errorf("installed %q", enabled)
		}
		b.Write(settingsFile, original)
		b.wantState(schema.GuardStateUnknown)
		b.Write(settingsFile, enabled)
		if got := b.do(Uninstall, "/bin/skilltail"); got != original || b.Host().Disk.IsDir(pluginFolder) {
			t.Errorf("got %q, want %q and no folder", got, original)
		}
		b.wantState(schema.GuardStateMissing)
	}
}

func TestAnothersPluginIsLeftAlone(t *testing.T) {
	const theirs, enabled = "export default 1;\n", `{"plugins":{"skilltail":true}}`
	b := newBench(t, pluginSetup)
	b.Write(pluginFolder+"/index.js", theirs)
	b.Write(settingsFile, enabled)
	if err := b.try(Install, "/bin/skilltail"); err == nil || !strings.Contains(err.Error(), "not written by skilltail") {
		t.Errorf("install: %v", err)
	}
	settings := b.do(Uninstall, "/bin/skilltail")
	if script, _ := os.ReadFile(b.Local(pluginFolder + "/index.js")); string(script) != theirs || settings != enabled {
		t.Errorf("left %q and %q", script, settings)
	}
	b.wantState(schema.GuardStateMissing)
}
