package skills

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
)

const (
	// A folder past these limits has no version.
	maxFolderEntries = 10_000
	maxFolderBytes   = 512 << 20
	// A file larger than this is digested as it is, without normalising line ends.
	maxTextBytes = 8 << 20
)

// File is one file of a skill's folder.
type File struct {
	// Rel is its path inside the folder.
	Rel      string
	Size     int64
	Modified time.Time
	// Version is a digest of its content, and empty if that wasn't read.
	Version string
	path    string
	shebang bool
}

// listing is the files that make up a skill's version.
type listing struct {
	files          []File
	oldest, newest time.Time
	entries        int
	bytes          int64
	// links holds the paths of the links that were followed.
	links []string
	// gap is why the listing is not whole, if it isn't.
	gap           error
	hasToolOutput bool
	// copied is when the tree around the skill was copied, if it seems to have been.
	copied  time.Time
	witness *witness
}

// copyTakes is how far apart the times of folders may be after one copy.
const copyTakes = 2 * time.Second

// copiedAt returns the time that the two folders above dir share, if they do.
// Tools that copy or restore a tree often keep the times of files but not of
// folders, whereas a deletion in a skill leaves the folders above it alone.
func (f *Finder) copiedAt(dir string) time.Time {
	holder := paths.Parent(dir)
	return f.copyTimes.get(holder, func() time.Time {
		parent, err := f.host.Disk.Stat(holder)
		if err != nil {
			return time.Time{}
		}
		above, err := f.host.Disk.Stat(paths.Parent(holder))
		if err != nil || above.ModTime().Sub(parent.ModTime()).Abs() > copyTakes {
			return time.Time{}
		}
		return parent.ModTime()
	})
}

func (l *listing) touch(modified time.Time, isChange bool) {
	if l.oldest.IsZero() || modified.Before(l.oldest) {
		l.oldest = modified
	}
	if isChange && modified.After(l.newest) {
		l.newest = modified
	}
}

func (l *listing) addFile(path, rel string, info fs.FileInfo) {
	l.files = append(l.files, File{Rel: rel, Size: info.Size(), Modified: info.ModTime(), path: path})
	l.bytes += info.Size()
	l.touch(info.ModTime(), true)
}

// addFolder lists dir, which has no links in its path. Ancestors are the
// folders being listed, so that a link back to one ends the descent.
func (l *listing) addFolder(d disk.FS, dir, prefix string, info fs.FileInfo, ancestors []string) {
	entries, err := d.ReadDir(dir)
	if err != nil {
		l.gap = fmt.Errorf("a folder in it can't be listed (%w)", disk.Cause(err))
		return
	}
	l.entries += len(entries)
	if l.entries > maxFolderEntries {
		l.gap = fmt.Errorf("it holds more than %d files and folders", maxFolderEntries)
		return
	}
	ancestors = append(ancestors, dir)
	// A folder's own time shows that a file was deleted or renamed, unless
	// a copy of the whole tree, or litter that appeared at that moment, explains it.
	isChange := info.ModTime().Sub(l.copied).Abs() > copyTakes
	for _, entry := range entries {
		path := dir + "/" + entry.Name()
		l.witness.see(path)
		child, err := entry.Info()
		isOutput := !isLitter(entry.Name()) && isToolOutput(d, dir, entry, entries)
		l.hasToolOutput = l.hasToolOutput || isOutput
		if err == nil && (isOutput || isLitter(entry.Name())) {
			isChange = isChange && child.ModTime().Before(info.ModTime())
			continue
		}
		if err == nil && child.Mode()&fs.ModeSymlink != 0 {
			l.links = append(l.links, path)
			if path, err = d.Real(path); err == nil {
				child, err = d.Stat(path)
			}
		}
		switch {
		case disk.IsMissing(err): // a dangling link, or a file that just went
		case err != nil:
			l.witness.doubt()
		case child.Mode().IsRegular():
			l.addFile(path, prefix+entry.Name(), child)
		case child.IsDir() && !slices.Contains(ancestors, path):
			l.addFolder(d, path, prefix+entry.Name()+"/", child, ancestors)
		}
	}
	l.touch(info.ModTime(), isChange)
}

func (l *listing) sameFiles(other []File) bool {
	return slices.EqualFunc(l.files, other, func(a, b File) bool {
		return a.Rel == b.Rel && a.path == b.path && a.Size == b.Size && a.Modified.Equal(b.Modified)
	})
}

// version digests the names and contents of the files. Its error names no path.
func (l *listing) version(d disk.FS) (string, error) {
	if l.gap != nil {
		return "", l.gap
	}
	if l.bytes > maxFolderBytes {
		return "", fmt.Errorf("it is larger than %d MiB", maxFolderBytes>>20)
	}
	digest := sha256.New()
	for i := range l.files {
		file := &l.files[i]
		sum, err := fileDigest(d, file)
		if err != nil {
			return "", fmt.Errorf("a file in it can't be read (%w)", disk.Cause(err))
		}
		fmt.Fprintf(digest, "%s\x00%x\n", file.Rel, sum)
		file.Version = hex.EncodeToString(sum[:6])
	}
	return hex.EncodeToString(digest.Sum(nil)[:6]), nil
}

// instructionsVersion digests SKILL.md alone, and is empty if that can't be read.
func (l *listing) instructionsVersion(d disk.FS, path string) string {
	if i := slices.IndexFunc(l.files, func(f File) bool { return f.path == path }); i >= 0 && l.files[i].Version != "" {
		return l.files[i].Version
	}
	sum, err := fileDigest(d, &File{path: path})
	if err != nil {
		return ""
	}
	return hex.EncodeToString(sum[:6])
}

// fileDigest also notes whether the file starts with #!.
func fileDigest(d disk.FS, file *File) ([]byte, error) {
	digest := sha256.New()
	if file.Size <= maxTextBytes {
		data, err := d.ReadFile(file.path, maxTextBytes)
		file.shebang = bytes.HasPrefix(data, []byte("#!"))
		for i := bytes.Index(data, []byte("\r\n")); i >= 0; i = bytes.Index(data, []byte("\r\n")) {
			digest.Write(data[:i])
			data = data[i+1:]
		}
		digest.Write(data)
		return digest.Sum(nil), err
	}
	local, err := d.Local(file.path)
	if err != nil {
		return nil, err
	}
	source, _, err := disk.OpenLocal(local)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	_, err = io.Copy(digest, source)
	return digest.Sum(nil), err
}
