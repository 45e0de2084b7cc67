package transcript_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

func TestSubagentsFollowTheirParents(t *testing.T) {
	want := []string{"/p/new.jsonl", "/p/new/subagents/a.jsonl", "/p/old.jsonl", "/p/old/subagents/b.jsonl", "/p/gone/subagents/c.jsonl"}
	someAgent := new(agent.Agent)
	var files []transcript.File
	for i, modified := range []int64{2, 3, 1, 4, 5} {
		file := transcript.File{Path: want[i], Agent: someAgent, Subagent: strings.Contains(want[i], "subagents")}
		file.Modified = modified
		files = slices.Insert(files, 0, file)
	}
	transcript.SortByFamily(files)
	if !slices.EqualFunc(files, want, func(file transcript.File, path string) bool { return file.Path == path }) {
		t.Errorf("the order is %v, want %v", files, want)
	}
}
