package scan

import (
	"cmp"
	"context"
	"path"
	"slices"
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

// readInBatches takes files in the order of transcript.SortByFamily. Besides a
// family's, those of one session were mostly written at about the same time.
func readInBatches(ctx context.Context, readers []*transcript.Reader, sessions *sessionSet, files []transcript.File, batchFiles int) {
	read := func(batch []transcript.File, phase int) {
		var due []*transcript.File
		for i := range batch {
			if batch[i].Phase() == phase {
				due = append(due, &batch[i])
			}
		}
		readSideBySide(ctx, readers, sessions, due)
	}
	read(files, 0)
	sessions.endGuardLogs()
	if len(files) <= 2*batchFiles || !subagentsAreFiledApart(files) {
		batchFiles = max(len(files), 1)
	}
	for batch := range slices.Chunk(files, batchFiles) {
		for phase := 1; phase < transcript.Phases; phase++ {
			read(batch, phase)
		}
		sessions.endBatch()
	}
}

// subagentsAreFiledApart is false with a hook log, or a subagent's file beside the
// top-level ones. Those are read last, and may add to any session.
func subagentsAreFiledApart(files []transcript.File) bool {
	topFolders := map[string]bool{}
	for _, file := range files {
		if !file.Subagent {
			topFolders[path.Dir(file.Path)] = true
		}
	}
	return !slices.ContainsFunc(files, func(file transcript.File) bool {
		return file.Format == agent.HookLog || file.Subagent && topFolders[path.Dir(file.Path)]
	})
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
