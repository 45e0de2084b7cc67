package jsonl

import (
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
	if !fast.indexCompact(line) {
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
	hasFastPath := new(lineMarks).find(nil)
	rapid.Check(t, func(t *rapid.T) {
		line := []byte(drawCompact(t, 0, 4))
		if taken, err := compactFault(&fast, line); err != nil || taken != (hasFastPath && len(line) > 2 && len(line) <= maxCompactBytes) {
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

func TestFastPathAtEveryAlignmentAndAtItsLimit(t *testing.T) {
	var fast Decoder
	for _, least := range []int{0, maxCompactBytes - 130} {
		for length := least; length < least+140; length++ {
			for slashes := range 5 {
				for _, end := range []string{`"}`, `"x"}`, `}`, `","":{}}`} {
					if _, err := compactFault(&fast, []byte(`{"a":"`+strings.Repeat("x", length)+strings.Repeat(`\`, slashes)+end)); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
	}
}
