// Package watch notices transcripts that appear or change.
package watch

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/skilltail/skilltail/internal/judge/transcript"
)

const (
	// maxWatches leaves most of the user's inotify watches to other programs.
	// Folders that have long been quiet get only half of them.
	maxWatches = 2048
	quietAfter = 7 * 24 * time.Hour
	// maxHot is how many of the newest files and folders each poll looks at.
	maxHot = 24
	// sweepShare keeps full sweeps to one part in so many of the time.
	sweepShare = 4000
	minSweep   = 2 * time.Second
	maxSweep   = 5 * time.Minute
	// Sweeps are this many times rarer while they only back up notifications.
	watchedSlowdown = 3
)

// Mode says how a Watcher learns of changes.
type Mode int

const (
	// Notify adds the system's notifications to polling, where they are cheap.
	Notify Mode = iota
	// PollOnly only polls.
	PollOnly
)

// Watcher follows one machine's transcripts, from one goroutine. Polling is enough by
// itself: the newest files and folders are looked at often, and all of them now
// and then. Where the system's notifications are cheap, they cut the delay.
type Watcher struct {
	log    *slog.Logger
	walker transcript.Walker
	trees  []transcript.Tree
	// changed is called for a file that is new or whose stamp has changed.
	changed func(transcript.File)

	notify *fsnotify.Watcher
	// degraded is why notifications are off or incomplete, if they should be on.
	degraded string
	// noticed holds the local names that notifications have come for.
	noticed map[string]bool

	files     map[string]*watchedFile
	dirs      map[string]*watchedDir
	missing   []*transcript.Tree
	hotFiles  []*watchedFile
	hotDirs   []*watchedDir
	watches   int
	sweeps    int
	sweeping  bool
	nextSweep time.Time
}

type watchedFile struct {
	transcript.File
	sweep int
}

type watchedDir struct {
	transcript.Dir
	modified time.Time
	watched  bool
	sweep    int
}

// New returns a watcher that knows no file until its first Sweep. It calls
// changed for each file that is new or has changed.
func New(machine *transcript.Machine, log *slog.Logger, mode Mode, changed func(transcript.File)) *Watcher {
	w := &Watcher{
		log: log, trees: machine.Trees(), changed: changed,
		noticed: map[string]bool{}, files: map[string]*watchedFile{}, dirs: map[string]*watchedDir{},
	}
	w.walker = transcript.Walker{Disk: machine.Host.Disk, Report: machine.Report, Enter: w.enter, Found: w.found}
	// On macOS a watch holds every file in the folder open, and on Windows it
	// keeps the folder from being removed.
	if mode == Notify && runtime.GOOS == "linux" {
		var err error
		w.notify, err = fsnotify.NewBufferedWatcher(256)
		if err != nil {
			w.degrade(err)
		}
	}
	return w
}

func (w *Watcher) degrade(err error) {
	if w.degraded == "" {
		w.degraded = err.Error()
		w.log.Warn("file notifications are not available, so polling; "+
			"raise fs.inotify.max_user_watches and max_user_instances to cut the delay", "cause", err)
	}
}

// Degraded returns why notifications are off or incomplete, if they should be on.
func (w *Watcher) Degraded() string { return w.degraded }

// Len returns the number of files that are known.
func (w *Watcher) Len() int { return len(w.files) }

// File returns a known file, as it was last seen.
func (w *Watcher) File(path string) (transcript.File, bool) {
	if known := w.files[path]; known != nil {
		return known.File, true
	}
	return transcript.File{}, false
}

// Files yields the known files, in no order.
func (w *Watcher) Files(yield func(transcript.File) bool) {
	for _, known := range w.files {
		if !yield(known.File) {
			return
		}
	}
}

// Newest returns the file that was written last, if there is any.
func (w *Watcher) Newest() (transcript.File, bool) {
	if len(w.hotFiles) == 0 {
		return transcript.File{}, false
	}
	return w.hotFiles[0].File, true
}

// Notified reports whether notifications are on, and none has been refused.
func (w *Watcher) Notified() bool { return w.notify != nil && w.degraded == "" }

// Close ends the notifications.
func (w *Watcher) Close() {
	if w.notify != nil {
		w.notify.Close()
	}
}

// Channels returns the notifications, for Notice, and the errors that say some
// were lost, for SweepSoon. Both are nil without notifications.
func (w *Watcher) Channels() (<-chan fsnotify.Event, <-chan error) {
	if w.notify == nil {
		return nil, nil
	}
	return w.notify.Events, w.notify.Errors
}

// enter watches a folder before it is listed, so that no change falls between
// the two. Outside a sweep only new folders are entered.
func (w *Watcher) enter(dir transcript.Dir) bool {
	known := w.dirs[dir.Local]
	if known != nil && !w.sweeping {
		return false
	}
	if known == nil {
		known = &watchedDir{Dir: dir}
		w.dirs[dir.Local] = known
	}
	known.sweep = w.sweeps
	if info, err := os.Stat(dir.Local); err == nil && !info.ModTime().Equal(known.modified) {
		known.modified = info.ModTime()
		w.hotDirs = promote(w.hotDirs, known, func(d *watchedDir) int64 { return d.modified.UnixNano() })
	}
	limit := maxWatches
	if strings.Contains(dir.Rel, "/") && time.Since(known.modified) > quietAfter {
		limit /= 2
	}
	if w.notify != nil && !known.watched && w.watches < limit {
		if err := w.notify.Add(dir.Local); err == nil {
			known.watched = true
			w.watches++
		} else if !os.IsNotExist(err) && !os.IsPermission(err) {
			w.degrade(err)
		}
	}
	return true
}

func (w *Watcher) found(file transcript.File) {
	known := w.files[file.Path]
	if known == nil {
		known = new(watchedFile)
		w.files[file.Path] = known
	}
	known.sweep = w.sweeps
	if known.File != file {
		known.File = file
		w.hotFiles = promote(w.hotFiles, known, func(f *watchedFile) int64 { return f.Modified })
		w.changed(file)
	}
}

// promote keeps the maxHot newest items, newest first.
func promote[T comparable](hot []T, item T, modified func(T) int64) []T {
	if !slices.Contains(hot, item) {
		if len(hot) == maxHot && modified(item) <= modified(hot[maxHot-1]) {
			return hot
		}
		hot = append(hot, item)
	}
	slices.SortFunc(hot, func(a, b T) int { return cmp.Compare(modified(b), modified(a)) })
	return hot[:min(len(hot), maxHot)]
}

// SweepDue reports whether it is time to look at everything.
func (w *Watcher) SweepDue(now time.Time) bool { return !now.Before(w.nextSweep) }

// SweepSoon makes a sweep due.
func (w *Watcher) SweepSoon() { w.nextSweep = time.Time{} }

// Sweep looks at everything, and forgets what is gone.
func (w *Watcher) Sweep(now time.Time) {
	started := time.Now()

	// Mark what is there with this sweep's number.
	w.sweeps++
	w.sweeping, w.missing = true, nil
	for i := range w.trees {
		if !w.walker.Walk(&w.trees[i]) {
			w.missing = append(w.missing, &w.trees[i])
		}
	}
	w.sweeping = false

	// Forget the rest.
	for path, file := range w.files {
		if file.sweep != w.sweeps {
			delete(w.files, path)
		}
	}
	for _, dir := range w.dirs {
		if dir.sweep != w.sweeps {
			w.forget(dir)
		}
	}
	w.hotFiles = slices.DeleteFunc(w.hotFiles, func(f *watchedFile) bool { return f.sweep != w.sweeps })

	// The longer it took, the later the next one comes.
	took := time.Since(started)
	w.nextSweep = now.Add(took + w.pauseAfterSweep(took))
}

func (w *Watcher) pauseAfterSweep(took time.Duration) time.Duration {
	pause := min(took*sweepShare, maxSweep)
	if w.Notified() && w.watches == len(w.dirs) {
		pause *= watchedSlowdown
	}
	return max(pause, minSweep)
}

func (w *Watcher) forget(dir *watchedDir) {
	if dir.watched {
		_ = w.notify.Remove(dir.Local) // the watch of a deleted folder is gone already
		w.watches--
	}
	delete(w.dirs, dir.Local)
	w.hotDirs = slices.DeleteFunc(w.hotDirs, func(d *watchedDir) bool { return d == dir })
}

// Poll looks at what is most likely to have changed.
func (w *Watcher) Poll() {
	w.missing = slices.DeleteFunc(w.missing, w.walker.Walk)
	for _, hot := range slices.Clone(w.hotFiles) {
		if file := hot.File; file.Restat() == nil {
			w.found(file)
		}
	}
	for _, dir := range slices.Clone(w.hotDirs) {
		if info, err := os.Stat(dir.Local); err == nil && !info.ModTime().Equal(dir.modified) {
			dir.modified = info.ModTime()
			w.walker.List(dir.Dir)
		}
	}
}

// Notice takes a notification, to be looked into by LookAtNoticed.
func (w *Watcher) Notice(event fsnotify.Event) {
	if dir := w.dirs[event.Name]; dir != nil && event.Has(fsnotify.Remove|fsnotify.Rename) {
		// Its watch, and those below it, now follow other folders or none.
		for local, below := range w.dirs {
			if local == dir.Local || strings.HasPrefix(local, dir.Local+string(filepath.Separator)) {
				w.forget(below)
			}
		}
		if dir.Rel == "." {
			w.missing = append(w.missing, dir.Tree)
		}
	}
	w.noticed[strings.TrimSuffix(event.Name, "-wal")] = true
}

// LookAtNoticed looks at the names that Notice was given since the last call.
func (w *Watcher) LookAtNoticed() {
	for name := range w.noticed {
		if dir := w.dirs[filepath.Dir(name)]; dir != nil {
			if info, err := os.Lstat(name); err == nil {
				w.walker.Visit(dir.Dir, info.Name(), info.Mode())
			}
		}
	}
	clear(w.noticed)
}
