//go:build unix

package disk

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestLinksStayInsideTheRoot(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "root")
	must(t, os.MkdirAll(dir+"/a/b", 0o700), os.WriteFile(dir+"/a/file", []byte("inside"), 0o600), os.WriteFile(outer+"/outside", nil, 0o600))
	for link, target := range map[string]string{
		"absolute": "/a/file", "climbing": "../../../a/file", "deep": "a/b", "loop": "loop", "up": "../outside", "local": outer + "/outside",
	} {
		must(t, os.Symlink(target, dir+"/"+link))
	}
	d, err := Rooted(dir)
	must(t, err)
	for _, p := range []string{"/absolute", "/climbing", "/deep/../file", "/../a/file"} {
		resolved, _ := d.Real(p)
		if data, err := d.ReadFile(p, 6); string(data) != "inside" || resolved != "/a/file" {
			t.Errorf("%s is %s and holds %q, %v", p, resolved, data, err)
		}
	}
	for _, p := range []string{"/up", "/local", "/../outside", "/a/file/x", "a/file", "C:/a", ""} {
		if _, err := d.Stat(p); !IsMissing(err) {
			t.Errorf("%q: %v, want missing", p, err)
		}
	}
	if _, err := d.Stat("/loop"); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a loop gave %v", err)
	}
	if entries, err := d.ReadDir("/a"); len(entries) != 2 || !d.IsDir("/deep") || d.IsDir("/absolute") {
		t.Errorf("folders: %v, %v", entries, err)
	}
}

func TestOnlySmallRegularFilesAreRead(t *testing.T) {
	dir := t.TempDir()
	must(t, syscall.Mkfifo(dir+"/pipe", 0o600), os.WriteFile(dir+"/big", []byte("12345"), 0o600))
	for name, want := range map[string]string{"/pipe": "not a regular file", "": "not a regular file", "/big": "has 5 bytes", "/none": "no such file"} {
		if _, err := (FS{}).ReadFile(dir+name, 4); err == nil || !strings.Contains(Cause(err).Error(), want) || strings.Contains(Cause(err).Error(), dir) {
			t.Errorf("%q: %v, want %q without the path", name, err, want)
		}
	}
	head := make([]byte, 4)
	for name, want := range map[string]string{"/pipe": "", "": "", "/none": "", "/big": "1234"} {
		if n, err := (FS{}).ReadHead(dir+name, head); string(head[:n]) != want || (err == nil) != (want != "") {
			t.Errorf("the head of %q is %q, %v; want %q", name, head[:n], err, want)
		}
	}
	for _, name := range []string{"/big", "/none"} {
		if _, err := Rooted(dir + name); err == nil {
			t.Errorf("%s was taken as a root", name)
		}
	}
}
