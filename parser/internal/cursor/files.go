package cursor

import (
	"path"
	"strings"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// This file works out what only a transcript's path tells: its session and its workspace.

const (
	transcriptsFolder = "agent-transcripts"
	subagentsFolder   = "subagents"
)

// identify returns the ids of a transcript's session and, for a subagent, its thread.
func identify(file string) (session, thread string) {
	id := strings.TrimSuffix(path.Base(file), ".jsonl")
	dir := path.Dir(file)
	if parent := path.Base(path.Dir(dir)); path.Base(dir) == subagentsFolder && parent != "." {
		return parent, id
	}
	return id, ""
}

// projectOf returns the folder of the project that a transcript lies in, or "".
func projectOf(file string) string {
	end := strings.LastIndex(file, "/"+transcriptsFolder+"/")
	return file[:max(end, 0)]
}

// slug is a path as a project's folder is named after it. Case and runs of
// dashes are levelled, so it is for comparing only.
func slug(name string) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}

// findWorkspace returns the one folder on the disk that has the slug, and "" if none or several do.
func findWorkspace(host agent.Host, wanted string) string {
	start := "/"
	if leadsTo(host.Home, wanted) {
		start = host.Home
	} else if drive, _, _ := strings.Cut(wanted, "-"); paths.IsWindows(host.Home) {
		start = paths.Clean(drive + ":/")
	}
	if found := foldersWith(host, start, wanted); len(found) == 1 {
		return found[0]
	}
	return ""
}

func foldersWith(host agent.Host, dir, wanted string) (found []string) {
	if slug(dir) == wanted {
		return []string{dir}
	}
	entries, _ := host.Disk.ReadDir(dir)
	for _, entry := range entries {
		// A name that adds nothing to the slug could be a link that leads round for ever.
		child := paths.Join(dir, entry.Name())
		if slug(entry.Name()) != "" && leadsTo(child, wanted) && host.Disk.IsDir(child) {
			found = append(found, foldersWith(host, child, wanted)...)
		}
	}
	return found
}

func leadsTo(dir, wanted string) bool { return strings.HasPrefix(wanted+"-", slug(dir)+"-") }

// workspaceAbove returns the folder at or above an absolute path that has the slug, or "".
func workspaceAbove(file, wanted string) string {
	for dir := paths.Resolve("", file); dir != ""; dir = paths.Parent(dir) {
		if slug(dir) == wanted {
			return dir
		}
	}
	return ""
}

// subagentIndex holds the names of one project's subagent files.
type subagentIndex struct {
	made  time.Time
	names map[string]bool
}

// subagentIndexes are kept by the project's folder on this machine. Without
// them, each of a project's transcripts would have to look into all the others' folders.
var subagentIndexes sync.Map

// repeatsSubagent reports whether a top-level transcript also lies among another's subagents.
func repeatsSubagent(host agent.Host, file string) bool {
	transcripts := paths.Join(projectOf(file), transcriptsFolder)
	local, err := host.Disk.Local(transcripts)
	if err != nil {
		return false
	}
	info, err := host.Disk.Stat(file)
	if err != nil {
		return false
	}

	// An index serves for the files that were last written well before it was made.
	const margin = time.Second
	kept, _ := subagentIndexes.Load(local)
	index, _ := kept.(subagentIndex)
	if index.made.Before(info.ModTime().Add(margin)) {
		index = indexSubagents(host, transcripts)
		subagentIndexes.Store(local, index)
	}
	return index.names[path.Base(file)]
}

func indexSubagents(host agent.Host, transcripts string) subagentIndex {
	index := subagentIndex{made: time.Now(), names: map[string]bool{}}
	sessions, _ := host.Disk.ReadDir(transcripts)
	for _, session := range sessions {
		subagents, _ := host.Disk.ReadDir(paths.Join(transcripts, session.Name(), subagentsFolder))
		for _, subagent := range subagents {
			index.names[subagent.Name()] = true
		}
	}
	return index
}
