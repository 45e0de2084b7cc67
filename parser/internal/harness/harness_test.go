package harness_test

import (
	"testing"

	"github.com/skilltail/skilltail/parser/internal/harness"
)

func TestTyped(t *testing.T) {
	wording := harness.Wording{Tags: []string{"note"}, Openings: []string{"Hook says:"}}
	for _, c := range []struct {
		message, want string
		typed         bool
	}{
		{"", "", true},
		{"[Image #1]", "", true},
		{`<note id="1">a</note> fix it <note>b</note>`, "fix it", true},
		{"what is <note> for?", "what is <note> for?", true},
		{"<notebook>fix it</notebook>", "<notebook>fix it</notebook>", true},
		{"<my-button> renders twice", "<my-button> renders twice", true},
		{"<note>cut short", "", false},
		{"<note>a</note> Hook says: retry", "", false},
		{"<new-event>a</new-event>", "", false},
	} {
		if got, typed := wording.Typed(c.message); got != c.want || typed != c.typed {
			t.Errorf("Typed(%q) = %q, %v, want %q, %v", c.message, got, typed, c.want, c.typed)
		}
	}
}
