package guard

import (
	"path/filepath"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/stash"
)

// This file spares each hook the reading of skills that an earlier one has read.

func (v *visit) openCache() {
	if v.DataDir != "" {
		v.cache = stash.In(filepath.Join(v.DataDir, "hook-cache"))
		v.finder.UseCache(v.cache, v.began)
	}
}

// saveCache writes only at a session's start and on a prompt, so that a slow disk
// can't make a tool call miss its deadline.
func (v *visit) saveCache() {
	if v.cache == nil || v.stage != agent.StageSessionStart && v.stage != agent.StagePrompt {
		return
	}
	v.judged = true
	v.publish()
	_ = v.cache.Save(v.Now()) // a failure costs only time, and the log tells of a folder that can't be written
}

func (v *visit) closeCache() {
	if v.cache != nil {
		v.cache.Close()
	}
}
