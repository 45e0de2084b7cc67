package jsonl

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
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
	if len(raw) < len(s) || raw == nil {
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
func (v Value) Strs() (items []string) {
	for item := range v.Items() {
		if item.IsString() {
			items = append(items, item.Str())
		}
	}
	return items
}

// Str returns a string as valid UTF-8, with U+FFFD for bad bytes and lone
// surrogates.
func (v Value) Str() string { return unescape(v.quoted()) }

// Head returns the start of a string, from at most limit bytes of its JSON
// text. The last few characters may be garbled by the cut.
func (v Value) Head(limit int) string {
	raw := v.quoted()
	return unescape(raw[:min(len(raw), limit)])
}

// shortEscapes maps the byte after a backslash to what the two stand for.
var shortEscapes = [256]byte{'n': '\n', '"': '"', 't': '\t', '\\': '\\', 'r': '\r', '/': '/', 'b': '\b', 'f': '\f'}

func isVerbatim(raw []byte) bool { return bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) }

func unescape(raw []byte) string {
	if isVerbatim(raw) {
		return string(raw)
	}
	var out strings.Builder
	out.Grow(len(raw))
	for {
		i := bytes.IndexByte(raw, '\\')
		if i < 0 || i == len(raw)-1 {
			out.Write(raw)
			break
		}
		out.Write(raw[:i])
		for raw = raw[i:]; len(raw) > 1 && raw[0] == '\\'; {
			if c := shortEscapes[raw[1]]; c != 0 {
				out.WriteByte(c)
				raw = raw[2:]
				continue
			}
			r, size := unicodeEscape(raw)
			out.WriteRune(r)
			raw = raw[size:]
		}
	}
	if text := out.String(); utf8.ValidString(text) {
		return text
	}
	return string([]rune(out.String()))
}

// unicodeEscape decodes the \u escape that starts raw. Any other backslash
// stands for itself.
func unicodeEscape(raw []byte) (rune, int) {
	r, ok := hexEscape(raw)
	if !ok {
		return '\\', 1
	}
	if low, ok := hexEscape(raw[6:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6 // WriteRune replaces a lone surrogate
}

func hexEscape(raw []byte) (rune, bool) {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(raw[2:6]), 16, 16)
	return rune(n), err == nil
}
