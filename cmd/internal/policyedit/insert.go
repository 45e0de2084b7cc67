package policyedit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxBrackets is how many closing brackets are tried as the end of a list.
const maxBrackets = 8

// insertions returns texts that may have the item added to the list under a key
// of parent. The YAML library tells only where a value starts, so each is a guess
// for the caller to check.
func insertions(text string, parent *yaml.Node, name string, item *yaml.Node) []string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	lines := slices.Collect(strings.Lines(text))
	key, list := entryOf(parent, name)
	entry := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar(name), listOf(item)}}
	items := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}}
	switch {
	case key == nil && parent.Column <= 1:
		return []string{text + encode(entry)}
	case key == nil:
		lastKey := parent.Content[len(parent.Content)-2]
		return []string{insertBelow(lines, lastKey, parent.Column-1, entry)}
	case list.Tag == "!!null":
		return []string{insertBelow(lines, key, key.Column+1, items)}
	case list.Style == yaml.FlowStyle:
		return insertInBrackets(lines, list, item)
	}
	return []string{insertBelow(lines, key, list.Column-1, items)}
}

// insertBelow puts a node after the lines that belong to a key. Those are
// indented further, comments included, or are items of its list.
func insertBelow(lines []string, key *yaml.Node, indent int, node *yaml.Node) string {
	end := min(key.Line, len(lines))
	for i := end; i < len(lines); i++ {
		content := strings.TrimLeft(lines[i], " ")
		column := len(lines[i]) - len(content) + 1
		if strings.TrimSpace(content) == "" || content[0] == '#' && column <= key.Column {
			continue
		}
		isItem := column == key.Column && strings.Fields(content)[0] == "-"
		if column <= key.Column && !isItem {
			break
		}
		end = i + 1
	}
	var added []string
	for line := range strings.Lines(encode(node)) {
		added = append(added, strings.Repeat(" ", indent)+line)
	}
	return strings.Join(slices.Concat(lines[:end], added, lines[end:]), "")
}

// insertInBrackets tries the closing brackets from the line of a list's last item on.
func insertInBrackets(lines []string, list, item *yaml.Node) (texts []string) {
	added := strings.TrimSuffix(strings.TrimPrefix(encode(flowList(item)), "["), "]\n")
	last := list
	if len(list.Content) > 0 {
		last = list.Content[len(list.Content)-1]
		added = ", " + added
	}
	text := strings.Join(lines, "")
	start := len(strings.Join(lines[:min(last.Line-1, len(lines))], ""))
	for at := start; at < len(text) && len(texts) < maxBrackets; at++ {
		if text[at] == ']' {
			end := len(strings.TrimRight(text[:at], ", \n"))
			texts = append(texts, text[:end]+added+text[end:])
		}
	}
	return texts
}
