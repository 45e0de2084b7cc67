package policyedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

// document is a valid policy's text, with its tree and its meaning.
type document struct {
	file, text string
	policy     *policy.Policy
	// root holds top, the policy's mapping. Neither has a line where the text has no keys.
	root, top *yaml.Node
}

func (d *document) load(text string) (err error) {
	if d.policy, err = policy.Parse(d.file, []byte(text)); err != nil {
		return err
	}
	d.text = text
	d.root = new(yaml.Node)
	if err := yaml.Unmarshal([]byte(text), d.root); err != nil {
		return err
	}
	if len(d.root.Content) == 0 || d.root.Content[0].Kind != yaml.MappingNode {
		d.root = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	d.top = d.root.Content[0]
	return nil
}

// contest returns the mapping of the policy's i-th contest.
func (d *document) contest(i int) *yaml.Node {
	_, contests := entryOf(d.top, "contests")
	if contests.Kind != yaml.SequenceNode {
		return contests
	}
	return contests.Content[i]
}

// add appends an item to the list under a key of parent. The tree says what the
// result must mean. Writing it out would lose blank lines and move comments, so
// that is left for layouts where no insertion into the text gives that meaning.
func (d *document) add(parent *yaml.Node, name string, item *yaml.Node) error {
	key, list := entryOf(parent, name)
	for _, node := range []*yaml.Node{parent, list} {
		if node != nil && (node.Anchor != "" || node.Alias != nil) {
			return fault.Fault{File: d.file, Line: node.Line, Cause: "a YAML anchor shares this value; edit " + name + " by hand"}
		}
	}
	candidates := insertions(d.text, parent, name, item)

	// Change the tree.
	if key == nil {
		parent.Content = append(parent.Content, scalar(name), listOf(item))
	} else {
		makeList(list, item)
		list.Content = append(list.Content, item)
	}

	// Take the first text that has the same meaning.
	candidates = append(candidates, encode(d.root))
	for _, text := range candidates {
		var root yaml.Node
		if yaml.Unmarshal([]byte(text), &root) != nil || !haveSameMeaning(&root, d.root) {
			continue
		}
		var bad fault.Fault
		err := d.load(text)
		if errors.As(err, &bad) {
			return fmt.Errorf("a policy can't say that: %s", bad.Cause)
		}
		return err
	}
	return fault.Fault{File: d.file, Line: parent.Line, Cause: "this layout can't be kept; edit " + name + " by hand"}
}

// makeList spells out the short forms that a policy allows: nothing for an empty
// list, one value for a list of one, and one group of names for a list of groups.
func makeList(node, item *yaml.Node) {
	isOneGroup := item.Kind == yaml.SequenceNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.ScalarNode
	switch {
	case node.Tag == "!!null":
		*node = yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, LineComment: node.LineComment}
	case node.Kind != yaml.SequenceNode || isOneGroup:
		only := *node
		*node = yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{&only}}
	}
}

// entryOf returns nil for a key that is not there.
func entryOf(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if policy.KeyName(pair[0].Value) == name {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

func haveSameMeaning(a, b *yaml.Node) bool {
	areEmpty := a.Tag == "!!null" && b.Tag == "!!null"
	return areEmpty || a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, haveSameMeaning)
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func flowList(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: items}
}

// listOf starts a list: names on one line, and anything else an item to a line.
func listOf(item *yaml.Node) *yaml.Node {
	if item.Kind == yaml.ScalarNode {
		return flowList(item)
	}
	return &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}}
}

// encode returns "" for what YAML can't hold, such as a name that is not UTF-8.
func encode(node *yaml.Node) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if errors.Join(encoder.Encode(node), encoder.Close()) != nil {
		return ""
	}
	return text.String()
}
