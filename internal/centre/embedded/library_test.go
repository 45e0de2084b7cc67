//go:build linux || darwin

package embedded

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

// standInNPM puts an npm on the path that packs a tiny library, and adds a line
// to the file calls each time.
func standInNPM(t *testing.T) (rel release, calls string) {
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	err := archive.WriteHeader(&tar.Header{Name: "package/" + libraryFile, Size: 6})
	_, writeErr := archive.Write([]byte("engine"))
	dir := t.TempDir()
	script := "#!/bin/sh\necho >> \"$0.calls\"\ncp \"$0.tgz\" chdb-lib-test-" + libraryVersion + ".tgz\n"
	if err := errors.Join(err, writeErr, archive.Close(), zipped.Close(),
		os.WriteFile(filepath.Join(dir, "npm.tgz"), tarball.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "npm"), []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	sum := sha512.Sum512(tarball.Bytes())
	return release{"test", "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}, filepath.Join(dir, "npm.calls")
}

func TestConcurrentFetchesRunNPMOnce(t *testing.T) {
	rel, calls := standInNPM(t)
	path := filepath.Join(t.TempDir(), libraryFile)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return rel.fetch(t.Context(), path, io.Discard) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	library, _ := os.ReadFile(path)
	lines, _ := os.ReadFile(calls)
	if string(library) != "engine" || len(lines) != 1 {
		t.Errorf("got %q after %d calls", library, len(lines))
	}
}

func TestWrongChecksumLeavesNoLibrary(t *testing.T) {
	rel, _ := standInNPM(t)
	rel.integrity = "sha512-other"
	path := filepath.Join(t.TempDir(), libraryFile)
	if err := rel.fetch(t.Context(), path, io.Discard); err == nil || !strings.Contains(err.Error(), "checksum") || isFile(path) {
		t.Errorf("got %v", err)
	}
}

func TestNoLibrarySaysWhatToDo(t *testing.T) {
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv(LibraryVariable, "")
	_, noNPM := Library(t.Context(), io.Discard)
	_, noBuild := releaseFor("windows", "amd64")
	for _, err := range []error{noNPM, noBuild} {
		if err == nil || !strings.Contains(err.Error(), "--clickhouse") {
			t.Errorf("got %v", err)
		}
	}
}
