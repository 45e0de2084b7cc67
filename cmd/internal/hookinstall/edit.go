package hookinstall

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

const (
	maxSettingsBytes = 16 << 20
	blankJSON        = "{}\n"
)

// edit is what one file is to hold. An empty text stands for no file.
type edit struct {
	// file is the path on the host, and local the one on this machine, with links followed.
	file, local   string
	mode          fs.FileMode
	before, after string
	// ownsFolder has the file's folder removed once it is empty.
	ownsFolder bool
}

// editor plans edits of the files in one scope.
type editor struct {
	disk  disk.FS
	scope agent.HookScope
}

// setEntries plans for the hooks that are ours to be just the setup's entries.
func (r editor) setEntries(setup agent.HookSetup, isOurs func(command string) bool) ([]*edit, error) {
	blank, with := cmp.Or(setup.Blank, blankJSON), withEntries
	if setup.Format == agent.TOMLHooks {
		blank, with = "", withTables
	}
	e, err := r.rewrite(setup.File, blank, func(text string) (string, error) { return with(text, setup, isOurs) })
	return []*edit{e}, err
}

// rewrite plans an edit of the user's settings. Blank stands in for a missing
// file, and a file that ends up blank goes.
func (r editor) rewrite(file, blank string, change func(text string) (string, error)) (*edit, error) {
	e, err := r.open(file)
	if err != nil {
		return nil, err
	}
	text := e.before
	if strings.TrimSpace(text) == "" {
		text = blank
	}
	after, err := change(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w; mend the file and try again", file, err)
	case after == text:
		return e, nil
	case after != blank:
		return e, e.become(after)
	case isLink(r.disk, file):
		return e, e.become(cmp.Or(blank, "\n"))
	}
	return e, e.become("")
}

// open returns an edit that changes nothing yet.
func (r editor) open(file string) (*edit, error) {
	e := &edit{file: file, mode: 0o600}
	if r.scope != agent.UserHooks {
		e.mode = 0o644 // other users' agents must read it
	}
	if err := e.read(r.disk); err != nil {
		return nil, fmt.Errorf("%s: %w", file, disk.Cause(err))
	}
	e.after = e.before
	return e, nil
}

func (e *edit) read(d disk.FS) error {
	info, err := d.Stat(e.file)
	if disk.IsMissing(err) {
		e.local, err = d.LocalToCreate(e.file)
		return err
	} else if err != nil {
		return err
	}
	data, err := d.ReadFile(e.file, maxSettingsBytes)
	if err != nil {
		return err
	}
	e.before, e.mode = string(data), info.Mode().Perm()
	target, err := d.Real(e.file)
	if err == nil {
		e.local, err = d.Local(target)
	}
	return err
}

func isLink(d disk.FS, file string) bool {
	entries, _ := d.ReadDir(paths.Parent(file)) // a missing folder holds no link
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == path.Base(file) && e.Type()&fs.ModeSymlink != 0
	})
}

func (e *edit) become(text string) error {
	if text != e.before && e.mode&0o200 == 0 {
		return fmt.Errorf("%s is read-only; make it writable and try again", e.file)
	}
	e.after = text
	return nil
}

func (e *edit) needed() bool { return e.before != e.after }

func (e *edit) diff() (string, error) {
	diff, err := udiff.ToUnified(e.file, e.file, e.before, udiff.Lines(e.before, e.after), 0)
	return safetext.Diff(diff), err
}

func (e *edit) apply() (err error) {
	switch {
	case !e.needed():
	case e.after == "":
		err = os.Remove(e.local)
	default:
		err = atomicfile.WriteForOwner(e.local, []byte(e.after), e.mode)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", e.file, disk.Cause(err))
	}
	return nil
}
