package tidy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
)

const maxFileBytes = 16 << 20

// The modes of new files. An agent's settings may come to hold keys.
const (
	private fs.FileMode = 0o600
	shared  fs.FileMode = 0o644
)

// change is a remedy's edits, planned in memory against one library.
type change struct {
	library *Library
	edits   []*edit
	// notes tell the person how it works.
	notes    []string
	heldBack []restriction
}

// rewrite plans new text for a file, on top of what the change already does to it. It follows links.
func (c *change) rewrite(file string, modeIfNew fs.FileMode, transform func(string) (string, error)) error {
	fail := func(err error) error { return fmt.Errorf("%s: %w", c.library.short(file), disk.Cause(err)) }
	e, err := c.library.open(file, modeIfNew)
	if err != nil {
		return fail(err)
	}
	planned := slices.IndexFunc(c.edits, func(other *edit) bool { return other.File == e.File && other.MovedTo == "" })
	if planned >= 0 {
		e = c.edits[planned]
	}
	text, err := transform(string(e.After))
	switch {
	case err != nil:
		return fail(err)
	case text == string(e.After):
		return nil
	case e.Mode&0o200 == 0:
		return fail(errors.New("it is read-only"))
	case planned < 0:
		c.edits = append(c.edits, e)
	}
	e.After = []byte(text)
	return nil
}

// open returns an edit of a file that changes nothing yet.
func (l *Library) open(file string, modeIfNew fs.FileMode) (*edit, error) {
	d := l.machine.Host.Disk
	if err := l.checkLinks(file); err != nil {
		return nil, err
	}
	e := &edit{Name: l.short(file), Mode: modeIfNew}
	info, err := d.Stat(file)
	if disk.IsMissing(err) {
		e.IsNew = true
		e.File, err = d.LocalToCreate(file)
		return e, err
	} else if err != nil {
		return nil, err
	}
	target, err := d.Real(file)
	if err != nil {
		return nil, err
	}
	if e.Before, err = d.ReadFile(target, maxFileBytes); err != nil {
		return nil, err
	}
	e.Name, e.After, e.Mode, e.Modified = l.short(target), e.Before, info.Mode().Perm(), info.ModTime()
	e.File, err = d.Local(target)
	return e, err
}

// checkLinks refuses a path that leads out of the repository, whose links are other people's.
func (l *Library) checkLinks(file string) error {
	if !l.inRepository(file) {
		return nil
	}
	d := l.machine.Host.Disk
	repo, err := d.Real(l.report.Repo)
	if err != nil {
		return err
	}
	target, err := d.Real(file)
	if disk.IsMissing(err) {
		return l.checkLinks(paths.Parent(file))
	}
	if _, inside := paths.Within(repo, target); err == nil && !inside {
		return errors.New("it links out of the repository")
	}
	return err
}

// move plans to rename a file or a link itself.
func (c *change) move(from, to string) error {
	l := c.library
	folder, err := l.machine.Host.Disk.Local(paths.Parent(from))
	e := &edit{Name: l.short(from), NewName: l.short(to), File: filepath.Join(folder, path.Base(from))}
	if err == nil {
		err = errors.Join(l.checkLinks(paths.Parent(from)), l.checkLinks(paths.Parent(to)))
	}
	if err == nil {
		e.MovedTo, err = l.machine.Host.Disk.LocalToCreate(to)
	}
	if err == nil && isTaken(e.MovedTo, e.File) {
		err = fs.ErrExist
	}
	if err != nil {
		return fmt.Errorf("%s can't become %s: %w", e.Name, e.NewName, disk.Cause(err))
	}
	if !slices.ContainsFunc(c.edits, func(other *edit) bool { return other.File == e.File && other.MovedTo != "" }) {
		c.edits = append(c.edits, e)
	}
	return nil
}

// isTaken is false where the two names are one file, as on a disk that ignores letter case.
func isTaken(name, mover string) bool {
	there, err := os.Lstat(name)
	if err != nil {
		return false
	}
	own, err := os.Lstat(mover)
	return err != nil || !strings.EqualFold(name, mover) || !os.SameFile(there, own)
}

// diff is safe for a terminal.
func (c *change) diff() string {
	var text strings.Builder
	for _, e := range c.edits {
		text.WriteString(e.diff())
	}
	return text.String()
}
