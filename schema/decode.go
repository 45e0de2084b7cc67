package schema

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"
)

// decodeUsual reads an envelope that is laid out as json.Marshal writes it: no
// spaces, and known keys in their declared order. It gives the same result as
// json.Unmarshal. For any other text, valid or not, it returns nil. The
// envelope's strings share one copy of data.
//
// An ingester decodes every message in one goroutine, so this bounds its
// throughput. BenchmarkDecode shows it four times as fast as json.Unmarshal.
func decodeUsual(data []byte) *Envelope {
	var envelope Envelope
	if rest, ok := envelopeReader()(string(data), reflect.ValueOf(&envelope).Elem()); !ok || rest != "" {
		return nil
	}
	return &envelope
}

// A reader stores the JSON value at the start of text in target, which is zero.
type reader func(text string, target reflect.Value) (rest string, ok bool)

var envelopeReader = sync.OnceValue(func() reader { return readerOf(reflect.TypeFor[Envelope]()) })

func readerOf(t reflect.Type) reader {
	if t == reflect.TypeFor[time.Time]() {
		return readTime
	}
	switch t.Kind() {
	case reflect.String:
		return readString
	case reflect.Bool:
		return readBool
	case reflect.Int, reflect.Uint16, reflect.Uint64:
		return readNumber
	case reflect.Slice:
		return sliceReader(readerOf(t.Elem()))
	case reflect.Struct:
		return structReader(t)
	}
	return func(string, reflect.Value) (string, bool) { return "", false }
}

func structReader(t reflect.Type) reader {
	type member struct {
		key   string
		index []int
		read  reader
	}
	var members []member
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			members = append(members, member{`"` + name + `":`, field.Index, readerOf(field.Type)})
		}
	}
	return func(text string, target reflect.Value) (string, bool) {
		separator := byte('{')
		for i := range members {
			m := &members[i]
			if text == "" || text[0] != separator {
				break
			}
			if value, ok := strings.CutPrefix(text[1:], m.key); ok {
				if text, ok = m.read(value, target.FieldByIndex(m.index)); !ok {
					return "", false
				}
				separator = ','
			}
		}
		text, closed := strings.CutPrefix(text, "}")
		return text, closed && separator == ','
	}
}

func sliceReader(readItem reader) reader {
	// A list is often as long as the last of its kind, so it starts with that much room.
	var lastLength atomic.Int64
	return func(text string, target reflect.Value) (string, bool) {
		if rest, ok := strings.CutPrefix(text, "null"); ok {
			return rest, true
		}
		if rest, ok := strings.CutPrefix(text, "[]"); ok {
			target.Set(reflect.MakeSlice(target.Type(), 0, 0))
			return rest, true
		}
		n := 0
		target.Grow(int(lastLength.Swap(0)))
		for separator := byte('['); text != "" && text[0] == separator; separator = ',' {
			target.Grow(1)
			target.SetLen(n + 1)
			var ok bool
			if text, ok = readItem(text[1:], target.Index(n)); !ok {
				return "", false
			}
			n++
		}
		lastLength.Store(int64(n))
		text, closed := strings.CutPrefix(text, "]")
		return text, closed && n > 0
	}
}

// quotedLength returns the length of the string at the start of text, quotes
// included, or 0. A plain string is ASCII, with no escape or control character.
func quotedLength(text string) (length int, plain bool) {
	if !strings.HasPrefix(text, `"`) {
		return 0, false
	}
	plain = true
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			return i + 1, plain
		case c == '\\':
			plain = false
			i++
		case c < ' ' || c >= utf8.RuneSelf:
			plain = false
		}
	}
	return 0, false
}

func readString(text string, target reflect.Value) (string, bool) {
	length, plain := quotedLength(text)
	if !plain {
		return text[length:], json.Unmarshal([]byte(text[:length]), target.Addr().Interface()) == nil
	}
	target.SetString(text[1 : length-1])
	return text[length:], true
}

func readTime(text string, target reflect.Value) (string, bool) {
	length, plain := quotedLength(text)
	return text[length:], plain && target.Addr().Interface().(*time.Time).UnmarshalJSON([]byte(text[:length])) == nil
}

func readBool(text string, target reflect.Value) (string, bool) {
	if rest, ok := strings.CutPrefix(text, "true"); ok {
		target.SetBool(true)
		return rest, true
	}
	return strings.CutPrefix(text, "false")
}

func readNumber(text string, target reflect.Value) (string, bool) {
	length := 0
	for length < len(text) && text[length]-'0' <= 9 {
		length++
	}
	if length > 1 && text[0] == '0' {
		return "", false
	}
	if target.CanInt() {
		n, err := strconv.Atoi(text[:length])
		target.SetInt(int64(n))
		return text[length:], err == nil
	}
	n, err := strconv.ParseUint(text[:length], 10, target.Type().Bits())
	target.SetUint(n)
	return text[length:], err == nil
}
