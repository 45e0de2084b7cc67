package words

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func drawText(random *rand.Rand) string {
	others := []string{"é", "É", "ﬁ", "Ａ", "修", "カ", "の", "’", "\u0301", "\xff"}
	var text strings.Builder
	isASCII := random.IntN(2) == 0
	for range random.IntN(40) {
		if isASCII || random.IntN(4) > 0 {
			text.WriteByte(byte(random.IntN(128)))
		} else {
			text.WriteString(others[random.IntN(len(others))])
		}
	}
	return text.String()
}

func TestLowerAgreesWithTheStandardOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := drawText(random)
		if Lower(text) != strings.ToLower(text) || fold(text) != strings.ToLower(norm.NFKC.String(text)) {
			t.Fatalf("%q is lowered to %q, and folded to %q", text, Lower(text), fold(text))
		}
	}
}

func TestARunLastsAsLongAsItsScript(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		text := drawText(random) + "a"
		kind := scriptOf([]rune(text)[0])
		size := strings.IndexFunc(text, func(r rune) bool { return scriptOf(r) != kind })
		if size < 0 {
			size = len(text)
		}
		if gotKind, gotSize := leadingRun(text); gotKind != kind || gotSize != size {
			t.Fatalf("%q starts with %d bytes of script %d, want %d of %d", text, gotSize, gotKind, size, kind)
		}
	}
}

func TestAMemoAgreesWithAMap(t *testing.T) {
	const limit = 200
	random := rand.New(rand.NewPCG(5, 6))
	var memo Memo[int]
	plain := map[Term]int{}
	for i := range 20_000 {
		term := Term(1+random.IntN(100)) << (8 * random.IntN(3)) // many share their low bits
		want, known := plain[term]
		if got := memo.Get(term); (got != nil) != known || known && *got != want {
			t.Fatalf("term %d has %v, want %d (known: %v)", term, got, want, known)
		}
		if known {
			continue
		}
		if len(plain) == limit {
			clear(plain)
		}
		plain[term] = i
		memo.Put(term, i, limit)
	}
}
