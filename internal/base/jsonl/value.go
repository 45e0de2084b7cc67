package jsonl

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Value is one JSON value inside a record. Its zero value doesn't exist. Every
// method accepts a value of any type, and gives a zero result for the wrong one.
type Value struct {
	d *Decoder
	i int32
}

// Raw returns the value's JSON text, without copying it.
func (v Value) Raw() []byte {
	if v.d == nil {
		return nil
	}
	s := v.d.spans[v.i]
	return v.d.data[s.start:s.end]
}

func (v Value) first() byte {
	if v.d == nil {
		return 0
	}
	return v.d.data[v.d.spans[v.i].start]
}

// Exists reports whether the value is there and is not null.
func (v Value) Exists() bool { return v.d != nil && v.first() != 'n' }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.first() == '"' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.first() == '[' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.first() == '{' }

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.first() == 't' }

// Get follows a chain of keys. Of duplicate keys the first counts.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		v = v.field(key)
	}
	return v
}

func (v Value) field(key string) Value {
	if !v.IsObject() {
		return Value{}
	}
	if v.d.escapedKeys {
		return v.escapedField(key)
	}
	spans, data := v.d.spans, v.d.data
	first, end, quotedLength := v.i+1, spans[v.i].next, int32(len(key)+2)
	if v.i == 0 && key != "" {
		if first = v.d.topKeys[slotOf(len(key), key[0], key[len(key)-1])]; first == 0 {
			return Value{}
		}
	}
	for i := first; i < end; i = spans[i+1].next {
		if s := &spans[i]; s.end-s.start == quotedLength && string(data[s.start+1:s.end-1]) == key {
			return Value{v.d, i + 1}
		}
	}
	return Value{}
}

func (v Value) escapedField(key string) Value {
	for i := v.i + 1; i < v.d.spans[v.i].next; i = v.d.spans[i+1].next {
		if (Value{v.d, i}).Is(key) {
			return Value{v.d, i + 1}
		}
	}
	return Value{}
}

// Items iterates over an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			return
		}
		for i := v.i + 1; i < v.d.spans[v.i].next; i = v.d.spans[i].next {
			if !yield(Value{v.d, i}) {
				return
			}
		}
	}
}

// First returns an array's first item.
func (v Value) First() Value {
	for item := range v.Items() {
		return item
	}
	return Value{}
}

// Fields iterates over an object's keys and values.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() {
			return
		}
		for i := v.i + 1; i < v.d.spans[v.i].next; i = v.d.spans[i+1].next {
			if !yield(Value{v.d, i}.Str(), Value{v.d, i + 1}) {
				return
			}
		}
	}
}

// Int returns a number, without its fraction.
func (v Value) Int() int64 {
	if c := v.first(); c != '-' && c-'0' > 9 {
		return 0
	}
	if n, ok := smallNumber(v.Raw()); ok {
		return n
	}
	if n, err := strconv.Atoi(string(v.Raw())); err == nil {
		return int64(n)
	}
	if f, err := strconv.ParseFloat(string(v.Raw()), 64); err == nil && f > -1e18 && f < 1e18 {
		return int64(f)
	}
	return 0
}

// smallNumber reads up to nine digits, and nothing else.
func smallNumber(raw []byte) (n int64, ok bool) {
	for _, c := range raw {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + int64(c-'0')
	}
	return n, len(raw) <= 9
}

func (v Value) quoted() []byte {
	if !v.IsString() {
		return nil
	}
	raw := v.Raw()
	return raw[1 : len(raw)-1]
}

// Is reports whether the value is the string s. It allocates only for escapes.
func (v Value) Is(s string) bool {
	raw := v.quoted()
	if len(raw) < len(s) || len(raw) > len(s)*len(`\u0000`) || raw == nil {
		return false
	}
	if s != "" && raw[0] != s[0] && raw[0] != '\\' && raw[0] < utf8.RuneSelf {
		return false
	}
	if len(raw) == len(s) { // any escape would make it shorter
		return string(raw) == s && strings.IndexByte(s, '\\') < 0
	}
	return bytes.IndexByte(raw, '\\') >= 0 && v.Str() == s
}

// Among returns the one of some strings that the value is, or "". They must need no escapes.
func (v Value) Among(choices []string) string {
	raw := v.quoted()
	for _, choice := range choices {
		if string(raw) == choice {
			return choice
		}
	}
	if bytes.IndexByte(raw, '\\') >= 0 && slices.Contains(choices, v.Str()) {
		return v.Str()
	}
	return ""
}

// Repeated decodes a field that most records have the same as the one before. Its zero value is ready.
type Repeated struct{ raw, text string }

// Str is v.Str, at the cost of one comparison where v is what it was last time.
func (r *Repeated) Str(v Value) string {
	if !v.IsString() {
		return ""
	}
	if raw := v.Raw(); string(raw) != r.raw {
		r.raw = string(raw)
		if r.text = r.raw[1 : len(raw)-1]; !isVerbatim(raw) {
			r.text = v.Str()
		}
	}
	return r.text
}

// MayHold is false only if no string in the value holds any of the words. It
// decodes nothing, and so says true wherever an escape could hide one.
func (v Value) MayHold(words []string) bool {
	raw := v.Raw()
	for _, word := range words {
		if mayBeEscaped(word) || contains(raw, word) {
			return true
		}
	}
	return contains(raw, "u00")
}

func mayBeEscaped(word string) bool {
	for _, c := range []byte(word) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '/' {
			return true
		}
	}
	return false
}

// Strs returns the strings of an array.
func (v Value) Strs() []string {
	items := make([]string, 0, 16) // on the stack
	for item := range v.Items() {
		if item.IsString() {
			items = append(items, item.Str())
		}
	}
	return append([]string(nil), items...)
}

// Str returns a string as valid UTF-8, with U+FFFD for bad bytes and lone
// surrogates.
func (v Value) Str() string { return unescape(v.quoted()) }

// LinesStarting returns those lines of a string that start with a prefix, which must need no
// escapes. It decodes no others, unless an escape could hide one.
func (v Value) LinesStarting(prefix string) (lines []string) {
	raw := v.quoted()
	if contains(raw, `\u00`) || bytes.IndexByte(raw, '\n') >= 0 {
		return slices.DeleteFunc(strings.Split(v.Str(), "\n"), func(line string) bool { return !strings.HasPrefix(line, prefix) })
	}
	endsLine := func(at int) bool { return raw[at] == 'n' && escaped(raw, at) }
	for from := 0; ; {
		i := bytes.Index(raw[from:], []byte(prefix))
		if i < 0 {
			return lines
		}
		start := from + i
		if from = start + 1; start > 0 && !endsLine(start-1) {
			continue
		}
		for from < len(raw) && (from+1 == len(raw) || !endsLine(from+1)) {
			from++
		}
		lines = append(lines, unescape(raw[start:from]))
	}
}

// Head returns the start of a string, from at most limit bytes of its JSON
// text. The last few characters may be garbled by the cut.
func (v Value) Head(limit int) string {
	raw := v.quoted()
	return unescape(raw[:min(len(raw), limit)])
}
