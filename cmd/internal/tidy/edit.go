package tidy

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

var errChanged = errors.New("it has been changed since")

// edit is a new text for a file, or a move. Journals store it, so its keys must keep their meaning.
type edit struct {
	// Name and NewName are for people. File and MovedTo are paths on this machine.
	Name    string `json:"name"`
	NewName string `json:"new_name,omitempty"`
	File    string `json:"file"`
	MovedTo string `json:"moved_to,omitempty"`

	IsNew    bool        `json:"is_new,omitempty"`
	Before   []byte      `json:"before,omitempty"`
	After    []byte      `json:"after,omitempty"`
	Mode     fs.FileMode `json:"mode,omitempty"`
	Modified time.Time   `json:"modified,omitzero"`
	// Folders are those that it creates, innermost first.
	Folders []string `json:"folders,omitempty"`
}

// diff has no lines of context, as settings may hold keys.
func (e *edit) diff() string {
	if e.MovedTo != "" {
		return safetext.Line("rename "+e.Name+" to "+e.NewName) + "\n"
	}
	name := safetext.Line(e.Name)
	diff, _ := udiff.ToUnified(name, name, string(e.Before), udiff.Lines(string(e.Before), string(e.After)), 0) // its own edits fit
	return safetext.Diff(diff)
}

// isUnapplied reports whether the disk is as it was when the edit was planned.
func (e *edit) isUnapplied() bool {
	switch {
	case e.MovedTo != "":
		return exists(e.File) && !isTaken(e.MovedTo, e.File)
	case e.IsNew:
		return !exists(e.File)
	}
	return holds(e.File, e.Before)
}

func (e *edit) apply() error {
	switch {
	case !e.isUnapplied():
		return errChanged
	case e.MovedTo == "":
		return atomicfile.WriteForOwner(e.File, e.After, e.Mode)
	}
	if err := atomicfile.MakeFolderForOwner(filepath.Dir(e.MovedTo), 0o755); err != nil {
		return err
	}
	return os.Rename(e.File, e.MovedTo)
}

// revert may be repeated, and may follow an apply that never ran.
func (e *edit) revert() (err error) {
	switch {
	case e.MovedTo != "" && exists(e.MovedTo) && !isTaken(e.File, e.MovedTo):
		err = os.Rename(e.MovedTo, e.File)
	case e.isUnapplied():
	case e.MovedTo != "" || !holds(e.File, e.After):
		return errChanged
	case e.IsNew:
		err = os.Remove(e.File)
	default:
		err = e.restore()
	}
	removeIfEmpty(e.Folders)
	return err
}

// restore puts the time back too, as that tells whether a session saw a skill as it is now.
func (e *edit) restore() error {
	info, err := os.Stat(e.File)
	if err != nil {
		return err
	}
	if err := atomicfile.WriteForOwner(e.File, e.Before, info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chtimes(e.File, time.Time{}, e.Modified)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// holds is false for a link, which a write would replace.
func holds(name string, content []byte) bool {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := disk.ReadLocal(name, 2*maxFileBytes)
	return err == nil && bytes.Equal(data, content)
}

// missingAbove returns the folders that must be made for a file, innermost first.
func missingAbove(name string) (folders []string) {
	for dir := filepath.Dir(name); !exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

func removeIfEmpty(folders []string) {
	for _, dir := range folders {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir) // it stays if anything else has come to lie in it
		}
	}
}
