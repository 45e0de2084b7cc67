package openclaw

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// homeDir is what ~ means in OpenClaw's own settings.
func homeDir(host agent.Host) string { return host.Dir("OPENCLAW_HOME", ".") }

// stateDir returns the folder of its settings, agents and shared skills.
func stateDir(host agent.Host) string {
	home := homeDir(host)
	if dir := host.Getenv("OPENCLAW_STATE_DIR"); dir != "" {
		return paths.ResolveHome(home, home, dir)
	}
	if profile := host.Getenv("OPENCLAW_PROFILE"); profile != "" && !strings.EqualFold(profile, "default") {
		return paths.Join(home, ".openclaw-"+profile)
	}
	return paths.Join(home, ".openclaw")
}

func settingsFile(host agent.Host) string {
	if host.Getenv("OPENCLAW_CONFIG_PATH") != "" {
		return host.Dir("OPENCLAW_CONFIG_PATH", "")
	}
	return paths.Join(stateDir(host), "openclaw.json")
}

// json5Token matches a string, a comment or a bare key.
var json5Token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//[^\n]*|/\*.*?\*/|[\pL_$][\pL\d_$]*\s*:`)
})

// readSettings understands as much of JSON5 as people write: comments, trailing
// commas, bare keys and single quotes.
func readSettings(host agent.Host) jsonl.Value {
	text := host.ReadSettings(settingsFile(host))
	if values := jsonl.Parse(text); values.Exists() || len(text) == 0 {
		return values
	}
	requote := strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`)
	plain := json5Token().ReplaceAllStringFunc(string(text), func(token string) string {
		switch token[0] {
		case '"':
			return token
		case '\'':
			return `"` + requote.Replace(token[1:len(token)-1]) + `"`
		case '/':
			return " "
		}
		return `"` + strings.TrimSpace(strings.TrimSuffix(token, ":")) + `":`
	})
	return jsonl.Parse(jsonl.BlankComments([]byte(plain)))
}

// member is one of the agents that an installation runs.
type member struct {
	id, workspace string
	// allowed is the list of the only skills that it may see, if there is one.
	allowed jsonl.Value
}

// members returns the configured agents, the default one first.
func members(host agent.Host, settings jsonl.Value) []member {
	type entry struct {
		id     string
		values jsonl.Value
	}
	var entries []entry
	add := func(id string, values jsonl.Value) {
		entries = append(entries, entry{strings.ToLower(id), values})
		if last := len(entries) - 1; values.Get("default").Bool() {
			entries[0], entries[last] = entries[last], entries[0]
		}
	}
	for id, values := range settings.Get("agents", "entries").Fields() {
		add(id, values)
	}
	for values := range settings.Get("agents", "list").Items() {
		add(values.Get("id").Str(), values)
	}
	if len(entries) == 0 {
		add("main", jsonl.Value{})
	}

	home, state, defaults := homeDir(host), stateDir(host), settings.Get("agents", "defaults")
	shared := defaults.Get("workspace").Str()
	var all []member
	for i, e := range entries {
		m := member{id: e.id, workspace: paths.Join(state, "workspace-"+e.id), allowed: defaults.Get("skills")}
		if i == 0 {
			m.workspace = cmp.Or(shared, host.Getenv("OPENCLAW_WORKSPACE_DIR"), paths.Join(state, "workspace"))
		} else if shared != "" {
			m.workspace = shared + "/" + e.id
		}
		m.workspace = paths.ResolveHome(home, home, cmp.Or(e.values.Get("workspace").Str(), m.workspace))
		if own := e.values.Get("skills"); own.IsArray() {
			m.allowed = own
		}
		all = append(all, m)
	}
	return all
}
