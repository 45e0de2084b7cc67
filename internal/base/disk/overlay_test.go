package disk_test

import (
	"slices"
	"testing"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestOverlay(t *testing.T) {
	under, source := testhome.New(t), testhome.New(t)
	under.Write("/skills/a/file", "old a")
	under.Write("/skills/a/gone", "old")
	under.Write("/skills/c/file", "old c")
	under.Write("/secret", "hidden")
	source.Write("/new/file", "new")
	source.Link("/new/inside", "file")
	source.Link("/new/absolute", under.Local("/secret"))
	source.Link("/new/relative", "../../secret")
	links := map[string]string{"/skills/a": "/at/new", "/skills/b": "/at/new", "/missing/skills/a": "/at/new"}
	d := under.Host().Disk.WithOverlay("/at", source.Host().Disk, links)

	for file, want := range map[string]string{
		"/skills/a/file": "new", "/skills/b/inside": "new", "/at/new/file": "new", "/skills/c/file": "old c",
		"/skills/a/gone": "", "/skills/a/absolute": "", "/skills/a/relative": "",
	} {
		if got, err := d.ReadFile(file, 100); string(got) != want || disk.IsMissing(err) != (want == "") {
			t.Errorf("%s holds %q, %v; want %q", file, got, err, want)
		}
	}
	for dir, want := range map[string][]string{"/skills": {"a", "b", "c"}, "/missing/skills": {"a"}} {
		entries, err := d.ReadDir(dir)
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Name())
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s lists %v, %v; want %v", dir, got, err, want)
		}
	}
	if got, err := d.Real("/skills/b/inside"); got != "/at/new/file" || err != nil {
		t.Errorf("the real path is %q, %v", got, err)
	}
}
