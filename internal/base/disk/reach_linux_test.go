package disk

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestResolvingAtOnceAgreesWithResolvingByParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	somePath := func(names ...string) string {
		parts := make([]string, 1+random.IntN(4))
		for i := range parts {
			parts[i] = names[random.IntN(len(names))]
		}
		return strings.Join(parts, "/")
	}
	var direct, linked, missing int
	for range 30 {
		d, err := Rooted(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}

		// Grow a tree of folders, files and links. Some links dangle, loop or point above the root.
		folders := []string{d.root}
		for range 30 {
			name := filepath.Join(folders[random.IntN(len(folders))], string(rune('a'+random.IntN(3))))
			if _, err := os.Lstat(name); err == nil {
				continue
			}
			switch random.IntN(4) {
			case 0:
				err = os.WriteFile(name, nil, 0o600)
			case 1:
				err = os.Symlink(somePath("a", "b", "c", "..", "/"), name)
			default:
				err = os.Mkdir(name, 0o700)
				folders = append(folders, name)
			}
			if err != nil {
				t.Fatal(err)
			}
		}

		for range 200 {
			p := "/" + somePath("a", "b", "c", "a", "b", "c", "..", ".", "")
			want, wantErr := d.resolveByParts(p)
			got, err := d.Real(p)
			if got != want || !errors.Is(Cause(err), Cause(wantErr)) {
				t.Fatalf("Real(%q) = %q, %v; want %q, %v", p, got, err, want, wantErr)
			}
			// On the machine's own disk, the plain way is the standard library's.
			plain, plainErr := filepath.EvalSymlinks(d.root + p)
			if own, ownErr := (FS{}).Real(d.root + p); own != plain || (ownErr == nil) != (plainErr == nil) {
				t.Fatalf("Real(%q) = %q, %v; want %q, %v", d.root+p, own, ownErr, plain, plainErr)
			}
			switch {
			case err != nil:
				missing++
			case got == p:
				direct++
			case got != filepath.Clean(p):
				linked++
			}
		}
	}
	if min(direct, linked, missing) < 100 {
		t.Errorf("%d direct, %d linked and %d missing paths are too few of a kind", direct, linked, missing)
	}
}
