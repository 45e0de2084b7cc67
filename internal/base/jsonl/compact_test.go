package jsonl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// compactFault compares the fast path's index, if it gives one, with the
// general path's. Both decoders have seen other lines before.
func compactFault(fast *Decoder, line []byte) (taken bool, err error) {
	fast.spans = slices.Grow(fast.spans, len(line)+2)
	if !fast.indexCompact(line, fast.sweep.whole(line)) {
		return false, nil
	}
	var general Decoder
	if _, end, err := general.decode(line, 0); err != nil || end != len(line) {
		return true, fmt.Errorf("only the fast path accepts %s (%w)", line, err)
	}
	if !slices.Equal(fast.spans, general.spans) || fast.topKeys != general.topKeys || general.escapedKeys {
		return true, fmt.Errorf("%s is indexed as %v, want %v", line, fast.spans, general.spans)
	}
	return true, nil
}

func drawCompact(t *rapid.T, kind, depth int) string {
	if kind > 1 || depth == 0 {
		return rapid.SampledFrom([]string{"null", "true", "-1.5e3", drawString(t, 90)}).Draw(t, "leaf")
	}
	members := make([]string, rapid.IntRange(0, 4).Draw(t, "members"))
	for i := range members {
		if members[i] = drawCompact(t, rapid.IntRange(0, 3).Draw(t, "kind"), depth-1); kind == 0 {
			members[i] = `"` + rapid.StringMatching(`[a-c]{0,70}`).Draw(t, "key") + `":` + members[i]
		}
	}
	return "{["[kind:kind+1] + strings.Join(members, ",") + "}]"[kind:kind+1]
}

func TestFastPathAgreesWithTheGeneralOne(t *testing.T) {
	var fast Decoder
	hasFastPath := sweepBlocks != nil
	rapid.Check(t, func(t *rapid.T) {
		line := []byte(drawCompact(t, 0, 4))
		if taken, err := compactFault(&fast, line); err != nil || taken != (hasFastPath && len(line) > 2) {
			t.Fatalf("taken = %v for %s: %v", taken, line, err)
		}
		for range 20 {
			at := rapid.IntRange(0, len(line)-1).Draw(t, "at")
			damage := rapid.SampledFrom([]string{"", `"`, `\`, " ", ",", ":", "{", "}", "[", "]", "1"}).Draw(t, "damage")
			rest := rapid.SampledFrom([]int{at, at + 1, len(line) - 1}).Draw(t, "rest")
			if _, err := compactFault(&fast, slices.Concat(line[:at], []byte(damage), line[rest:])); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestFastPathAtEveryAlignment(t *testing.T) {
	var fast Decoder
	for length := range 200 {
		for slashes := range 5 {
			for _, end := range []string{`"}`, `"x"}`, `}`, `","":{}}`, `":1}`, `x":1}`} {
				text := strings.Repeat("x", length) + strings.Repeat(`\`, slashes) + end
				for _, start := range []string{`{"a":"`, `{"`, `{"\n`} {
					if _, err := compactFault(&fast, []byte(start+text)); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
	}
}

func TestFastPathKeepsTheLimitOfValues(t *testing.T) {
	line := []byte(`{"a":[` + strings.Repeat("1,", maxValues) + `1]}`)
	d := Decoder{spans: make([]span, 0, maxValues+100)}
	if err := d.Records(line, func(Value) {}); !errors.Is(err, errTooWide) {
		t.Errorf("got %v, want %v", err, errTooWide)
	}
}
