package footprint

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// residentOf returns the "Rss:" of a file's first mapping.
func residentOf(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile("/proc/self/smaps")
	_, rest, found := strings.Cut(string(text), file+"\n")
	if err != nil || !found {
		t.Fatalf("%s is not mapped: %v", file, err)
	}
	_, rest, _ = strings.Cut(rest, "Rss:")
	return strings.Fields(rest)[0]
}

// Another thread may unmap a data file, and have its addresses given to the heap.
func TestReleasingCodeLeavesDataFilesAlone(t *testing.T) {
	name := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(name, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	data, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil || data[0] != 'x' {
		t.Fatal(data, err)
	}
	t.Cleanup(func() { _ = unix.Munmap(data) })

	releaseCode()
	if residentOf(t, name) == "0" {
		t.Error("a data file was released as code")
	}
	releaseMappedFiles()
	if kB := residentOf(t, name); kB != "0" {
		t.Errorf("%s kB of a data file stay", kB)
	}
}
