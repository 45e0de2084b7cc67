package collector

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

// watcher notices transcripts that appear or change. Polling is enough by
// itself: the newest files and folders are looked at often, and all of them now
// and then. Where the system's notifications are cheap, they cut the delay.
type watcher struct {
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

func newWatcher(machine *transcript.Machine, log *slog.Logger, pollOnly bool, changed func(transcript.File)) *watcher {
	w := &watcher{
		log: log, trees: machine.Trees(), changed: changed,
		noticed: map[string]bool{}, files: map[string]*watchedFile{}, dirs: map[string]*watchedDir{},
	}
	w.walker = transcript.Walker{Disk: machine.Host.Disk, Report: machine.Report, Enter: w.enter, Found: w.found}
	// On macOS a watch holds every file in the folder open, and on Windows it
	// keeps the folder from being removed.
	if !pollOnly && runtime.GOOS == "linux" {
		var err error
		if w.notify, err = fsnotify.NewBufferedWatcher(256); err != nil {
			w.degrade(err)
		}
	}
	return w
}

func (w *watcher) degrade(err error) {
	if w.degraded == "" {
		w.degraded = err.Error()
		w.log.Warn("file notifications are not available, so polling; raise fs.inotify.max_user_watches and max_user_instances to cut the delay", "cause", err)
	}
}

// notified reports whether notifications are on, and none has been refused.
func (w *watcher) notified() bool { return w.notify != nil && w.degraded == "" }

func (w *watcher) close() {
	if w.notify != nil {
		w.notify.Close()
	}
}

// channels returns nil channels without notifications.
func (w *watcher) channels() (<-chan fsnotify.Event, <-chan error) {
	if w.notify == nil {
		return nil, nil
	}
	return w.notify.Events, w.notify.Errors
}

// enter watches a folder before it is listed, so that no change falls between
// the two. Outside a sweep only new folders are entered.
func (w *watcher) enter(dir transcript.Dir) bool {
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

func (w *watcher) found(file transcript.File) {
	known := w.files[file.Path]
	if known == nil {
		known = new(watchedFile)
		w.files[file.Path] = known
	}
	if known.sweep = w.sweeps; known.File != file {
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

// sweep looks at everything, and forgets what is gone.
func (w *watcher) sweep() {
	started := time.Now()
	w.sweeps++
	w.sweeping, w.missing = true, nil
	for i := range w.trees {
		if !w.walker.Walk(&w.trees[i]) {
			w.missing = append(w.missing, &w.trees[i])
		}
	}
	w.sweeping = false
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
	w.nextSweep = time.Now().Add(w.pauseAfterSweep(time.Since(started)))
}

func (w *watcher) pauseAfterSweep(took time.Duration) time.Duration {
	pause := min(took*sweepShare, maxSweep)
	if w.notified() && w.watches == len(w.dirs) {
		pause *= watchedSlowdown
	}
	return max(pause, minSweep)
}

func (w *watcher) forget(dir *watchedDir) {
	if dir.watched {
		_ = w.notify.Remove(dir.Local) // the watch of a deleted folder is gone already
		w.watches--
	}
	delete(w.dirs, dir.Local)
	w.hotDirs = slices.DeleteFunc(w.hotDirs, func(d *watchedDir) bool { return d == dir })
}

// poll looks at what is most likely to have changed.
func (w *watcher) poll() {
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

// notice takes a notification, to be looked into by lookAtNoticed.
func (w *watcher) notice(event fsnotify.Event) {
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

func (w *watcher) lookAtNoticed() {
	for name := range w.noticed {
		if dir := w.dirs[filepath.Dir(name)]; dir != nil {
			if info, err := os.Lstat(name); err == nil {
				w.walker.Visit(dir.Dir, info.Name(), info.Mode())
			}
		}
	}
	clear(w.noticed)
}
