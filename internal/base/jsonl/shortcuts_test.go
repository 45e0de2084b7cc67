package jsonl

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestContainsAgreesWithTheStandardOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(letters string, size int) []byte {
		text := make([]byte, size)
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return text
	}
	for i := range 30_000 {
		letters := []string{"ab", "abc", "abcdefg\xff"}[i%3]
		text, word := draw(letters, random.IntN(1<<random.IntN(11))), draw(letters, random.IntN(14))
		if got := contains(text, string(word)); got != bytes.Contains(text, word) {
			t.Fatalf("contains(%q, %q) = %v", text, word, got)
		}
	}
}

func fieldOf(t *testing.T, d *Decoder, value string) (field Value) {
	t.Helper()
	if err := d.Records([]byte(`{"a":`+value+`}`), func(record Value) { field = record.Get("a") }); err != nil {
		t.Fatal(err)
	}
	return field
}

func TestATimeDoesNotDependOnTheOneBefore(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var d Decoder
	at := time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)
	for range 30_000 {
		at = at.Add(time.Duration(random.IntN(200_000)) * time.Millisecond)
		text := []byte(at.Format([]string{usualTime, usualTime, usualTime, time.RFC3339, "2006-01-02T15:04:05.000+05:30"}[random.IntN(5)]))
		if random.IntN(3) == 0 {
			text[random.IntN(len(text))] = "0569:/.,Zz "[random.IntN(11)]
		}
		var want time.Time
		if want.UnmarshalText(text) != nil {
			want = time.Time{}
		}
		if got := fieldOf(t, &d, `"`+string(text)+`"`).Time(); got != want.UTC() {
			t.Fatalf("%s is read as %v, want %v", text, got, want)
		}
	}
}

func TestARepeatedFieldIsReadAsAnyOther(t *testing.T) {
	values := []string{`""`, `"a"`, `"\u0061"`, `"b"`, `"C:\\a"`, `"C:\a"`, "\"\xff\"", `1`, `null`, `["a"]`}
	random := rand.New(rand.NewPCG(5, 6))
	var d Decoder
	var repeated Repeated
	for range 2000 {
		field := fieldOf(t, &d, values[random.IntN(len(values))])
		if got := repeated.Str(field); got != field.Str() {
			t.Fatalf("%s is read as %q, want %q", field.Raw(), got, field.Str())
		}
	}
}

func TestNumbersOfEveryLength(t *testing.T) {
	for digits := 1; digits <= 15; digits++ {
		for _, sign := range []string{"", "-"} {
			text := sign + strings.Repeat("9", digits)
			if got := Parse([]byte(text)).Int(); strconv.FormatInt(got, 10) != text {
				t.Errorf("%s is read as %d", text, got)
			}
		}
	}
}

func drawEscapes(random *rand.Rand) string {
	pieces := []string{"** ", "*", "n", "text and more ", `\n`, `\n`, `\\`, `\"`, `\x`, `\u`, "é", "\xff", "\xc3", `\ud83d\ude00`, `\ud83d`, `\u002a`, `\u000a`, "\n"}
	pieces = pieces[:1+random.IntN(len(pieces))]
	var text strings.Builder
	for range random.IntN(20) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

// plainUnescape takes a byte at a time.
func plainUnescape(raw []byte) string {
	var out []byte
	for len(raw) > 0 {
		size := 1
		switch {
		case raw[0] != '\\' || len(raw) == 1:
			out = append(out, raw[0])
		case shortEscapes[raw[1]] != 0:
			out, size = append(out, shortEscapes[raw[1]]), 2
		default:
			var r rune
			r, size = unicodeEscape(raw)
			out = utf8.AppendRune(out, r)
		}
		raw = raw[size:]
	}
	return string([]rune(string(out)))
}

func TestUnescapingAgreesWithAPlainWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 30_000 {
		raw := []byte(drawEscapes(random))
		raw = raw[:max(0, len(raw)-random.IntN(4))] // as Head cuts it
		if got, want := unescape(raw), plainUnescape(raw); got != want {
			t.Fatalf("%q is read as %q, want %q", raw, got, want)
		}
	}
}

func TestLinesAreFoundAsInTheDecodedString(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 30_000 {
		v := Parse([]byte(`"` + drawEscapes(random) + `"`))
		want := slices.DeleteFunc(strings.Split(v.Str(), "\n"), func(line string) bool { return !strings.HasPrefix(line, "** ") })
		if got := v.LinesStarting("** "); !slices.Equal(got, want) {
			t.Fatalf("%s has the lines %q, want %q", v.Raw(), got, want)
		}
	}
}

func TestAmong(t *testing.T) {
	for text, want := range map[string]string{`"b"`: "b", `"\u0062"`: "b", `"c"`: "", `"\u0063"`: "", `["a"]`: ""} {
		if got := Parse([]byte(text)).Among([]string{"a", "b"}); got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}
