package policy_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/internal/judge/policy"
)

func randomText(r *rand.Rand, most int, pieces ...string) (text string) {
	for range r.IntN(most + 1) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func TestFoldNameAgreesWithEqualFold(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	letters := []string{"s", "S", "ſ", "k", "\u212a", "i", "İ", "ı", "σ", "ς", "Σ", "-", "\xff", "\ufffd"}
	for range 50_000 {
		a, b := randomText(r, 2, letters...), randomText(r, 2, letters...)
		if same := policy.FoldName(a) == policy.FoldName(b); same != strings.EqualFold(a, b) {
			t.Fatalf("%q and %q have the same key: %t", a, b, same)
		}
	}
}

func TestRivalsStartWithTheirPrefix(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		glob := randomText(r, 4, "a", "é", "/", "*", "**", "?", "[ab]", "{a,}", `\a`)
		name := randomText(r, 3, "a", "b", "é", "/")
		if prefix := policy.RivalPrefix(glob); doublestar.MatchUnvalidated(glob, name) && !strings.HasPrefix(name, prefix) {
			t.Fatalf("%q matches %q, but its prefix is %q", glob, name, prefix)
		}
	}
}
