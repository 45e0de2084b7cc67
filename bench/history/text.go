package history

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

var (
	everydayWords = strings.Fields(`the to a and is it in that we this for of you not on can be with should if but what so when
		test file code change error add fix check make use run new now also why look case branch commit`)
	// A telling word is two of these, so that there are over a thousand.
	syllables = strings.Fields(`ten led voi par sen tic win soc vec cur hea pac thr mir anc bud lor fen dak rum
		gal nop sul wek bor tam ril hux jor pel vin zam`)
)

// word draws a telling word. A few are common, and most are rare.
func (w *writer) word() string {
	n := len(syllables)
	rank := int(math.Pow(float64(n*n), w.r.Float64())) - 1
	return syllables[rank%n] + syllables[(rank/n+rank)%n]
}

// jargon is a skill's text, whose words people seldom type.
func (w *writer) jargon(count int) string {
	chosen := make([]string, count)
	for i := range chosen {
		chosen[i] = syllables[w.r.IntN(len(syllables))] + syllables[w.r.IntN(len(syllables))]
	}
	return strings.Join(chosen, " ")
}

// prose starts with a telling word.
func (w *writer) prose(count int) string {
	chosen := make([]string, count)
	for i := range chosen {
		if i > 0 && w.chance(0.6) {
			chosen[i] = everydayWords[w.r.IntN(len(everydayWords))]
		} else {
			chosen[i] = w.word()
		}
	}
	return strings.Join(chosen, " ")
}

// request is what a person types: usually a sentence or two, and now and then pages.
func (w *writer) request() string {
	var text strings.Builder
	for left := w.size(20, 1.6, 3000); left > 0; left -= 12 {
		text.WriteString(w.prose(min(left, 12)))
		text.WriteString([]string{". ", ", ", "? ", ".\n"}[w.r.IntN(4)])
	}
	return text.String()
}

func (w *writer) sourceDir() string  { return "src/" + syllables[w.r.IntN(len(syllables))] }
func (w *writer) sourceFile() string { return w.sourceDir() + "/" + w.word() + ".go" }

// commands has a mix in which two in three differ from all others, and one in
// three touches a file. The capitals stand for what varies.
var commands = []string{
	"git status --short",
	"git log --oneline -NUMBER",
	"git diff main -- FILE",
	"git show HEAD:FILE | grep -n WORD | head -NUMBER",
	"git add FILE && git commit -m \"$(cat <<'EOF'\nPROSE\nEOF\n)\"",
	"make lint",
	"make fmt && make test 2>&1 | tail -NUMBER",
	"make test 2>&1 | tail -20",
	"go build ./...",
	"go test ./DIR/... -run TestWORD -v 2>&1 | tail -NUMBER",
	"go test ./DIR/ -run 'TestWORD|TestWORD' -count=1",
	"cd DIR && go vet ./... && ls -la",
	"gh pr view NUMBER --json title,body",
	"gh api repos/acme/WORD/pulls/NUMBER/comments --paginate | jq '.[] | {path, body}'",
	`grep -n "WORD\|WORD" FILE`,
	`grep -rn "WORD" DIR --include="*.go" 2>/dev/null | head -NUMBER`,
	"sed -n 'NUMBER,400p' FILE",
	`for f in DIR/*.go; do echo "== $f"; head -NUMBER "$f"; done`,
}

func (w *writer) command() string {
	return strings.NewReplacer(
		"FILE", w.sourceFile(), "DIR", w.sourceDir(), "WORD", w.word(), "PROSE", w.prose(60), "NUMBER", fmt.Sprint(1+w.r.IntN(200)),
	).Replace(commands[w.r.IntN(len(commands))])
}

// linesOfCode returns them escaped for JSON.
func (w *writer) linesOfCode(count int) (lines []string) {
	for range count {
		a, b := w.word(), w.word()
		kinds := []string{
			fmt.Sprintf("%s := load(%q, %d)", a, b, w.r.IntN(1000)), "}", "", "// " + w.prose(9), fmt.Sprintf("if %s.%s == nil {", a, b),
			fmt.Sprintf(`log.Printf("%s\t%%v\n", %s)`, a, b), fmt.Sprintf(`{%q: %q},`, a, b), "return " + a + ".Next(" + b + ")",
		}
		quoted, _ := json.Marshal(strings.Repeat("\t", w.r.IntN(4)) + kinds[w.r.IntN(len(kinds))] + "\n") // a string can't fail
		lines = append(lines, string(quoted[1:len(quoted)-1]))
	}
	return lines
}

// source returns about so many bytes of code, escaped for JSON.
func (w *writer) source(size int) string {
	var text strings.Builder
	text.Grow(size + 100)
	for text.Len() < size {
		text.WriteString(w.code[w.r.IntN(len(w.code))])
	}
	return text.String()
}

// size draws from a log-normal distribution.
func (w *writer) size(median, sigma float64, limit int) int {
	return min(limit, 1+int(median*math.Exp(sigma*w.r.NormFloat64())))
}

func (w *writer) chance(share float64) bool { return w.r.Float64() < share }
