// Package revision shows a disk as it would be if one repository on it were at
// an earlier commit. It asks the user's git, and never changes the checkout.
package revision

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// The modes that git gives to entries that are not plain files.
const (
	modeAbsent    = "000000"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// Snapshot is a disk with a repository's changes undone. Everything keeps its
// path, and what git ignores stays as it is now.
type Snapshot struct {
	Disk   disk.FS
	Commit string
	// Submodules have changed since, and are not rolled back. Their paths are relative to the repository.
	Submodules []string

	// root is the repository on the disk, with links resolved.
	root     string
	checkout checkout
	// scratch holds the earlier files, each in a folder of its own, so that none lies behind another's link.
	scratch string
	entries map[string]string
}

// blob is a file as it was.
type blob struct{ mode, id, rel string }

// Open returns d as of the newest commit that the named revision shares with
// HEAD, in the repository at root. The caller must Close it.
func Open(ctx context.Context, d disk.FS, root, name string) (*Snapshot, error) {
	root, err := d.Real(root)
	if err != nil {
		return nil, err
	}
	local, err := d.Local(root)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{root: root, checkout: checkout(local), entries: map[string]string{}}
	if s.Commit, err = s.checkout.forkPoint(ctx, name); err != nil {
		return nil, err
	}
	blobs, err := s.listChanges(ctx)
	if err != nil {
		return nil, err
	}
	if s.scratch, err = os.MkdirTemp("", "skilltail-base-"); err != nil {
		return nil, err
	}
	if err := s.restore(ctx, blobs); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.Disk = d.Patched(s.entries)
	return s, nil
}

// Close removes the earlier files.
func (s *Snapshot) Close() error { return os.RemoveAll(s.scratch) }

// listChanges takes away what was added since the commit, committed or not,
// and returns the files that were changed or removed.
func (s *Snapshot) listChanges(ctx context.Context) (blobs []blob, err error) {
	untracked, err := s.checkout.fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	for _, rel := range untracked {
		s.entries[paths.Join(s.root, path.Clean(rel))] = ""
	}

	changes, err := s.checkout.fields(ctx, "diff-index", "-z", "--raw", "--no-renames", "--ignore-submodules=dirty", s.Commit, "--")
	if err != nil {
		return nil, err
	}
	for ; len(changes) >= 2; changes = changes[2:] {
		was := blob{rel: changes[1]}
		var modeNow string
		if _, err := fmt.Sscanf(changes[0], ":%s %s %s", &was.mode, &modeNow, &was.id); err != nil {
			return nil, fmt.Errorf("git diff-index printed %q: %w", changes[0], err)
		}
		switch {
		case !filepath.IsLocal(was.rel):
			return nil, fmt.Errorf("the commit holds %q, which is no path inside a repository", was.rel)
		case was.mode == modeAbsent:
			s.entries[paths.Join(s.root, was.rel)] = ""
		case was.mode == modeSubmodule:
			s.Submodules = append(s.Submodules, was.rel)
		default:
			blobs = append(blobs, was)
		}
	}
	return blobs, nil
}

// restore reads all the blobs through one git process.
func (s *Snapshot) restore(ctx context.Context, blobs []blob) error {
	var ids, stderr bytes.Buffer
	for _, b := range blobs {
		fmt.Fprintln(&ids, b.id)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := s.checkout.command(ctx, "cat-file", "--batch")
	cmd.Stdin, cmd.Stderr = &ids, &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	batch := bufio.NewReader(stdout)
	for _, b := range blobs {
		if err := s.restoreNext(batch, b); err != nil {
			cancel()
			_ = cmd.Wait() // it was ended on purpose
			return failure("cat-file", fmt.Errorf("%s: %w", safetext.Line(b.rel), err), &stderr)
		}
	}
	return failure("cat-file", cmd.Wait(), &stderr)
}

func (s *Snapshot) restoreNext(batch *bufio.Reader, b blob) error {
	var size int64
	if _, err := fmt.Fscanf(batch, b.id+" blob %d\n", &size); err != nil {
		return errors.New("the clone lacks its earlier content")
	}
	if err := s.restoreFolders(path.Dir(b.rel)); err != nil {
		return err
	}
	local, err := s.standIn(b.rel)
	if err != nil {
		return err
	}
	if err := write(local, b.mode, batch, size); err != nil {
		return err
	}
	_, err = batch.Discard(len("\n"))
	return err
}

// restoreFolders brings back the folders down to rel that have gone, or have become files or links.
func (s *Snapshot) restoreFolders(rel string) error {
	at, gone := "", false
	for name := range strings.SplitSeq(rel, "/") {
		if at = path.Join(at, name); at == "." {
			break
		}
		standIn, replaced := s.entries[paths.Join(s.root, at)]
		info, err := os.Lstat(filepath.Join(string(s.checkout), at))
		gone = gone || replaced || err != nil || !info.IsDir()
		if !gone || standIn != "" {
			continue
		}
		local, err := s.standIn(at)
		if err != nil {
			return err
		}
		if err := os.Mkdir(local, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// standIn returns a free local name, which from now on stands for rel.
func (s *Snapshot) standIn(rel string) (string, error) {
	folder, err := os.MkdirTemp(s.scratch, "")
	if err != nil {
		return "", err
	}
	local := filepath.Join(folder, path.Base(rel))
	s.entries[paths.Join(s.root, rel)] = local
	return local, nil
}

func write(local, mode string, content io.Reader, size int64) error {
	if mode == modeLink {
		var target strings.Builder
		if _, err := io.CopyN(&target, content, size); err != nil {
			return err
		}
		if os.Symlink(target.String(), local) == nil {
			return nil
		}
		content = strings.NewReader(target.String()) // as git does on a system without links
	}
	file, err := os.Create(local)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, size)
	return errors.Join(err, file.Close())
}
