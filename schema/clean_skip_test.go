package schema

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestATextThatCleaningSkipsWouldNotHaveChanged(t *testing.T) {
	pieces := strings.Fields(`/ \ : - - - ~ $ . C c ann home home Users users wsl WSL localhost mnt var file é`)
	r := rand.New(rand.NewPCG(1, 2))
	c := cleaner{homes: []string{"/home/ann"}}
	skipped, changed := 0, 0
	for range 20_000 {
		var text string
		for range 1 + r.IntN(7) {
			text += pieces[r.IntN(len(pieces))]
		}
		cleaned := c.clean(text, textKind(r.IntN(3)))
		switch {
		case cleaned != text && !mayHoldPath(text):
			t.Fatalf("%q is skipped, but cleaning makes it %q", text, cleaned)
		case cleaned != text && !strings.ContainsAny(text, `/\`):
			changed++
		case !mayHoldPath(text):
			skipped++
		}
	}
	if skipped == 0 || changed == 0 {
		t.Errorf("%d texts were skipped, and %d without a slash changed; want some of each", skipped, changed)
	}
}
