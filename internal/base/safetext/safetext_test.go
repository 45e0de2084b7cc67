package safetext

import "testing"

func TestTextIsMadeInert(t *testing.T) {
	for i, c := range [][2]string{
		{Line("plain é語😀"), "plain é語😀"},
		{Line("a\x1b[2J\n\u009b\u202e\u2028\xffb"), "a\ufffd[2J\ufffd\ufffd\ufffd\ufffd\ufffdb"},
		{Cut("aé", 3), "aé"},
		{Cut("aé", 2), "a"},
		{Cut("語", 2), ""},
		{Cell(""), ""},
		{Cell("a=b"), "a=b"},
		{Cell("=1+1"), "'=1+1"},
		{Cell("  @A1"), "'  @A1"},
		{Cell("\t-1"), "'\ufffd-1"},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %q, want %q", i, c[0], c[1])
		}
	}
}
