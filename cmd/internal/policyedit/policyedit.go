// Package policyedit changes a policy file as a person would: it adds a line or
// a name, and leaves the comments and the rest as they are.
//
// Changes are made in memory. Diff shows them, Before is there to keep for an
// undo, and only Save writes.
package policyedit

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/schema"
)

const byteOrderMark = "\xef\xbb\xbf"

// File is one policy being changed. A change that fails leaves it as it was.
type File struct {
	// Path is where the text lies on the disk that it was opened from.
	Path string
	// Before is nil where there was no file. After is always a valid policy.
	Before, After []byte

	disk disk.FS
	mode fs.FileMode
}

// Open reads the policy in dir, a repository's root or a home. There need be
// none yet, but one that is there must be valid.
func Open(d disk.FS, dir string) (*File, error) {
	f := &File{Path: paths.Join(dir, policy.FileName), disk: d, mode: 0o644}
	info, err := d.Stat(f.Path)
	if disk.IsMissing(err) {
		return f, nil
	}
	if err == nil {
		f.mode = info.Mode().Perm()
		err = f.read(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%q can't be edited: %w", f.Path, disk.Cause(err))
	}
	if _, err := policy.Parse(f.Path, f.Before); err != nil {
		return nil, err
	}
	f.After = f.Before
	return f, nil
}

// read follows a link only inside dir, since a repository's links are other people's.
func (f *File) read(dir string) error {
	realDir, err := f.disk.Real(dir)
	if err != nil {
		return err
	}
	target, err := f.disk.Real(f.Path)
	if err != nil {
		return err
	}
	rel, isInside := paths.Within(realDir, target)
	if !isInside {
		return fmt.Errorf("it links out of its folder; edit %q by hand", target)
	}
	f.Path = paths.Join(dir, rel)
	f.Before, err = f.disk.ReadFile(f.Path, policy.MaxBytes)
	return err
}

// Changed is false where the policy already said all that was asked.
func (f *File) Changed() bool { return !bytes.Equal(f.Before, f.After) }

// Diff returns the change as the hunks of a unified diff. It is not yet safe for a terminal.
func (f *File) Diff() string {
	diff := udiff.Unified("before", "after", string(disk.PlainText(f.Before)), string(disk.PlainText(f.After)))
	return strings.TrimPrefix(diff, "--- before\n+++ after\n")
}

// Save writes After, if it differs.
func (f *File) Save() error {
	if !f.Changed() {
		return nil
	}
	folder, err := f.disk.Local(paths.Parent(f.Path))
	if err == nil {
		err = atomicfile.WriteForOwner(filepath.Join(folder, path.Base(f.Path)), f.After, f.mode)
	}
	if err != nil {
		return fmt.Errorf("%q can't be written: %w", f.Path, disk.Cause(err))
	}
	return nil
}

// Declare adds a contest, or adds the rivals to the one that the skill has.
// Scope may be empty, and is written only in a new contest.
func (f *File) Declare(skill string, scope schema.Scope, rivals ...string) error {
	contest := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar("skill"), scalar(skill)}}
	if scope != "" {
		contest.Content = append(contest.Content, scalar("scope"), scalar(string(scope)))
	}
	isIts := func(c policy.Contest) bool { return strings.EqualFold(c.Skill, strings.TrimSpace(skill)) }
	return f.change(func(d *document) error {
		if !slices.ContainsFunc(d.policy.Contests, isIts) {
			if err := d.add(d.top, "contests", contest); err != nil {
				return err
			}
		}
		i := slices.IndexFunc(d.policy.Contests, isIts)
		for _, rival := range rivals {
			known := &d.policy.Contests[i]
			if known.IsRival(rival) || slices.Contains(known.Rivals, strings.ToLower(rival)) {
				continue
			}
			if err := d.add(d.contest(i), "rivals", scalar(rival)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Dismiss lists two skills under not_rivals.
func (f *File) Dismiss(a, b string) error {
	return f.change(func(d *document) error {
		if d.policy.Dismisses(a, b) {
			return nil
		}
		return d.add(d.top, "not_rivals", flowList(scalar(a), scalar(b)))
	})
}

// change keeps CRLF line ends and the byte order mark of UTF-8. A file in another encoding becomes plain UTF-8.
func (f *File) change(edit func(*document) error) error {
	text := string(disk.PlainText(f.After))
	d := &document{file: f.Path}
	if err := d.load(text); err != nil {
		return err
	}
	if err := edit(d); err != nil || d.text == text {
		return err
	}
	if bytes.Contains(f.After, []byte("\r\n")) {
		d.text = strings.ReplaceAll(d.text, "\n", "\r\n")
	}
	if bytes.HasPrefix(f.After, []byte(byteOrderMark)) {
		d.text = byteOrderMark + d.text
	}
	if len(d.text) > policy.MaxBytes {
		return fmt.Errorf("%q would be larger than a policy can be; remove some of it", f.Path)
	}
	f.After = []byte(d.text)
	return nil
}
