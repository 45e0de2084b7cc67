package session

import (
	"io/fs"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/shell"
)

const (
	maxAnalyses        = 1024
	maxRememberedBytes = 200
)

// Analyses remembers what short shell commands do, since agents repeat theirs
// all day. Its zero value is ready. It is for one goroutine, and is never stored.
type Analyses struct {
	known map[analysisKey]shell.Analysis
	disk  watchedDisk
}

type analysisKey struct {
	op                                agent.Op
	command, dir, cwd, home, repoRoot string
}

// analyze keeps only answers that didn't depend on the disk. A nil Analyses
// keeps none.
func (a *Analyses) analyze(action agent.Call, env shell.Env) (shell.Analysis, error) {
	if a == nil || action.Command == "" || len(action.Command) > maxRememberedBytes {
		return AnalyzeCall(action, env)
	}
	key := analysisKey{action.Op, action.Command, action.Dir, env.Cwd, env.Home, env.RepoRoot}
	if analysis, ok := a.known[key]; ok {
		return analysis, nil
	}
	a.disk = watchedDisk{FS: env.FS}
	env.FS = &a.disk
	analysis, err := AnalyzeCall(action, env)
	if err == nil && !a.disk.used {
		if a.known == nil || len(a.known) >= maxAnalyses {
			a.known = map[analysisKey]shell.Analysis{}
		}
		a.known[key] = analysis
	}
	return analysis, err
}

// watchedDisk notes whether an analysis looked at the disk.
type watchedDisk struct {
	shell.FS
	used bool
}

func (d *watchedDisk) Stat(path string) (fs.FileInfo, error) {
	d.used = true
	return d.FS.Stat(path)
}

func (d *watchedDisk) ReadDir(path string) ([]fs.DirEntry, error) {
	d.used = true
	return d.FS.ReadDir(path)
}
