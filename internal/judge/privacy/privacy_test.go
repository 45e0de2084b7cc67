package privacy_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/judge/privacy"
)

func TestLocation(t *testing.T) {
	reducer := privacy.Reducer{Key: []byte("one key")}
	check := func(home, repo, path, want string) {
		t.Helper()
		got := reducer.Location(home, repo, path)
		if want == "#" && strings.HasPrefix(got, "#") && len(got) == 17 {
			return
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check("/home/ann", "/home/ann/shop", "/home/ann/shop/.claude/skills/a", ".claude/skills/a")
	check("/home/ann", "/home/ann/shop", "/home/ann/shop", ".")
	check("/home/ann", "/home/ann/shop", "/home/ann/.claude/skills/a", "~/.claude/skills/a")
	check("/home/ann", "/home/ann", "/home/ann/.claude/skills/a", "~/.claude/skills/a")
	check("/home/ann", "/", "/home/ann/.claude/skills/a", "~/.claude/skills/a")
	check("/home/ann", "/home", "/home/bob/.claude/skills/a", "#")
	check("/home/ann", "/home/ann/shop", "/etc/claude-code/.claude/skills/a", "#")
	check("/home/ann", "/home/ann/shop", "/home/annex/a", "#")
	check("C:/Users/ann", "D:/shop", "D:/shop/.claude/skills/a\n", ".claude/skills/a\uFFFD")
	check("/home/ann", "/mnt/c", "/mnt/c/Users/bob/.claude/skills/a", "#")
	check("/home/ann", "/home/ann/shop", "/home/ann/shop/src/home/page", "src/home/page")
	check("/home/ann", "/home/ann/shop", "", "")

	if other := (privacy.Reducer{Key: []byte("another")}); other.Hash("/etc/a") == reducer.Hash("/etc/a") {
		t.Error("the hash doesn't depend on the key")
	}
}
