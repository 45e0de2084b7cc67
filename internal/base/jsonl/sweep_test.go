package jsonl

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// plainSweep is what a sweep must find in a line, a byte at a time.
func plainSweep(line []byte) (quotes []int32, mayEscapeKey bool) {
	hasEscape := false
	for i, c := range line {
		afterOne := i > 0 && line[i-1] == '\\'
		afterTwo := i > 1 && line[i-2] == '\\'
		hasEscape = hasEscape || c == '\\'
		if c != '"' || afterOne && !afterTwo {
			continue
		}
		mayEscapeKey = mayEscapeKey || hasEscape && !afterOne && i+1 < len(line) && line[i+1] == ':'
		quotes = append(quotes, int32(i))
		hasEscape = false
	}
	return append(quotes, noQuote), mayEscapeKey
}

// unevenReader gives its text in pieces of any size.
type unevenReader struct {
	text   []byte
	random *rand.Rand
}

func (r *unevenReader) Read(p []byte) (int, error) {
	if len(r.text) == 0 {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), 1+r.random.IntN(1<<r.random.IntN(13)))], r.text)
	r.text = r.text[n:]
	return n, nil
}

// withEachSweeper also tries having none, as on other processors.
func withEachSweeper(test func()) {
	defer func(chosen sweeper) { sweepBlocks = chosen }(sweepBlocks)
	for _, sweepBlocks = range append(sweepers(), nil) {
		test()
	}
}

func checkSweeps(t *testing.T, random *rand.Rand, lines [][]byte) {
	t.Helper()
	var reader LineReader
	defer reader.Close()
	reader.Reset(&unevenReader{bytes.Join(lines, []byte("\n")), random})
	for _, want := range lines {
		line, err := reader.Next()
		if err != nil || !bytes.Equal(line.Data, want) {
			t.Fatalf("got the line %q (%v), want %q", line.Data, err, want)
		}
		quotes, mayEscapeKey := plainSweep(want)
		if mayEscapeKey || sweepBlocks == nil || len(quotes) > maxQuotes {
			quotes = nil
		}
		if !slices.Equal(line.quotes, quotes) {
			t.Fatalf("%q has the quotes %v, want %v", want, line.quotes, quotes)
		}
	}
}

func TestEverySweeperAgreesWithAPlainWalk(t *testing.T) {
	pieces := []string{`"`, `""`, `\"`, `\\`, `\\\"`, `\`, "x", "é", "\x00", strings.Repeat("text ", 13), strings.Repeat(`"`, 70), `":`}
	withEachSweeper(func() {
		random := rand.New(rand.NewPCG(1, 2))
		lines := make([][]byte, 5000)
		for i := range lines {
			// Most lines lack the last piece, after which few have their quotes listed.
			some := pieces[:len(pieces)-min(i%4, 1)]
			for range random.IntN(1 << random.IntN(8)) {
				lines[i] = append(lines[i], some[random.IntN(len(some))]...)
			}
		}
		checkSweeps(t, random, append(lines, []byte(`"unended"`)))
	})
}

func TestALineWithTooManyQuotesIsStillFound(t *testing.T) {
	withEachSweeper(func() {
		lines := [][]byte{bytes.Repeat([]byte(`"`), maxQuotes+100), []byte(`{"a":1}`)}
		checkSweeps(t, rand.New(rand.NewPCG(3, 4)), lines)
	})
}
