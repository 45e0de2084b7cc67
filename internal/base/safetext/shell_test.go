package safetext

import "testing"

func TestArgument(t *testing.T) {
	for text, want := range map[string]string{
		"acme:code-review": "acme:code-review", "/srv/审查": "/srv/审查", "my shop": "'my shop'", "$(id);!!*": "'$(id);!!*'", "~": "'~'",
		"": "X", "--force": "X", "a';id;'": "X", "a’b": "X", `a\`: "X", "a\nb": "X", "\x1b[2J": "X", "a\u202eb": "X", "\xff": "X",
	} {
		if got := Argument(text, "X"); got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}
