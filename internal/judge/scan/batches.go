package scan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// This file orders the reading so that a session's files come close together,
// and it can be let go early. A wrong guess costs time, and changes no result.

// usualBatchFiles keeps every core busy, and two batches' sessions within a few MiB.
const usualBatchFiles = 256

// readInBatches takes files in the order of transcript.SortForReading. The
// files of one session were mostly written at about the same time.
func readInBatches(ctx context.Context, readers []*transcript.Reader, sessions *sessionSet, files []transcript.File, batchFiles int) {
	var phases [transcript.Phases][]*transcript.File
	for i := range files {
		phase := files[i].Phase()
		phases[phase] = append(phases[phase], &files[i])
	}
	guardLogs, topLevels, late := phases[0], phases[1], phases[2]
	read := func(batch []*transcript.File) { readSideBySide(ctx, readers, sessions, batch) }

	read(guardLogs)
	sessions.endGuardLogs()
	if len(topLevels) <= 2*batchFiles || !allFiledApart(late, topLevels) {
		read(topLevels)
		read(late)
		return
	}
	waiting := indexByFolder(late)
	for batch := range slices.Chunk(topLevels, batchFiles) {
		read(batch)
		read(waiting.takeFiledUnder(sessions.inBatch()))
		sessions.endBatch()
	}
	read(slices.DeleteFunc(late, func(file *transcript.File) bool { return waiting.taken[file] }))
}

// allFiledApart reports whether the late files' folders can tell whose they are. A
// hook log, or a subagent's file beside its parent's, may add to any session.
func allFiledApart(late, topLevels []*transcript.File) bool {
	topFolders := map[string]bool{}
	for _, file := range topLevels {
		topFolders[path.Dir(file.Path)] = true
	}
	return !slices.ContainsFunc(late, func(file *transcript.File) bool {
		return file.Format == agent.HookLog || topFolders[path.Dir(file.Path)]
	})
}

// subagentFiles finds a session's subagents, which agents keep below a folder with its id for a name.
type subagentFiles struct {
	// byFolder has each file under the name of every folder above it.
	byFolder map[sessionKey][]*transcript.File
	taken    map[*transcript.File]bool
}

func indexByFolder(files []*transcript.File) subagentFiles {
	s := subagentFiles{byFolder: map[sessionKey][]*transcript.File{}, taken: map[*transcript.File]bool{}}
	for _, file := range files {
		for name := range strings.SplitSeq(path.Dir(file.Path), "/") {
			key := sessionKey{file.Agent.Name, name}
			s.byFolder[key] = append(s.byFolder[key], file)
		}
	}
	return s
}

// takeFiledUnder returns each file once at most.
func (s subagentFiles) takeFiledUnder(sessions []sessionKey) (files []*transcript.File) {
	for _, key := range sessions {
		for _, file := range s.byFolder[key] {
			if !s.taken[file] {
				s.taken[file] = true
				files = append(files, file)
			}
		}
		delete(s.byFolder, key)
	}
	return files
}

// readSideBySide gives each reader a goroutine.
func readSideBySide(ctx context.Context, readers []*transcript.Reader, sessions *sessionSet, files []*transcript.File) {
	// Largest first, so that no core is left alone with a long file at the end.
	slices.SortStableFunc(files, func(a, b *transcript.File) int { return cmp.Compare(b.Size, a.Size) })
	var next atomic.Int64
	var workers sync.WaitGroup
	for _, reader := range readers {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(files)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				reader.Open = sessions.opener(files[i])
				if err := reader.Read(ctx, *files[i], nil); err != nil && ctx.Err() == nil && !disk.IsMissing(err) {
					reader.Report(fault.Fault{File: files[i].Path, Cause: err.Error()})
				}
			}
		})
	}
	workers.Wait()
}
