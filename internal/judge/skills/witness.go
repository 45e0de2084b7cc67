package skills

import (
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/base/disk"
)

// mark is the state of one file, link or folder.
type mark struct {
	path  string
	stamp uint64
	// isLink is set for a link, and target is where that leads in the end, or "" if nowhere.
	isLink bool
	target string
}

// areCurrent reports whether everything is still as it was marked. That needs no
// folder to be listed, since one whose stamp is the same has the same names.
func areCurrent(d disk.FS, marks []mark) bool {
	for _, m := range marks {
		if stamp, ok := d.Stamp(m.path); !ok || stamp.ID != m.stamp {
			return false
		}
		if m.isLink && targetOf(d, m.path) != m.target {
			return false
		}
	}
	return len(marks) > 0
}

func targetOf(d disk.FS, link string) string {
	target, err := d.Real(link)
	if err != nil {
		return ""
	}
	return target
}

// witness marks all that the reading of a folder rests on. A nil one does nothing.
type witness struct {
	disk disk.FS
	// began is a time before the reading.
	began time.Time
	marks []mark
	// devices holds those that are known to keep stamps.
	devices []uint64
	// unsure is set where a later change might leave the marks current.
	unsure bool
}

// see must be called before path is looked at.
func (w *witness) see(path string) {
	if w == nil || w.unsure {
		return
	}
	stamp, ok := w.disk.Stamp(path)
	if !ok || !stamp.SettledBy(w.began) || !stamp.IsLink && !w.trusts(stamp.Device, path) {
		w.unsure = true
		return
	}
	m := mark{path: path, stamp: stamp.ID, isLink: stamp.IsLink}
	if m.isLink {
		m.target = targetOf(w.disk, path)
	}
	w.marks = append(w.marks, m)
	if m.target != "" {
		w.see(m.target)
	}
}

func (w *witness) trusts(device uint64, path string) bool {
	if !slices.Contains(w.devices, device) && w.disk.KeepsStamps(path) {
		w.devices = append(w.devices, device)
	}
	return slices.Contains(w.devices, device)
}

// doubt notes an error that the next reading may not meet.
func (w *witness) doubt() {
	if w != nil {
		w.unsure = true
	}
}

// proof returns marks that stay current only while the folder is as it was read, or nil.
func (w *witness) proof() []mark {
	if w == nil || w.unsure || !areCurrent(w.disk, w.marks) {
		return nil
	}
	return w.marks
}
