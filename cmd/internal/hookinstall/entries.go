package hookinstall

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/jsonedit"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// document is settings that may hold hooks.
type document struct{ jsonedit.Document }

// withEntries returns settings in which the hooks whose command isOurs are just
// the wanted ones. Those already there keep their place.
func withEntries(text string, setup agent.HookSetup, isOurs func(command string) bool) (string, error) {
	d := new(document)
	if err := d.loadObject(text); err != nil {
		return "", err
	}
	wanted := setup.Entries
	for _, entry := range wanted {
		if err := d.ensure(entry); err != nil {
			return "", err
		}
	}
	for {
		lineage := d.stale(wanted, isOurs)
		if lineage == nil {
			return d.Text, nil
		}
		if jsonl.Parse([]byte(setup.Blank)).Get("hooks").Exists() {
			lineage = lineage[1:]
		}
		if err := d.prune(lineage); err != nil {
			return "", err
		}
	}
}

func (d *document) loadObject(text string) error {
	if err := d.Load(text); err != nil {
		return err
	}
	if d.Raw(d.Root)[0] != '{' {
		return d.ErrorAt(d.Root.Value, "the settings are not a JSON object")
	}
	return nil
}

// prune removes the last node of a lineage, and each one but the first that held nothing else.
func (d *document) prune(lineage []*jsonedit.Node) error {
	last := len(lineage) - 1
	for last > 1 && d.holdsOnly(lineage[last-1], lineage[last]) {
		last--
	}
	return d.Remove(lineage[last-1], lineage[last])
}

func (d *document) ensure(entry agent.HookEntry) error {
	hooks := d.Root.Member("hooks")
	list := hooks.Member(entry.Event)
	switch {
	case hooks == nil:
		return d.Add(d.Root, "hooks", map[string][]any{entry.Event: {entry.Value}})
	case d.Raw(hooks)[0] != '{':
		return d.ErrorAt(hooks.Value, `"hooks" is not an object`)
	case list == nil:
		return d.Add(hooks, entry.Event, []any{entry.Value})
	case d.Raw(list)[0] != '[':
		return d.ErrorAt(list.Value, `"`+entry.Event+`" is not a list`)
	case slices.ContainsFunc(list.Children, func(item *jsonedit.Node) bool { return d.equals(item, entry.Value) }):
		return nil
	}
	return d.Add(list, "", entry.Value)
}

// stale returns the nodes from the root down to a hook of ours that isn't wanted.
func (d *document) stale(wanted []agent.HookEntry, isOurs func(string) bool) []*jsonedit.Node {
	hooks := d.Root.Member("hooks")
	if hooks == nil {
		return nil
	}
	runsOurs := func(handler *jsonedit.Node) bool {
		return slices.ContainsFunc(commandsOf(jsonl.Parse(d.Raw(handler))), isOurs)
	}
	for _, list := range hooks.Children {
		kept := false
		for _, item := range list.Children {
			// The first entry that is wanted stays, and its repeats are stale.
			isItem := func(e agent.HookEntry) bool { return e.Event == list.Key && d.equals(item, e.Value) }
			if !kept && slices.ContainsFunc(wanted, isItem) {
				kept = true
				continue
			}
			if runsOurs(item) {
				return []*jsonedit.Node{d.Root, hooks, list, item}
			}
			// In a group that holds the user's hooks too, only ours goes.
			if group := item.Member("hooks"); group != nil {
				at := slices.IndexFunc(group.Children, runsOurs)
				switch {
				case at >= 0 && len(group.Children) == 1:
					return []*jsonedit.Node{d.Root, hooks, list, item}
				case at >= 0:
					return []*jsonedit.Node{d.Root, hooks, list, item, group, group.Children[at]}
				}
			}
		}
	}
	return nil
}

// commandsOf returns what a handler runs, under each key that an agent reads.
func commandsOf(handler jsonl.Value) []string {
	words := []string{handler.Get("command").Str()}
	for arg := range handler.Get("args").Items() {
		words = append(words, arg.Str())
	}
	return []string{strings.Join(words, " "), handler.Get("bash").Str(), handler.Get("powershell").Str()}
}

// holdsOnly reports whether parent has no other child, and no comment.
func (d *document) holdsOnly(parent, child *jsonedit.Node) bool {
	return strings.Trim(d.Text[parent.Value+1:child.Start]+d.Text[child.End:parent.End-1], " \t\r\n,") == ""
}

func (d *document) equals(n *jsonedit.Node, value any) bool {
	var have, want any
	encoded, err := json.Marshal(value)
	if err != nil || json.Unmarshal(encoded, &want) != nil || json.Unmarshal(d.Raw(n), &have) != nil {
		return false
	}
	return reflect.DeepEqual(have, want)
}

// commandsBeforeTools returns the commands that JSON settings run before a tool.
func commandsBeforeTools(data []byte, setup agent.HookSetup) (commands []string, valid bool) {
	text := jsonl.BlankComments(data)
	if !json.Valid(text) {
		return nil, strings.TrimSpace(string(text)) == ""
	}
	for _, event := range eventsBeforeTools(setup) {
		for item := range jsonl.Parse(text).Get("hooks", event).Items() {
			commands = append(commands, commandsOf(item)...)
			for handler := range item.Get("hooks").Items() {
				commands = append(commands, commandsOf(handler)...)
			}
		}
	}
	return commands, true
}

func eventsBeforeTools(setup agent.HookSetup) (events []string) {
	for _, entry := range setup.Entries {
		if entry.Stage == agent.StageBeforeTool {
			events = append(events, entry.Event)
		}
	}
	return events
}
