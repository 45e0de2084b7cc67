package hookinstall

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

func TestEveryAgentsGuardIsSeenAndLeavesNoFile(t *testing.T) {
	for _, a := range agents.All() {
		if a.Hooks == nil || a.Hooks.Setup == nil {
			continue
		}
		b := newBench(t, nil)
		b.agent = a
		b.do(Install, "/gone/skilltail")
		b.wantState(schema.GuardStateBroken)
		b.do(Uninstall, "/bin/skilltail")
		must(t, filepath.WalkDir(b.Local(a.ConfigDir(b.Host())), func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				t.Errorf("%s: left %s", a.Name, file)
			}
			return err
		}))
	}
}

func TestSettingsThatStopAPluginAreNamed(t *testing.T) {
	const openClaw, pi = "/.openclaw/openclaw.json", "/.pi/agent/settings.json"
	for _, c := range []struct{ agent, file, text, want string }{
		{"openclaw", openClaw, "{plugins: {enabled: false}}", "plugins.enabled"},
		{"openclaw", openClaw, "{plugins: {allow: ['other']}}", "plugins.allow"},
		{"openclaw", openClaw, "{plugins: {allow: ['skilltail'], deny: []}}", ""},
		{"openclaw", openClaw, "{plugins: {deny: ['skilltail']}}", "plugins.deny"},
		{"openclaw", openClaw, "{plugins: {entries: {skilltail: {enabled: false}}}}", "skilltail.enabled"},
		{"pi", pi, `{"extensions": ["-extensions/skilltail.js"]}`, "turns off"},
	} {
		m := testhome.New(t)
		m.Write(testhome.Home+c.file, c.text)
		change, err := Install(m.Host(), agent.Named(agents.All(), c.agent), Program{Binary: "/bin/skilltail"}, agent.HookTarget{})
		must(t, err)
		if got := strings.Join(change.Obstacles, "\n"); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q", c.text, got)
		}
	}
}
