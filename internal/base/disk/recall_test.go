package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyARecallingDiskKeepsItsFirstAnswers(t *testing.T) {
	root := t.TempDir()
	plain, err := Rooted(root)
	if err != nil {
		t.Fatal(err)
	}
	recalling := plain.Recalling()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	check := func(d FS, wantEntries int, wantText string, isMissing bool) {
		t.Helper()
		entries, _ := d.ReadDir("/")
		text, _ := d.ReadFile("/a", 100)
		_, err := d.ReadFile("/b", 100)
		if len(entries) != wantEntries || entries[0] == nil || string(text) != wantText || IsMissing(err) != isMissing {
			t.Errorf("got the entries %v, the text %q and the error %v", entries, text, err)
		}
		clear(entries) // they are the caller's own
	}
	write("a", "first")
	check(recalling, 1, "first", true)
	write("a", "second")
	write("b", "")
	check(recalling, 1, "second", true)
	check(plain, 2, "second", false)
}
