package policy

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// These bound the work that aliases can multiply.
const (
	maxNodes     = 100_000
	maxTextBytes = 4 * MaxBytes
)

// reader walks YAML as people type it: keys in any letter case, and a single
// value where a list is expected. It keeps the first fault.
type reader struct {
	file      string
	visited   int
	textBytes int
	err       error
}

func (r *reader) fail(node *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = fault.Fault{File: r.file, Line: node.Line, Cause: fmt.Sprintf(format, args...)}
	}
}

// enter returns the node that an alias stands for, and nil for an empty value
// or once there is a fault.
func (r *reader) enter(node *yaml.Node) *yaml.Node {
	if r.visited++; r.visited > maxNodes {
		r.fail(node, "the policy has more than %d values; use fewer values or aliases", maxNodes)
	}
	if node.Alias != nil {
		node = node.Alias
	}
	if r.err == nil {
		r.textBytes += len(node.Value)
	}
	if r.textBytes > maxTextBytes {
		r.fail(node, "aliases repeat more than %d MiB of text; use fewer", maxTextBytes>>20)
	}
	if r.err != nil || node.Tag == "!!null" {
		return nil
	}
	return node
}

// key is an allowed key of a mapping, and what to do with its value.
type key struct {
	name string
	read func(*yaml.Node)
}

// KeyName returns the key that a person means, as in "Not-Rivals" for not_rivals.
func KeyName(typed string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(typed)))
}

func (r *reader) mapping(node *yaml.Node, what string, keys ...key) {
	if node = r.enter(node); node == nil {
		return
	}
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	if node.Kind != yaml.MappingNode {
		r.fail(node, "%s must be written as keys and values; its keys are %s", what, strings.Join(names, ", "))
		return
	}
	seen := make([]bool, len(keys))
	for at := 0; at+1 < len(node.Content); at += 2 {
		typed := node.Content[at]
		i := slices.Index(names, KeyName(typed.Value))
		switch {
		case i < 0:
			r.fail(typed, "unknown key %q in %s; its keys are %s", safetext.Cut(typed.Value, 80), what, strings.Join(names, ", "))
		case seen[i]:
			r.fail(typed, "%s is given twice in %s; keep one", names[i], what)
		default:
			seen[i] = true
			keys[i].read(node.Content[at+1])
		}
	}
}

func (r *reader) items(node *yaml.Node) []*yaml.Node {
	if node = r.enter(node); node == nil {
		return nil
	}
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func (r *reader) text(node *yaml.Node, what string) string {
	value := r.enter(node)
	switch {
	case value == nil || value.Kind == yaml.ScalarNode && strings.TrimSpace(value.Value) == "":
		r.fail(node, "%s is empty; give it a value or remove it", what)
	case value.Kind != yaml.ScalarNode:
		r.fail(node, "%s must be one piece of text; put it in straight quotes if it holds [ ] { } or :", what)
	case strings.IndexAny(value.Value, "“”‘’„«") == 0:
		r.fail(node, "%s starts with a typographic quote; use a straight one", what)
	default:
		return strings.Trim(value.Value, "\n")
	}
	return ""
}

func (r *reader) name(node *yaml.Node, what string) string {
	return strings.TrimSpace(r.text(node, what))
}

// choice returns the index of the value among choices.
func (r *reader) choice(node *yaml.Node, what string, choices ...string) int {
	value := r.name(node, what)
	i := slices.Index(choices, strings.ToLower(value))
	if i < 0 {
		r.fail(node, "%s is %q; choose one of %s", what, safetext.Cut(value, 80), strings.Join(choices, ", "))
	}
	return max(i, 0)
}

func (r *reader) flag(node *yaml.Node, what string) bool {
	return r.choice(node, what, "false", "true", "no", "yes", "off", "on")%2 == 1
}
