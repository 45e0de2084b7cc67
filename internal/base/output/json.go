package output

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"unicode"
	"unicode/utf8"
)

// WriteJSON prints any value as indented JSON. It also escapes the controls
// that JSON allows in a string but a terminal would obey.
func WriteJSON(w io.Writer, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	writeEscaped(out, append(text, '\n'))
	return out.Flush()
}

// WriteJSONList is WriteJSON for an object that starts with a long list, and
// goes on with the fields of rest, which has some. It holds one item at a time.
func WriteJSONList[T any](w io.Writer, key string, items iter.Seq[T], rest any) error {
	out, separator := bufio.NewWriterSize(w, 64<<10), ""
	fmt.Fprintf(out, "{\n  %q: [", key)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	indented := indenter{out: out}
	for item := range items {
		text.Reset()
		if err := encoder.Encode(item); err != nil {
			return err
		}
		fmt.Fprint(out, separator, "\n    ")
		indented.write(text.Bytes()[:text.Len()-1], 2)
		separator = ","
	}
	if separator != "" {
		fmt.Fprint(out, "\n  ")
	}
	fields, err := json.MarshalIndent(rest, "", "  ")
	if err != nil {
		return err
	}
	fmt.Fprint(out, "],")
	writeEscaped(out, append(fields[1:], '\n'))
	return out.Flush()
}

// writeEscaped leaves errors for Flush to report.
func writeEscaped(out *bufio.Writer, text []byte) {
	for i := 0; i < len(text); i++ {
		if text[i] <= '~' {
			continue
		}
		if r, size := utf8.DecodeRune(text[i:]); unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(out, `%s\u%04x`, text[:i], r)
			text, i = text[i+size:], -1
		}
	}
	_, _ = out.Write(text)
}
