// Package transcript finds transcripts and reads them into sessions, once for a
// scan or bit by bit for a collector.
package transcript

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// maxDepth ends a search that links lead in circles.
const maxDepth = 12

// File is a transcript.
type File struct {
	// Path is where it lies on the host, and Local how this machine opens it.
	Path, Local string
	// Agent is nil for a hook log.
	Agent    *agent.Agent
	Format   agent.Format
	Subagent bool
	Stamp
}

// Stamp changes whenever a file does.
type Stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

// Time returns when the file was last changed.
func (s Stamp) Time() time.Time { return time.Unix(0, s.Modified) }

// Restat brings the file's stamp up to date. A database's includes its
// write-ahead log, which is where changes arrive.
func (f *File) Restat() error {
	info, err := os.Stat(f.Local)
	if err != nil {
		return err
	}
	f.Stamp = Stamp{info.Size(), info.ModTime().UnixNano()}
	if f.Format == agent.Database {
		if log, err := os.Stat(f.Local + "-wal"); err == nil && log.Size() > 0 {
			f.Size, f.Modified = f.Size+log.Size(), max(f.Modified, log.ModTime().UnixNano())
		}
	}
	return nil
}

// Tree is a folder in or below which an agent keeps transcripts.
type Tree struct {
	agent.Location
	// Agent is nil for hook logs.
	Agent *agent.Agent
	// Local is set for a folder of this machine, which is not inside the root.
	Local string
}

// Trees returns the locations of all the agents on a host.
func Trees(host agent.Host, agents []*agent.Agent) (trees []Tree) {
	for _, a := range agents {
		for _, location := range a.Locations(host) {
			trees = append(trees, Tree{Location: location, Agent: a})
		}
	}
	return trees
}

// Dir is a folder of a tree.
type Dir struct {
	Tree *Tree
	// Rel is its path inside the tree, and "." for the tree itself.
	Rel   string
	Local string
}

// Walker searches trees.
type Walker struct {
	Disk   disk.FS
	Report fault.Reporter
	// Enter, if set, is called before a folder is listed, and can skip it.
	Enter func(Dir) bool
	Found func(File)
}

// Walk searches a whole tree, and reports whether it exists.
func (w *Walker) Walk(tree *Tree) bool {
	if tree.Local != "" {
		_, err := os.Stat(tree.Local)
		if err == nil {
			w.descend(Dir{tree, ".", tree.Local})
		}
		return err == nil
	}
	if !w.Disk.IsDir(tree.Dir) {
		return false
	}
	local, err := w.Disk.Local(tree.Dir)
	if err == nil {
		w.descend(Dir{tree, ".", local})
	}
	return err == nil
}

func (w *Walker) descend(dir Dir) {
	if w.Enter == nil || w.Enter(dir) {
		w.List(dir)
	}
}

// List searches one folder, and those below it that Enter allows.
func (w *Walker) List(dir Dir) {
	entries, err := os.ReadDir(dir.Local)
	if err != nil && !disk.IsMissing(err) {
		w.Report(fault.Fault{File: paths.Join(dir.Tree.Dir, dir.Rel), Cause: "the folder can't be listed: " + disk.Cause(err).Error()})
	}
	for _, entry := range entries {
		w.Visit(dir, entry.Name(), entry.Type())
	}
}

// Visit looks at one entry of a folder.
func (w *Walker) Visit(dir Dir, name string, kind fs.FileMode) {
	tree, rel, local := dir.Tree, path.Join(dir.Rel, name), dir.Local+string(filepath.Separator)+name
	if kind&(fs.ModeSymlink|fs.ModeIrregular) != 0 && tree.Local == "" {
		var err error
		if local, err = w.Disk.Local(paths.Join(tree.Dir, rel)); err != nil {
			if !disk.IsMissing(err) {
				w.Report(fault.Fault{File: paths.Join(tree.Dir, rel), Cause: disk.Cause(err).Error()})
			}
			return
		}
		if info, err := os.Stat(local); err == nil {
			kind = info.Mode()
		}
	}
	for _, pattern := range tree.Files {
		if kind.IsDir() && leadsTo(pattern.Glob, rel) {
			w.descend(Dir{tree, rel, local})
			return
		}
		if !kind.IsDir() && doublestar.MatchUnvalidated(pattern.Glob, rel) {
			file := File{Path: strings.TrimSuffix(tree.Dir, "/") + "/" + rel, Local: local, Agent: tree.Agent, Format: pattern.Format, Subagent: pattern.Subagent}
			if root, within := strings.CutSuffix(local, file.Path); within {
				file.Path = local[len(root):] // a collector keeps both for every file
			}
			if err := file.Restat(); err == nil {
				w.Found(file)
			} else if !disk.IsMissing(err) {
				w.Report(fault.Fault{File: file.Path, Cause: disk.Cause(err).Error()})
			}
			return
		}
	}
}

// leadsTo reports whether a file below the folder rel could match glob.
func leadsTo(glob, rel string) bool {
	for name := range strings.SplitSeq(rel, "/") {
		segment, rest, more := strings.Cut(glob, "/")
		if segment == "**" {
			return strings.Count(rel, "/") < maxDepth
		}
		if matches, _ := path.Match(segment, name); !matches || !more {
			return false
		}
		glob = rest
	}
	return true
}
