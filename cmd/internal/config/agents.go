package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/parser/agents"
)

// agentsSetting has no flag or variable. It is decoded only when it is asked
// for, so that a mistake in it is no concern of the guard's.
var agentsSetting = setting{flag: "agents"}

const agentKeys = "name, transcripts, skills, loads_by_reading"

// Agents returns the team's own agents that the file declares, checked for the host.
func (f *File) Agents(host agent.Host) (declared []agents.Own, err error) {
	switch {
	case len(f.agents) > 1:
		return nil, f.fail(f.agents[1], "agents is given twice; keep one")
	case len(f.agents) == 0 || f.agents[0].Tag == "!!null":
		return nil, nil
	}
	for _, entry := range itemsOf(f.agents[0]) {
		own, err := f.agent(entry)
		if err != nil {
			return nil, err
		}
		declared = append(declared, own)
		if _, err := agents.With(host, declared); err != nil {
			return nil, f.fail(entry, "%v", err)
		}
	}
	return declared, nil
}

// itemsOf takes a single value in place of a list, and follows aliases.
func itemsOf(node *yaml.Node) []*yaml.Node {
	node = unaliased(node)
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	items := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		items[i] = unaliased(item)
	}
	return items
}

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (f *File) agent(entry *yaml.Node) (own agents.Own, err error) {
	if entry.Kind != yaml.MappingNode {
		return own, f.fail(entry, `write each agent as "- name: NAME", with its other keys below; the keys are %s`, agentKeys)
	}

	// Take the keys that are given.
	given := map[string]bool{}
	for pair := range slices.Chunk(entry.Content, 2) {
		key := normalKey(pair[0].Value)
		if given[key] {
			return own, f.fail(pair[0], "%s is given twice; start each agent with a dash", key)
		}
		given[key] = true
		if err := f.setAgentKey(&own, pair[0], unaliased(pair[1])); err != nil {
			return own, err
		}
	}

	// See that none is missing.
	for _, key := range []string{"name", "transcripts", "skills"} {
		if !given[key] {
			return own, f.fail(entry, "the agent lacks the key %s", key)
		}
	}
	return own, nil
}

func (f *File) setAgentKey(own *agents.Own, keyNode, value *yaml.Node) (err error) {
	switch key := normalKey(keyNode.Value); key {
	case "name":
		own.Name, err = f.plainText(key, value)
	case "transcripts":
		own.Transcripts, err = f.plainText(key, value)
		// The ~ is left for the host, whose home --home may name.
		if !paths.IsAbs(own.Transcripts) && !strings.HasPrefix(own.Transcripts, "~") && !strings.HasPrefix(own.Transcripts, "%") {
			own.Transcripts = f.resolve(own.Transcripts)
		}
	case "skills":
		for _, item := range itemsOf(value) {
			dir, err := f.plainText(key, item)
			if err != nil {
				return err
			}
			if item == value && strings.Contains(dir, ", ") {
				return f.fail(item, "skills must be a list; put its folders in [ ]")
			}
			own.Skills = append(own.Skills, dir)
		}
	case "loads_by_reading":
		if value.Decode(&own.LoadsByReading) != nil {
			return f.fail(value, "%s: write true or false", key)
		}
	default:
		shown, _, _ := strings.Cut(keyNode.Value, ":")
		return f.fail(keyNode, "unknown key %q of an agent; the keys are %s", safetext.Cut(shown, 80), agentKeys)
	}
	return err
}

func (f *File) plainText(key string, node *yaml.Node) (string, error) {
	if err := f.checkPlain(key, node); err != nil {
		return "", err
	}
	text := strings.TrimSpace(node.Value)
	if text == "" {
		return "", f.fail(node, "%s is empty", key)
	}
	return text, nil
}
