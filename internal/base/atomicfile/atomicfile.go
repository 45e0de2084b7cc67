// Package atomicfile replaces files so that a crash leaves the old one or the
// new one, never a part. It works on Windows too, which renameio doesn't.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces name with data, and creates its folder for the owner alone if
// it is missing.
func Write(name string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return replace(name, data, mode, nil)
}

// WriteForOwner is Write for a file that may be another user's. The file keeps
// its owner and group, or is left alone. What an administrator creates goes to
// the owner of the folder around it. A new folder is open to whoever can read
// the file.
func WriteForOwner(name string, data []byte, mode fs.FileMode) error {
	const readable = 0o044
	folder, err := makeFolder(filepath.Dir(name), 0o700|mode&readable|mode&readable>>2)
	if err != nil {
		return err
	}
	if old, err := os.Stat(name); err == nil {
		return replace(name, data, mode, old)
	}
	return replace(name, data, mode, inherited(folder))
}

// inherited returns folder if new things in it should go to its owner, else nil.
func inherited(folder fs.FileInfo) fs.FileInfo {
	if os.Geteuid() != 0 {
		return nil
	}
	return folder
}

// makeFolder returns dir, or if it had to be made the nearest folder that existed.
func makeFolder(dir string, mode fs.FileMode) (fs.FileInfo, error) {
	existing, err := os.Stat(dir)
	if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return existing, err
	}
	if existing, err = makeFolder(filepath.Dir(dir), mode); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, mode); err != nil {
		return nil, err
	}
	made, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	// The mode is set again, as the umask may have narrowed it.
	return existing, errors.Join(giveTo(made, inherited(existing)), os.Chmod(dir, mode), made.Close())
}

// replace gives the new file the owner of like, unless that is nil.
func replace(name string, data []byte, mode fs.FileMode, like fs.FileInfo) error {
	dir := filepath.Dir(name)
	temp, err := os.CreateTemp(dir, "."+filepath.Base(name)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err = errors.Join(err, giveTo(temp, like), temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), name); err != nil {
		return err
	}
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync() // not every system can
		folder.Close()
	}
	return nil
}

// MakeFolderForOwner makes dir and the folders above it, which go to their owners as in WriteForOwner.
func MakeFolderForOwner(dir string, mode fs.FileMode) error {
	_, err := makeFolder(dir, mode)
	return err
}
