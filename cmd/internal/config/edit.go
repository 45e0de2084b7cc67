package config

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
)

// Values returns what the file gives for a flag, as it is written there.
func (f *File) Values(flag string) (values []string) {
	for _, node := range f.values[flag] {
		values = append(values, strings.TrimSpace(node.Value))
	}
	return values
}

// Edit is a change of the file that is yet to be saved.
type Edit struct {
	// name has links followed, so that a link into a folder of dotfiles stays one.
	name          string
	mode          fs.FileMode
	before, after []byte
}

// With plans to give flags new values in the file, and to keep its other keys and
// its comments. A flag with no values is taken out.
func (f *File) With(values map[string][]string) (*Edit, error) {
	edit := &Edit{name: f.Name, mode: 0o600, before: f.text, after: f.text}
	if target, err := filepath.EvalSymlinks(f.Name); err == nil {
		edit.name = target
	}
	if info, err := os.Stat(edit.name); err == nil {
		edit.mode = info.Mode().Perm()
	}
	for _, s := range settings() {
		wanted, given := values[s.flag]
		if !given || slices.Equal(f.Values(s.flag), wanted) {
			continue
		}
		var err error
		if edit.after, err = s.rewrite(edit.after, wanted); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if edit.isNeeded() && edit.mode&0o200 == 0 {
		return nil, fmt.Errorf("%s is read-only; make it writable, or name another with --config", f.Name)
	}
	return edit, nil
}

func (e *Edit) isNeeded() bool { return !bytes.Equal(e.before, e.after) }

// Save writes the file in one step, if it has changed.
func (e *Edit) Save() error {
	if !e.isNeeded() {
		return nil
	}
	if err := atomicfile.WriteForOwner(e.name, e.after, e.mode); err != nil {
		return fmt.Errorf("%s: %w", e.name, disk.Cause(err))
	}
	return nil
}

// rewrite returns text with the setting's new values. Changing only its lines keeps
// the layout too. Where that would change the meaning, all is written anew.
func (s setting) rewrite(text []byte, values []string) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	wanted := meaningOf(text)
	wanted[s.flag] = strings.Join(values, "\n")
	maps.DeleteFunc(wanted, func(_, value string) bool { return value == "" })
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	mapping := document.Content[0]

	// Find the setting's lines, which end where the next key starts, or else the file's end.
	lines := slices.Collect(strings.Lines(string(text)))
	at, first, end := len(mapping.Content), len(lines), len(lines)
	key, old := &yaml.Node{Kind: yaml.ScalarNode, Value: s.key()}, &yaml.Node{}
	for i := 0; i < len(mapping.Content); i += 2 {
		if s.isNamed(mapping.Content[i].Value) {
			key, old = mapping.Content[i], mapping.Content[i+1]
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			at, first = i, min(key.Line-1, end)
			break
		}
	}
	if at < len(mapping.Content) {
		end = min(max(mapping.Content[at].Line-1, first), end)
	}

	// Put the new entry there. The comments among the old one's lines follow it.
	var entry []byte
	if len(values) > 0 {
		value := s.node(values, old)
		mapping.Content = slices.Insert(mapping.Content, at, key, value)
		bare := &yaml.Node{Kind: yaml.ScalarNode, Value: key.Value, LineComment: key.LineComment}
		entry = encode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{bare, value}})
	}
	if edited := splice(lines, first, end, string(entry)); maps.Equal(meaningOf(edited), wanted) {
		return edited, nil
	}
	if edited := encode(&document); maps.Equal(meaningOf(edited), wanted) {
		return edited, nil
	}
	return nil, fmt.Errorf("%s can't be set without changing the rest; write the file as plain keys and values", s.key())
}

// node returns values as YAML, with the comments that stood beside the old ones.
func (s setting) node(values []string, old *yaml.Node) *yaml.Node {
	if !s.list {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: values[0], LineComment: old.LineComment}
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range values {
		item := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
		if i := slices.IndexFunc(old.Content, func(n *yaml.Node) bool { return n.Value == value }); i >= 0 {
			item.LineComment = old.Content[i].LineComment
		}
		list.Content = append(list.Content, item)
	}
	list.Content[0].LineComment = cmp.Or(list.Content[0].LineComment, old.LineComment)
	return list
}

// splice puts entry in place of lines[first:end], of which comments and blank lines stay.
func splice(lines []string, first, end int, entry string) []byte {
	head := strings.Join(lines[:first], "")
	if head != "" && !strings.HasSuffix(head, "\n") {
		entry = "\n" + entry
	}
	kept := slices.DeleteFunc(slices.Clone(lines[first:end]), func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && !strings.HasPrefix(line, "#")
	})
	return []byte(head + entry + strings.Join(slices.Concat(kept, lines[end:]), ""))
}

// meaningOf returns each flag's values in a text, a line for each.
func meaningOf(text []byte) map[string]string {
	file, meaning := &File{values: map[string][]*yaml.Node{}}, map[string]string{}
	if err := file.parse(text); err != nil {
		meaning["error"] = err.Error()
	}
	for flag := range file.values {
		if values := strings.Join(file.Values(flag), "\n"); values != "" {
			meaning[flag] = values
		}
	}
	return meaning
}

func encode(node *yaml.Node) []byte {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(node) // the caller checks what the text means
	_ = encoder.Close()
	return text.Bytes()
}
