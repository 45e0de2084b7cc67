package jsonl

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func records(line string) (got []string, err error) {
	err = new(Decoder).Records([]byte(line), func(v Value) { got = append(got, string(v.Raw())) })
	return got, err
}

func TestDamagedLines(t *testing.T) {
	const a, b = `{"a":"}\"{"}`, `{"b":{"c":2}}`
	for name, c := range map[string]struct {
		line, cause string
		want        []string
	}{
		"blank":          {" \r", "", nil},
		"padded":         {"\ufeff\x00" + a + "\x00\r", "", []string{a}},
		"joined":         {a + b, "", []string{a, b}},
		"cut at the end": {a + `{"secret":"te`, "cut short", []string{a}},
		"cut, then more": {`{"secret":"te` + a + b, "invalid JSON at byte", []string{a, b}},
		"cut between":    {a + `{"secret":1,` + b, "invalid JSON at byte", []string{a, b}},
		"noise first":    {"secret " + b, "not a JSON object", []string{b}},
		"array":          {`["secret"]`, "not a JSON object", nil},
		"trailing comma": {`{"secret":1,}`, "invalid JSON at byte 13", nil},
		"wrong bracket":  {`{"secret":[1}}`, "invalid JSON at byte 13", nil},
	} {
		got, err := records(c.line)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: records %q, want %q", name, got, c.want)
		}
		if (err == nil) != (c.cause == "") || err != nil && (!strings.Contains(err.Error(), c.cause) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s: error %v, want %q and no quotation", name, err, c.cause)
		}
	}
}

func TestHalfWrittenRecordIsNeverWhole(t *testing.T) {
	const record = `{"a":{"b":"\"}"},"c":[{},true,12]}`
	for cut := range len(record) {
		new(Decoder).WholeRecords([]byte(record[:cut]), func(v Value) { t.Errorf("%s gave %s", record[:cut], v.Raw()) })
	}
}

func TestLimitsOfARecord(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	if got, err := records(nested(MaxDepth)); len(got) != 1 || err != nil {
		t.Errorf("at the limit: %d records, %v", len(got), err)
	}
	for want, line := range map[error]string{errTooDeep: nested(MaxDepth + 1), errTooWide: `{"a":[` + strings.Repeat("0,", maxValues) + "0]}"} {
		if got, err := records(line); len(got) != 0 || !errors.Is(err, want) {
			t.Errorf("%d records and %v, want none and %v", len(got), err, want)
		}
	}
}

func TestDocumentNamesTheLine(t *testing.T) {
	if line, err := new(Decoder).Document([]byte("{}\n{\n \"a\": 1\n \"b\": 2\n}"), func(Value) {}); line != 4 || err == nil {
		t.Errorf("line %d, %v; want an error on line 4", line, err)
	}
}

func TestBlankComments(t *testing.T) {
	for text, want := range map[string]string{
		"{\"a//\":[1,/*\n*/], // c\n}": "{\"a//\":[1   \n  ]      \n}",
		"{} // no line end":            "{}               ",
		"[ // caf\xe9\n]":              "[        \n]",
		`["\\",/**/"\"//",]`:           `["\\",    "\"//" ]`,
		"/* , */ ,0":                   "        ,0",
		"{}/*":                         "{}/*",
		"":                             "",
	} {
		if got := string(BlankComments([]byte(text))); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestGetFindsEscapedKeys(t *testing.T) {
	v := Parse([]byte(`{"C:\\new":1,"a\/b":2,"x\n":3,"d":4,"d":5}`))
	for key, want := range map[string]int64{`C:\new`: 1, "a/b": 2, "x\n": 3, `x\n`: 0, "d": 4, "": 0} {
		if got := v.Get(key).Int(); got != want {
			t.Errorf("Get(%q) = %d, want %d", key, got, want)
		}
	}
}

func TestNumbersAndTimes(t *testing.T) {
	for text, want := range map[string]int64{"9007199254740993": 9007199254740993, "-2.9": -2, "1e3": 1000, "1e99": 0, `"7"`: 0, "1 2": 0} {
		if got := Parse([]byte(text)).Int(); got != want {
			t.Errorf("Int of %s = %d, want %d", text, got, want)
		}
	}
	noon := time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		`"2026-01-02T12:00:00Z"`: noon, `"2026-01-02T14:00:00\u002B02:00"`: noon, "1767355200000": noon,
		"1767355200000000": {}, `"noon"`: {}, "null": {},
	} {
		if got := Parse([]byte(text)).Time(); !got.Equal(want) {
			t.Errorf("Time of %s = %v, want %v", text, got, want)
		}
	}
}
