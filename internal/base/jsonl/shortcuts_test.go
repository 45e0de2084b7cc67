package jsonl

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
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
