package plugin

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

func TestRepliesRefuseOnlyWhatCanBeStopped(t *testing.T) {
	hooks := Dialect{Agent: "a", Prompt: func(text string) (string, []agent.Load, bool) {
		if name, isSkill := strings.CutPrefix(text, "/"); isSkill {
			return text, []agent.Load{{Name: name}}, true
		}
		return text, nil, true
	}}.Hooks()
	for payload, want := range map[string]string{
		`{"event":"tool"}`:                 `{"deny":"model","user":"user"}`,
		`{"event":"prompt","prompt":"/a"}`: `{"deny":"user","user":"user"}`,
		`{"event":"prompt","prompt":"a"}`:  `{"user":"user","model":"model"}`,
		`{"event":"session"}`:              `{"user":"user","model":"model"}`,
	} {
		reply := hooks.Respond(jsonl.Parse([]byte(payload)), agent.Response{Deny: true, ForUser: "user", ForModel: "model"})
		if string(reply) != want+"\n" {
			t.Errorf("%s: got %s", payload, reply)
		}
	}
	if _, certainty := hooks.Claim(jsonl.Parse([]byte(`{"skilltail":"b","session":"s"}`))); certainty != agent.NotMine {
		t.Error("it claims another plugin's payload")
	}
}

// driver prints the replies to a prompt and a call, for each hook. A hook is a line of JavaScript.
const driver = `
const replies = {};
const hooks = {
  obeyed: ['process.stdin.on("data", (text) => console.log(JSON.stringify({ model: JSON.parse(text).event + process.argv[1] })))'],
  silent: [""],
  garbled: ['console.log("{")'],
  crashed: ["process.exit(1)"],
  refusing: ["process.exit(2)"],
  slow: ["setInterval(() => {}, 1000)", { timeoutMs: 20 }],
  gone: ["", { program: "/no/such/program" }],
  closed: ["", { program: "/no/such/program", failClosed: true }],
};
for (const [name, [code, changes]] of Object.entries(hooks)) {
  launch = { program: process.execPath, args: ["-e", code, " $HOME;"], failClosed: false, timeoutMs: 60000, ...changes };
  const guard = new Guard("a");
  const place = { session: "s", cwd: "/" };
  replies[name] = await Promise.all([guard.hear(place, "hi"), guard.check(place, { tool: "read" })]);
}
console.log(JSON.stringify(replies));
`

func TestAHookThatFailsLetsCallsThroughAndSaysSo(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil || testing.Short() {
		t.Skip("starts Node.js many times")
	}
	module := filepath.Join(t.TempDir(), "plugin.mjs")
	if err := os.WriteFile(module, []byte("let launch;\n"+Source(driver)), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), node, module).CombinedOutput()
	var got map[string][2]reply
	if err != nil || json.Unmarshal(output, &got) != nil {
		t.Fatalf("%v: %s", err, output)
	}

	if want := [2]reply{{Model: "session $HOME;\nprompt $HOME;"}, {Model: "tool $HOME;"}}; got["obeyed"] != want {
		t.Errorf("got %+v, want %+v", got["obeyed"], want)
	}
	if got["silent"] != [2]reply{} {
		t.Errorf("silence became %+v", got["silent"])
	}
	for name, cause := range map[string]string{
		"garbled": "failed", "crashed": "failed (1)", "refusing": "failed (2)", "slow": "in time", "gone": "is gone", "closed": "is gone",
	} {
		prompt, call := got[name][0], got[name][1]
		refuses := name == "refusing" || name == "closed"
		if prompt.Deny != "" || (call.Deny != "") != refuses || !strings.Contains(prompt.User, cause) || !strings.Contains(call.User, cause) {
			t.Errorf("%s: got %+v", name, got[name])
		}
	}
}
