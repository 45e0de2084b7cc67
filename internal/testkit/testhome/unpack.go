package testhome

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

// Unpack extracts a .tar.gz into dir, with its links and its times.
func Unpack(t testing.TB, packed []byte, dir string) {
	t.Helper()
	must := (&Machine{t: t}).must
	zipped, err := gzip.NewReader(bytes.NewReader(packed))
	must(err)
	root, err := os.OpenRoot(dir)
	must(err)
	defer root.Close()
	for archive := tar.NewReader(zipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		must(err)
		if header.Typeflag == tar.TypeSymlink {
			must(root.Symlink(header.Linkname, header.Name))
			must(dateLink(filepath.Join(dir, header.Name), header.ModTime))
			continue
		}
		if header.Typeflag == tar.TypeDir {
			must(root.MkdirAll(header.Name, 0o700))
		} else {
			content, err := io.ReadAll(archive)
			must(errors.Join(err, root.WriteFile(header.Name, content, 0o600)))
		}
		// A folder's time must outlast the files that are put into it.
		defer func() { must(root.Chtimes(header.Name, header.ModTime, header.ModTime)) }()
	}
}
