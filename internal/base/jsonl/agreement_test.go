package jsonl

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed later, and overrides them.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

// plain returns v as encoding/json would decode it.
func plain(v Value) any {
	switch {
	case !v.Exists():
		return nil
	case v.IsString():
		return v.Str()
	case v.IsArray():
		items := []any{}
		for item := range v.Items() {
			items = append(items, plain(item))
		}
		return items
	case v.IsObject():
		fields := map[string]any{}
		for key, field := range v.Fields() {
			fields[key] = plain(field)
		}
		return fields
	case v.Bool() || string(v.Raw()) == "false":
		return v.Bool()
	}
	return json.Number(v.Raw())
}

// lookupFault describes where Get or Is disagrees with iteration.
func lookupFault(v Value) error {
	if v.IsString() && (!v.Is(v.Str()) || v.Is(v.Str()+"x")) {
		return fmt.Errorf("Is disagrees with Str on %s", v.Raw())
	}
	first := map[string]Value{}
	for key, field := range v.Fields() {
		if _, seen := first[key]; !seen {
			first[key] = field
		}
		if v.Get(key) != first[key] {
			return fmt.Errorf("Get(%q) = %s, want %s", key, v.Get(key).Raw(), first[key].Raw())
		}
		if err := lookupFault(field); err != nil {
			return err
		}
	}
	for item := range v.Items() {
		if err := lookupFault(item); err != nil {
			return err
		}
	}
	return nil
}

// disagreement compares the two decoders on valid JSON.
func disagreement(text []byte) error {
	var want any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&want); err != nil {
		return err
	}
	v := Parse(text)
	if got := plain(v); v.Raw() == nil || !reflect.DeepEqual(got, want) {
		return fmt.Errorf("got %#v, want %#v", got, want)
	}
	if !utf8.Valid(text) {
		return nil // look-ups compare bytes before bad ones are replaced
	}
	return lookupFault(v)
}

// drawString spells each character in any of the ways that JSON allows.
func drawString(t *rapid.T, maxLen int) string {
	short := map[rune]string{'"': `\"`, '\\': `\\`, '/': `\/`, '\n': `\n`, '\t': `\t`, '\r': `\r`, '\b': `\b`, '\f': `\f`}
	out := `"`
	for _, r := range rapid.SliceOfN(rapid.SampledFrom([]rune("\\\"an/\n\t\r\b\f\x00{}[],: é語😀\u2028")), 0, maxLen).Draw(t, "text") {
		switch style := rapid.IntRange(0, 4).Draw(t, "style"); {
		case style < 2 && r >= ' ' && r != '"' && r != '\\':
			out += string(r)
		case style < 3 && short[r] != "":
			out += short[r]
		default:
			for _, unit := range utf16.Encode([]rune{r}) {
				out += fmt.Sprintf([]string{`\u%04x`, `\u%04X`}[style%2], unit)
			}
		}
	}
	return out + `"`
}

func drawJSON(t *rapid.T, depth int) string {
	space := func() string { return rapid.SampledFrom([]string{"", " ", "\t", "\r\n  "}).Draw(t, "space") }
	kind := rapid.IntRange(0, 3).Draw(t, "kind")
	switch {
	case kind == 3:
		return space() + rapid.SampledFrom([]string{"null", "true", "false", "0", "-12", "1.5E+3", "2e-2", `"\ud800"`, `"\udc00\ud83d\ude00"`}).Draw(t, "scalar") + space()
	case kind == 2 || depth == 0:
		return space() + drawString(t, 80) + space()
	}
	members := make([]string, rapid.IntRange(0, 5).Draw(t, "members"))
	for i := range members {
		if members[i] = drawJSON(t, depth-1); kind == 0 {
			members[i] = space() + drawString(t, 3) + space() + ":" + members[i]
		}
	}
	return space() + "{["[kind:kind+1] + space() + strings.Join(members, ",") + "}]"[kind:kind+1] + space()
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawJSON(t, 3)
		if err := disagreement([]byte(text)); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
	})
}

// stringEndFault compares stringEnd, which uses AVX2 where there is any, and the
// portable search with a walk that takes a byte at a time.
func stringEndFault(data []byte, quote int) error {
	want := -1
	for i := quote + 1; i < len(data) && want < 0; i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			want = i + 1
		}
	}
	portable := nextQuotePortable(data, quote+1)
	for portable >= 0 && escaped(data, portable) {
		portable = nextQuotePortable(data, portable+1)
	}
	if portable >= 0 {
		portable++
	}
	if got := stringEnd(data, quote+1); got != want || portable != want {
		return fmt.Errorf("the string at %d of %q ends at %d, portably at %d, want %d", quote, data, got, portable, want)
	}
	return nil
}

func TestStringsEndAlikeAtEveryAlignment(t *testing.T) {
	for quote := range 4 {
		for before := range 70 {
			for slashes := range 6 {
				for _, after := range []int{0, 1, 30, 31, 32, 33, 64} {
					text := strings.Repeat(" ", quote) + `"` + strings.Repeat("x", before) + strings.Repeat(`\`, slashes) + `"` + strings.Repeat("y", after) + `"`
					for _, data := range [][]byte{[]byte(text), []byte(text)[:len(text)-1]} {
						if err := stringEndFault(data, quote); err != nil {
							t.Fatal(err)
						}
					}
				}
			}
		}
	}
}

func TestStringsEndAlikeAmongEscapes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{`\"`, `\\`, "text ", `\\\"`, `\`, "é", `"`}), 10, 100).Draw(t, "pieces")
		if err := stringEndFault([]byte(` "`+strings.Join(pieces, "")), 1); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzDecoder(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,null],"\u0062":{"c\/":"\ud83d\ude00"}}`, `{"a":"cut{"b":1}`, "\ufeff{}\x00{}", "[1,/*c*/]",
		`{"text":"` + strings.Repeat(`say \"x\\\" `, 9) + `\\"}`, "{\"\xff\":\"\xc3\"}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := stringEndFault(append([]byte(` "`), data...), 1); err != nil {
			t.Fatal(err)
		}
		if _, err := compactFault(new(Decoder), data); err != nil {
			t.Fatal(err)
		}
		_ = new(Decoder).Records(data, func(v Value) {
			if _, ok := plain(v).(map[string]any); !ok {
				t.Errorf("the record %q is no object", v.Raw())
			}
		})
		blanked := BlankComments(data)
		if len(blanked) != len(data) {
			t.Errorf("BlankComments moved text: %q", blanked)
		}
		if !json.Valid(data) || bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > MaxDepth {
			return
		}
		if !bytes.Equal(blanked, data) {
			t.Errorf("BlankComments changed plain JSON to %q", blanked)
		}
		if err := disagreement(data); err != nil {
			t.Fatal(err)
		}
	})
}
