package tidy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// Journals is where the runs on one home are recorded, a file for each.
type Journals struct{ dir, prefix string }

// JournalsOf returns those of a host in a data folder. Other homes' runs are not among them.
func JournalsOf(dataDir string, host agent.Host) (Journals, error) {
	home, err := host.Disk.Local(host.Home)
	if err == nil {
		home, err = filepath.Abs(home)
	}
	if err == nil {
		dataDir, err = filepath.Abs(dataDir)
	}
	digest := sha256.Sum256([]byte(home))
	return Journals{filepath.Join(dataDir, "tidy"), fmt.Sprintf("%x-", digest[:8])}, err
}

// journal is one run's edits, oldest first. Each is on disk before it is applied.
type journal struct {
	file  string
	Edits []*edit `json:"edits"`
	// Folders were made for the journal itself.
	Folders []string `json:"folders,omitempty"`
}

// start writes nothing yet.
func (js Journals) start(now time.Time) *journal {
	return &journal{file: filepath.Join(js.dir, js.prefix+now.UTC().Format("20060102T150405.000000000")+".json")}
}

// save leaves no trace of a journal that has no edits.
func (j *journal) save() error {
	if len(j.Edits) == 0 {
		if err := os.Remove(j.file); err != nil && !disk.IsMissing(err) {
			return err
		}
		removeIfEmpty(j.Folders)
		return nil
	}
	j.Folders = append(j.Folders, missingAbove(j.file)...)
	data, err := json.Marshal(j)
	if err == nil {
		err = atomicfile.Write(j.file, data, private)
	}
	if err != nil {
		return fmt.Errorf("the journal %s can't be written: %w", j.file, disk.Cause(err))
	}
	return nil
}

// apply stops at the first edit that fails. The caller reverts the rest.
func (j *journal) apply(edits []*edit) error {
	for _, e := range edits {
		if !e.isUnapplied() {
			return fmt.Errorf("%s: %w it was read", e.Name, errChanged)
		}
		e.Folders = missingAbove(cmp.Or(e.MovedTo, e.File))
	}
	j.Edits = append(j.Edits, edits...)
	if err := j.save(); err != nil {
		j.Edits = j.Edits[:len(j.Edits)-len(edits)]
		return err
	}
	for _, e := range edits {
		if err := e.apply(); err != nil {
			return fmt.Errorf("%s: %w", e.Name, disk.Cause(err))
		}
	}
	return nil
}

// revertFrom takes back the edits from an index on, newest first, and tells of each. One
// that fails stays in the journal, and so do the earlier ones of its file.
func (j *journal) revertFrom(first int, tell func(*edit, error)) error {
	failed := map[string]error{}
	for i := len(j.Edits) - 1; i >= first; i-- {
		e := j.Edits[i]
		if failed[e.File] == nil {
			failed[e.File] = e.revert()
		}
		tell(e, failed[e.File])
		if failed[e.File] != nil {
			continue
		}
		j.Edits = slices.Delete(j.Edits, i, i+1)
		if err := j.save(); err != nil {
			return err
		}
	}
	return nil
}

// Undo takes back the latest run that is not yet undone. It leaves a file that was
// changed since as it is, says so, and returns an error once it has done the rest.
func (js Journals) Undo(w io.Writer) error {
	entries, err := os.ReadDir(js.dir)
	if err != nil && !disk.IsMissing(err) {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), js.prefix) })
	if len(entries) == 0 {
		fmt.Fprintln(w, "There is nothing to undo in this home.")
		return nil
	}
	j := &journal{file: filepath.Join(js.dir, entries[len(entries)-1].Name())}
	data, err := os.ReadFile(j.file)
	if err == nil {
		err = json.Unmarshal(data, j)
	}
	if err == nil && slices.Contains(j.Edits, nil) {
		err = errors.New("it has an empty edit")
	}
	if err != nil {
		return fmt.Errorf("the journal %s can't be read: %w; delete it to reach earlier runs", j.file, disk.Cause(err))
	}

	// Tell of each restored file once, and of each edit that stays.
	err = j.revertFrom(0, func(e *edit, err error) {
		name := safetext.Line(e.Name)
		switch {
		case err != nil:
			fmt.Fprintf(w, "Left %s as it is: %v. Tidy had done this:\n%s", name, disk.Cause(err), e.diff())
		case e.IsNew:
			fmt.Fprintln(w, "Removed", name)
		case !slices.ContainsFunc(j.Edits[:slices.Index(j.Edits, e)], func(earlier *edit) bool { return earlier.File == e.File }):
			fmt.Fprintln(w, "Restored", name)
		}
	})
	switch {
	case err != nil:
		return err
	case len(j.Edits) > 0:
		return fmt.Errorf("%s could not be undone; take the later changes out and try again, or undo it by hand and delete %s",
			output.Plural(len(j.Edits), "edit"), j.file)
	case len(entries) > 1:
		fmt.Fprintf(w, "Undo again for the run before (%s left).\n", output.Plural(len(entries)-1, "run"))
	}
	return j.save()
}
