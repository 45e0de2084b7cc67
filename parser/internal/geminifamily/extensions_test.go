package geminifamily

import (
	"testing"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

func TestTheLastOverrideThatFitsDecides(t *testing.T) {
	e := Extensions{enablement: jsonl.Parse([]byte(`{
		"kit": {"overrides": ["!/work/*", "/work/shop/", "!/C:/code/*"]},
		"off": {"overrides": ["/work/*", "!/*"]}}`))}
	for _, c := range []struct {
		name, cwd string
		want      bool
	}{
		{"kit", "/work", false},
		{"kit", "/work/blog", false},
		{"kit", "/work/shop", true},
		{"kit", "/work/shop/web", false},
		{"kit", "/workshop", true},
		{"kit", "C:/code/app", false},
		{"off", "/work/shop", false},
		{"unlisted", "/work", true},
	} {
		if got := e.Enabled(c.name, c.cwd); got != c.want {
			t.Errorf("%s in %s: got %t", c.name, c.cwd, got)
		}
	}
}
