package hookinstall

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// withEntries returns settings in which the hooks whose command isOurs are just
// the wanted ones. Those already there keep their place.
func withEntries(text string, wanted []agent.HookEntry, isOurs func(command string) bool) (string, error) {
	d := new(document)
	if err := d.load(text); err != nil {
		return "", err
	}
	if d.raw(d.root)[0] != '{' {
		return "", d.errorAt(d.root.value, "the settings are not a JSON object")
	}
	for _, entry := range wanted {
		if err := d.ensure(entry); err != nil {
			return "", err
		}
	}
	for {
		lineage := d.stale(wanted, isOurs)
		if lineage == nil {
			return d.text, nil
		}
		// Whatever held nothing else goes too.
		last := len(lineage) - 1
		for last > 1 && d.holdsOnly(lineage[last-1], lineage[last]) {
			last--
		}
		if err := d.remove(lineage[last-1], lineage[last]); err != nil {
			return "", err
		}
	}
}

func (d *document) ensure(entry agent.HookEntry) error {
	hooks := d.root.member("hooks")
	list := hooks.member(entry.Event)
	switch {
	case hooks == nil:
		return d.add(d.root, "hooks", map[string][]any{entry.Event: {entry.Value}})
	case d.raw(hooks)[0] != '{':
		return d.errorAt(hooks.value, `"hooks" is not an object`)
	case list == nil:
		return d.add(hooks, entry.Event, []any{entry.Value})
	case d.raw(list)[0] != '[':
		return d.errorAt(list.value, `"`+entry.Event+`" is not a list`)
	case slices.ContainsFunc(list.children, func(item *node) bool { return d.equals(item, entry.Value) }):
		return nil
	}
	return d.add(list, "", entry.Value)
}

// stale returns the nodes from the root down to a hook of ours that isn't wanted.
func (d *document) stale(wanted []agent.HookEntry, isOurs func(string) bool) []*node {
	hooks := d.root.member("hooks")
	if hooks == nil {
		return nil
	}
	runsOurs := func(handler *node) bool {
		fields := jsonl.Parse(d.raw(handler))
		words := []string{fields.Get("command").Str()}
		for arg := range fields.Get("args").Items() {
			words = append(words, arg.Str())
		}
		return isOurs(strings.Join(words, " ")) ||
			isOurs(fields.Get("bash").Str()) ||
			isOurs(fields.Get("powershell").Str())
	}
	for _, list := range hooks.children {
		kept := false
		for _, item := range list.children {
			// The first entry that is wanted stays, and its repeats are stale.
			isItem := func(e agent.HookEntry) bool { return e.Event == list.key && d.equals(item, e.Value) }
			if !kept && slices.ContainsFunc(wanted, isItem) {
				kept = true
				continue
			}
			if runsOurs(item) {
				return []*node{d.root, hooks, list, item}
			}
			// In a group that holds the user's hooks too, only ours goes.
			if group := item.member("hooks"); group != nil {
				at := slices.IndexFunc(group.children, runsOurs)
				switch {
				case at >= 0 && len(group.children) == 1:
					return []*node{d.root, hooks, list, item}
				case at >= 0:
					return []*node{d.root, hooks, list, item, group, group.children[at]}
				}
			}
		}
	}
	return nil
}

// holdsOnly reports whether parent has no other child, and no comment.
func (d *document) holdsOnly(parent, child *node) bool {
	return strings.Trim(d.text[parent.value+1:child.start]+d.text[child.end:parent.end-1], whitespace+",") == ""
}

func (d *document) equals(n *node, value any) bool {
	var have, want any
	encoded, err := json.Marshal(value)
	if err != nil || json.Unmarshal(encoded, &want) != nil || json.Unmarshal(d.raw(n), &have) != nil {
		return false
	}
	return reflect.DeepEqual(have, want)
}
