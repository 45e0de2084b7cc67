package schema

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

// fillRandomly sets every field, so a new one is covered without a change here.
func fillRandomly(r *rand.Rand, v reflect.Value) {
	switch {
	case r.IntN(6) == 0:
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(r.Int64N(4e9), r.Int64N(1e9)).In(time.FixedZone("", 3600*r.IntN(3)))))
	case v.Kind() == reflect.String:
		v.SetString([]string{"deploy", "~/a/b", `"\`, "<é>\n", "\xff", "日本", "null"}[r.IntN(7)])
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(r.Int64N(20))
	case v.CanUint():
		v.SetUint(r.Uint64() >> r.IntN(64))
	case v.Kind() == reflect.Slice:
		n := r.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fillRandomly(r, v.Index(i))
		}
	default:
		for i := range v.NumField() {
			fillRandomly(r, v.Field(i))
		}
	}
}

func TestUsualLayoutAgreesWithEncodingJSON(t *testing.T) {
	taken := func(data []byte) bool {
		fast := decodeUsual(data)
		if fast == nil {
			return false
		}
		var plain Envelope
		if err := json.Unmarshal(data, &plain); err != nil || !reflect.DeepEqual(fast, &plain) {
			t.Fatalf("%s\ngave %+v\nwant %+v, %v", data, fast, plain, err)
		}
		return true
	}
	damage := []string{"", " ", `"`, `\`, ",", ":", "{", "}", "[", "]", "0", "9", "-", ".5", "e1", "null", "{}", "[]", "\x00", "\xff", `\ud800`, `"id":"x",`, `,"version":2`, `"ID":"x",`}
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var envelope Envelope
		fillRandomly(r, reflect.ValueOf(&envelope).Elem())
		data, err := json.Marshal(envelope)
		if err != nil || !taken(data) {
			t.Fatalf("the fast path refused %s (%v)", data, err)
		}
		for range 100 {
			at := r.IntN(len(data) + 1)
			taken(data[:at])
			taken(slices.Concat(data[:at], []byte(damage[r.IntN(len(damage))]), data[min(len(data), at+r.IntN(3)):]))
		}
	}
}

// BenchmarkDecode shows what decodeUsual saves, on an envelope of 500 uses.
func BenchmarkDecode(b *testing.B) {
	at := time.Date(2026, 3, 4, 5, 6, 7, 8e6, time.UTC)
	use := Use{
		Row: Row{ID: "call-1"}, At: at, Skill: "deploy", Dir: "~/.claude/skills/deploy",
		Scope: ScopePersonal, Via: ViaTool, Part: PartInstructions,
	}
	update := Update{
		Context:  Context{Agent: "claude-code", Session: "s", StartedAt: at, Evidence: EvidenceInferred},
		Revision: 1, Rows: Rows{Uses: []Use{use}},
	}
	data, err := json.Marshal(Envelope{Version: Version, QueuedAt: at, Updates: slices.Repeat([]Update{update}, 500)})
	if err != nil {
		b.Fatal(err)
	}
	for name, decode := range map[string]func() bool{
		"decodeUsual": func() bool { return decodeUsual(data) != nil },
		"Decode": func() bool {
			_, err := Decode(data)
			return err == nil
		},
		"json.Unmarshal": func() bool { return json.Unmarshal(data, new(Envelope)) == nil },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if !decode() {
					b.Fatal("the envelope was refused")
				}
			}
		})
	}
}
