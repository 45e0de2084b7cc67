// Package jsonedit changes a settings file of JSON with comments, and leaves all
// other bytes as they are.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

const (
	whitespace    = " \t\r\n"
	byteOrderMark = "\xef\xbb\xbf"
)

// Document is JSON with comments, edited in place so that all other bytes stay.
// An edit makes every node stale.
type Document struct {
	Text string
	// JSON5 admits bare keys and single quotes. Raw then hides the text of those.
	JSON5 bool
	// plain is text with its comments and trailing commas blanked.
	plain []byte
	Root  *Node
}

// Node is a value at Text[Value:End]. An object's member has its key at Start.
type Node struct {
	Key               string
	Start, Value, End int
	Children          []*Node
}

// Load reads text. Its error names the line.
func (d *Document) Load(text string) error {
	d.Text = text
	if d.JSON5 {
		text = maskJSON5(text)
	}
	d.plain = jsonl.BlankComments([]byte(text))
	if strings.HasPrefix(text, byteOrderMark) {
		copy(d.plain, "   ")
	}
	if err := json.Unmarshal(d.plain, new(json.RawMessage)); err != nil {
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) {
			return d.ErrorAt(max(0, int(syntax.Offset)-1), err.Error())
		}
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(d.plain))
	decoder.UseNumber()
	var err error
	d.Root, err = d.parse(decoder, unkeyed)
	return err
}

// keying says whether a key comes before a value, as it does in an object.
type keying int

const (
	unkeyed keying = iota
	keyed
)

func (d *Document) parse(decoder *json.Decoder, place keying) (*Node, error) {
	next := func() int {
		return len(d.plain) - len(bytes.TrimLeft(d.plain[decoder.InputOffset():], whitespace+",:"))
	}
	n := &Node{Start: next()}
	if place == keyed {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		n.Key, _ = key.(string)
		if written := d.Text[n.Start:decoder.InputOffset()]; written[0] != '"' {
			n.Key = strings.Trim(written, "'")
		}
	}
	n.Value = next()
	token, err := decoder.Token()
	if opener, nested := token.(json.Delim); nested {
		inside := unkeyed
		if opener == '{' {
			inside = keyed
		}
		for decoder.More() {
			child, err := d.parse(decoder, inside)
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, child)
		}
		_, err = decoder.Token()
	}
	n.End = int(decoder.InputOffset())
	return n, err
}

// ErrorAt returns an error that names the line of an offset.
func (d *Document) ErrorAt(offset int, cause string) error {
	return fmt.Errorf("line %d: %s", 1+strings.Count(d.Text[:offset], "\n"), cause)
}

// Member returns the last of a repeated key, as agents do, or nil.
func (n *Node) Member(key string) *Node {
	if n != nil {
		for _, child := range slices.Backward(n.Children) {
			if child.Key == key {
				return child
			}
		}
	}
	return nil
}

// Raw returns a value as plain JSON.
func (d *Document) Raw(n *Node) []byte { return d.plain[n.Value:n.End] }

// comma returns the place of the comma in a gap between values, or -1.
func (d *Document) comma(from, to int) int {
	// With a value after it, even a trailing comma survives the blanking.
	if at := bytes.IndexByte(jsonl.BlankComments([]byte(d.Text[from:to]+"0")), ','); at >= 0 {
		return from + at
	}
	return -1
}

func (d *Document) indentAt(offset int) string {
	line := d.Text[strings.LastIndexByte(d.Text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Add appends a value to an object, or with no key to a list, in the style of
// the text around it.
func (d *Document) Add(parent *Node, key string, value any) error {
	// Learn the text's style.
	newline, step := "\n", "  "
	if strings.Contains(d.Text, "\r\n") {
		newline = "\r\n"
	}
	if top := d.Root.Children; len(top) > 0 && d.indentAt(top[0].Start) != "" {
		step = d.indentAt(top[0].Start)
	}
	inline := len(parent.Children) > 0 && !strings.Contains(d.Text[parent.Value:parent.End], "\n")
	indent := d.indentAt(parent.Start)

	// Write the value in it.
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if !inline {
		encoded.WriteString("\n" + indent + step)
		encoder.SetIndent(indent+step, step)
	}
	if key != "" {
		fmt.Fprintf(&encoded, "%q: ", key)
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	item := strings.ReplaceAll(strings.TrimSuffix(encoded.String(), "\n"), "\n", newline)

	// Put it last, and keep a trailing comma if there is one.
	closer := parent.End - 1
	at := len(strings.TrimRight(d.Text[:closer], whitespace))
	if len(parent.Children) == 0 {
		return d.Load(d.Text[:at] + item + newline + indent + d.Text[closer:])
	}
	last := parent.Children[len(parent.Children)-1].End
	if d.comma(last, closer) >= 0 {
		return d.Load(d.Text[:at] + item + "," + d.Text[at:])
	}
	return d.Load(d.Text[:last] + "," + d.Text[last:at] + item + d.Text[at:])
}

// Remove takes out a child and one comma, and undoes Add.
func (d *Document) Remove(parent, child *Node) error {
	index, limit := slices.Index(parent.Children, child), parent.End-1
	if index+1 < len(parent.Children) {
		limit = parent.Children[index+1].Start
	}
	before, after := d.Text[:child.Start], d.Text[child.End:]
	if at := d.comma(child.End, limit); at >= 0 {
		after = d.Text[child.End:at] + d.Text[at+1:]
	} else if index > 0 {
		at = d.comma(parent.Children[index-1].End, child.Start)
		before = before[:at] + before[at+1:]
	}
	// The line break before the child may end a comment, so it goes only if
	// another follows.
	if strings.HasPrefix(after, "\n") || strings.HasPrefix(after, "\r\n") {
		before = strings.TrimRight(before, whitespace)
	}
	if len(parent.Children) == 1 && len(before) == parent.Value+1 {
		after = strings.TrimLeft(after, whitespace)
	}
	return d.Load(before + after)
}
