package hookinstall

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

// document is JSON with comments, edited in place so that all other bytes stay.
// An edit makes every node stale.
type document struct {
	text string
	// plain is text with its comments and trailing commas blanked.
	plain []byte
	root  *node
}

// node is a value at text[value:end]. An object's member has its key at start.
type node struct {
	key               string
	start, value, end int
	children          []*node
}

func (d *document) load(text string) error {
	d.text, d.plain = text, jsonl.BlankComments([]byte(text))
	if strings.HasPrefix(text, byteOrderMark) {
		copy(d.plain, "   ")
	}
	if err := json.Unmarshal(d.plain, new(json.RawMessage)); err != nil {
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) {
			return d.errorAt(max(0, int(syntax.Offset)-1), err.Error())
		}
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(d.plain))
	decoder.UseNumber()
	var err error
	d.root, err = d.parse(decoder, unkeyed)
	return err
}

// keying says whether a key comes before a value, as it does in an object.
type keying int

const (
	unkeyed keying = iota
	keyed
)

func (d *document) parse(decoder *json.Decoder, place keying) (*node, error) {
	next := func() int {
		return len(d.plain) - len(bytes.TrimLeft(d.plain[decoder.InputOffset():], whitespace+",:"))
	}
	n := &node{start: next()}
	if place == keyed {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		n.key, _ = key.(string)
	}
	n.value = next()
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
			n.children = append(n.children, child)
		}
		_, err = decoder.Token()
	}
	n.end = int(decoder.InputOffset())
	return n, err
}

func (d *document) errorAt(offset int, cause string) error {
	return fmt.Errorf("line %d: %s", 1+strings.Count(d.text[:offset], "\n"), cause)
}

// member returns the last of a repeated key, as agents do, or nil.
func (n *node) member(key string) *node {
	if n != nil {
		for _, child := range slices.Backward(n.children) {
			if child.key == key {
				return child
			}
		}
	}
	return nil
}

func (d *document) raw(n *node) []byte { return d.plain[n.value:n.end] }

// comma returns the place of the comma in a gap between values, or -1.
func (d *document) comma(from, to int) int {
	// With a value after it, even a trailing comma survives the blanking.
	if at := bytes.IndexByte(jsonl.BlankComments([]byte(d.text[from:to]+"0")), ','); at >= 0 {
		return from + at
	}
	return -1
}

func (d *document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// add appends a value to an object, or with no key to a list, in the style of
// the text around it.
func (d *document) add(parent *node, key string, value any) error {
	// Learn the text's style.
	newline, step := "\n", "  "
	if strings.Contains(d.text, "\r\n") {
		newline = "\r\n"
	}
	if top := d.root.children; len(top) > 0 && d.indentAt(top[0].start) != "" {
		step = d.indentAt(top[0].start)
	}
	inline := len(parent.children) > 0 && !strings.Contains(d.text[parent.value:parent.end], "\n")
	indent := d.indentAt(parent.start)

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
	closer := parent.end - 1
	at := len(strings.TrimRight(d.text[:closer], whitespace))
	if len(parent.children) == 0 {
		return d.load(d.text[:at] + item + newline + indent + d.text[closer:])
	}
	last := parent.children[len(parent.children)-1].end
	if d.comma(last, closer) >= 0 {
		return d.load(d.text[:at] + item + "," + d.text[at:])
	}
	return d.load(d.text[:last] + "," + d.text[last:at] + item + d.text[at:])
}

// remove takes out a child and one comma, and undoes add.
func (d *document) remove(parent, child *node) error {
	index, limit := slices.Index(parent.children, child), parent.end-1
	if index+1 < len(parent.children) {
		limit = parent.children[index+1].start
	}
	before, after := d.text[:child.start], d.text[child.end:]
	if at := d.comma(child.end, limit); at >= 0 {
		after = d.text[child.end:at] + d.text[at+1:]
	} else if index > 0 {
		at = d.comma(parent.children[index-1].end, child.start)
		before = before[:at] + before[at+1:]
	}
	// The line break before the child may end a comment, so it goes only if
	// another follows.
	if strings.HasPrefix(after, "\n") || strings.HasPrefix(after, "\r\n") {
		before = strings.TrimRight(before, whitespace)
	}
	if len(parent.children) == 1 && len(before) == parent.value+1 {
		after = strings.TrimLeft(after, whitespace)
	}
	return d.load(before + after)
}
