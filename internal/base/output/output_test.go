package output

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"
)

func printed(t *testing.T, g *Grid, format Format) string {
	t.Helper()
	var out strings.Builder
	if err := g.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGridInEachFormat(t *testing.T) {
	g := &Grid{Columns: []string{"skill", "n"}}
	g.Add("日本", -100)
	g.Add("=a,\x1b", float32(math.NaN()))
	g.Add("short")
	for format, want := range map[Format]string{
		Table: "skill     n\n日本   -100\n=a,\ufffd    NaN\nshort\n",
		CSV:   "skill,n\n日本,-100\n\"'=a,\ufffd\",NaN\nshort,\n",
		JSON:  `[{"skill":"日本","n":-100},{"skill":"=a,\u001b","n":null},{"skill":"short"}]`,
	} {
		got := printed(t, g, format)
		if format == JSON {
			got = strings.Join(strings.Fields(got), "")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
	if got := printed(t, new(Grid), JSON); got != "[]\n" {
		t.Errorf("no rows gave %q", got)
	}
}

func TestJSONIsInertAndLosesNothing(t *testing.T) {
	const text = "é\x1b\x7f\u009b\u202e\\\u2066"
	var out strings.Builder
	if err := WriteJSON(&out, text); err != nil {
		t.Fatal(err)
	}
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text || strings.ContainsAny(out.String(), "\x1b\x7f\u009b\u202e\u2066") {
		t.Errorf("printed %q, which reads as %q, %v", out.String(), back, err)
	}
}

func TestFormatFlag(t *testing.T) {
	var f Format
	if err := f.Set(" JSON"); err != nil || f != JSON {
		t.Errorf("got %q, %v", f, err)
	}
	if err := f.Set("xml"); err == nil || f != JSON {
		t.Errorf("xml gave %q, %v", f, err)
	}
}

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Plural(1, "use"), "1 use"}, {Plural(0, "use"), "0 uses"},
		{ShortPath("/home/u", "/home/u/a"), "~/a"}, {ShortPath("/home/u", "/home/u"), "~"},
		{ShortPath("/home/u", "/home/us"), "/home/us"}, {ShortPath("/home/u", ""), "(built in)"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestOnlyTerminalsGetControls(t *testing.T) {
	var out strings.Builder
	piped := NewProgress(&out, "Reading")
	piped.due = time.Time{}
	piped.Bytes(1, 2)
	piped.Close()
	if Heading(&out, "Uses"); out.String() != "\nUses\n" {
		t.Errorf("a pipe got %q", out.String())
	}
	out.Reset()
	shown := &Progress{w: &out, label: "Reading"}
	shown.Bytes(1e6, 4e6)
	shown.Close()
	shown.due = time.Time{}
	shown.Bytes(2e6, 4e6)
	if want := "\r\x1b[KReading: 25% of 4 MB\r\x1b[K"; out.String() != want {
		t.Errorf("a terminal got %q, want %q", out.String(), want)
	}
}
