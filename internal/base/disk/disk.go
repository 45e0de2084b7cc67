// Package disk reads a machine's files, or a folder as if it were a machine's
// root. It never writes. Paths are in the form of package paths.
package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/skilltail/skilltail/internal/base/paths"
)

const maxLinks = 40

// FS is a disk. Its zero value is this machine's own.
type FS struct {
	root    string
	patch   *patch
	overlay *overlay
	recall  *recall
}

// Rooted returns the disk whose / is dir. No link leads out of it.
func Rooted(dir string) (FS, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return FS{}, Cause(err)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return FS{}, errors.New("not a folder")
	}
	return FS{root: strings.TrimSuffix(root, "/")}, nil
}

// Cause returns an error without the operation and the local path, for
// messages that name the file themselves.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// IsMissing reports whether err only says that there is no such file.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Real returns p with every link resolved.
func (d FS) Real(p string) (string, error) {
	if inner, ok := d.overlay.inSource(p); ok {
		resolved, err := d.overlay.source.Real(inner)
		return path.Join(d.overlay.at, resolved), err
	}
	if d.root != "" || d.patch != nil {
		return d.resolveInRoot(p)
	}
	local, err := d.Local(p)
	// Most paths hold no link, which some systems can tell in one call.
	if err == nil && reachWithoutLinks(local) != nil {
		local, err = followLinks(local)
	}
	return paths.Clean(local), err
}

// followLinks spares a look at each part of the path where only the last is a link, as an installed skill is.
func followLinks(local string) (string, error) {
	target, err := os.Readlink(local)
	if err == nil && !filepath.IsAbs(target) {
		dir, _ := filepath.Split(local)
		target = dir + target // not cleaned, since ".." may follow a link
	}
	if err == nil && reachWithoutLinks(target) == nil {
		return target, nil
	}
	return filepath.EvalSymlinks(local)
}

// Local returns the name under which this machine's system opens p.
func (d FS) Local(p string) (string, error) {
	if inner, ok := d.overlay.inSource(p); ok {
		return d.overlay.source.Local(inner)
	}
	if d.root != "" || d.patch != nil {
		resolved, err := d.resolveInRoot(p)
		return d.place(resolved), err
	}
	if local := filepath.FromSlash(p); filepath.IsAbs(local) {
		return local, nil
	}
	return "", fs.ErrNotExist // another system's path
}

func (d FS) resolveInRoot(p string) (string, error) {
	if d.patch != nil {
		return d.resolveByParts(p)
	}
	if !strings.HasPrefix(p, "/") {
		return "", fs.ErrNotExist
	}
	// Most paths hold no link, which some systems can tell in one call.
	if path.Clean(p) == p {
		switch err := reachWithoutLinks(d.root + p); {
		case err == nil:
			return p, nil
		case IsMissing(err):
			return "", err
		}
	}
	return d.resolveByParts(p)
}

// resolveByParts looks at each name in an absolute path, and follows links as if the root were /.
func (d FS) resolveByParts(p string) (string, error) {
	top := "/"
	if d.root == "" { // a patched disk, whose paths may start with a drive
		volume := filepath.VolumeName(p)
		top, p = filepath.ToSlash(volume)+"/", p[len(volume):]
	}
	if !strings.HasPrefix(p, "/") {
		return "", fs.ErrNotExist
	}
	resolved, links := top, 0
	for rest := p; rest != ""; {
		var name string
		if name, rest, _ = strings.Cut(rest, "/"); name == "" {
			continue
		}
		if filepath.Separator != '/' && strings.ContainsAny(name, `\:`) {
			return "", fs.ErrNotExist
		}
		next := path.Join(resolved, name)
		local := d.place(next)
		info, err := os.Lstat(local)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "", syscall.ELOOP
		}
		target, err := os.Readlink(local)
		if err != nil {
			return "", err
		}
		if target = filepath.ToSlash(target); path.IsAbs(target) {
			resolved = top
		}
		rest = target + "/" + rest
	}
	return resolved, nil
}

// Stat follows links.
func (d FS) Stat(p string) (fs.FileInfo, error) {
	local, err := d.Local(p)
	if err != nil {
		return nil, err
	}
	return os.Stat(local)
}

// IsDir reports whether p is a folder, or a link to one.
func (d FS) IsDir(p string) bool {
	info, err := d.Stat(p)
	return err == nil && info.IsDir()
}

// ReadDir lists a folder, sorted by name.
func (d FS) ReadDir(p string) ([]fs.DirEntry, error) { return d.recall.readDir(p, d.readDir) }

func (d FS) readDir(p string) ([]fs.DirEntry, error) {
	if d.patch != nil {
		return d.readPatchedDir(p)
	}
	local, err := d.Local(p)
	if err != nil {
		return d.overlay.addLinks(d, p, nil, err)
	}
	entries, err := os.ReadDir(local)
	return d.overlay.addLinks(d, p, entries, err)
}

// ReadFile returns a regular file of at most limit bytes.
func (d FS) ReadFile(p string, limit int64) ([]byte, error) {
	return d.recall.readFile(p, func() ([]byte, error) {
		local, err := d.Local(p)
		if err != nil {
			return nil, err
		}
		return ReadLocal(local, limit)
	})
}

// ReadHead reads the start of a file, and never waits for a pipe.
func (d FS) ReadHead(p string, head []byte) (int, error) {
	local, err := d.Local(p)
	if err != nil {
		return 0, err
	}
	return readHead(local, head)
}

// OpenLocal opens a regular file of this machine. It refuses pipes and
// devices, which could block or never end.
func OpenLocal(name string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// ReadLocal returns a regular file of this machine, of at most limit bytes.
func ReadLocal(name string, limit int64) ([]byte, error) {
	file, info, err := OpenLocal(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, fmt.Errorf("the file has %d bytes, and the limit is %g MiB", info.Size(), float64(limit)/(1<<20))
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // it shrank meanwhile
	}
	return data[:n], err
}
