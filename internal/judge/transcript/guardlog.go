package transcript

import (
	"path/filepath"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/guardlog"
)

// guardTree returns the folder of the hook's own log.
func guardTree(dataDir string) Tree {
	dir := guardlog.Dir(dataDir)
	return Tree{Local: dir, Location: agent.Location{Dir: filepath.ToSlash(dir), Files: []agent.FilePattern{{Glob: guardlog.Glob, Format: agent.GuardLog}}}}
}

// guardLog is the parser of the hook's own log. It takes whole lines through
// parseLine, not records. Each stands alone, so there is no state to save.
type guardLog struct {
	decoder guardlog.Decoder
}

func (g *guardLog) parseLine(rd *reading, line []byte) {
	if len(line) == 0 {
		return
	}
	record, err := g.decoder.Decode(line)
	if err != nil {
		rd.warn(err.Error())
		return
	}
	sender := agent.Named(rd.Agents, record.Agent)
	if sender == nil {
		rd.warn("the record is of an agent that this release doesn't know; upgrade skilltail")
		return
	}
	rd.recorder.Agent = sender
	rd.recorder.Hooked(record)
}

// Parse gets only a last line that lacks its newline, which can wait for it.
func (*guardLog) Parse(jsonl.Value, agent.Sink) {}
