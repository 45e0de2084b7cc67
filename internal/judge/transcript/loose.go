package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// maxLinesToRecognize is far more than the bookkeeping that may open a transcript.
const maxLinesToRecognize = 2000

// ErrUnrecognized is the error for a file that no agent wrote.
var ErrUnrecognized = errors.New("no record in it is from a transcript of a supported agent, or of one that is declared under \"agents\"")

// Loose describes a transcript on this machine, with the format and the agent
// detected from its content.
func Loose(name string, agents []*agent.Agent) (File, error) {
	handle, _, err := disk.OpenLocal(name)
	if err != nil {
		return File{}, disk.Cause(err)
	}
	defer handle.Close()
	file := File{Path: filepath.ToSlash(name), Local: name, Format: agent.Lines}
	var decoder jsonl.Decoder
	recognize := func(record jsonl.Value) {
		if i := slices.IndexFunc(agents, func(a *agent.Agent) bool { return a.Recognizes(record) }); i >= 0 && file.Agent == nil {
			file.Agent = agents[i]
		}
	}
	buffered := bufio.NewReader(handle)
	var content io.Reader = buffered
	switch magic, _ := buffered.Peek(16); {
	case bytes.HasPrefix(magic, []byte("SQLite format 3\x00")):
		file.Agent, file.Format = databaseOwner(name, agents), agent.Database
	case bytes.HasPrefix(magic, []byte{0x28, 0xB5, 0x2F, 0xFD}):
		unpacked, err := unpack(buffered)
		if err != nil {
			return File{}, err
		}
		defer unpacked.Close()
		file.Format, content = agent.ZstdLines, io.LimitReader(unpacked, 4*jsonl.MaxLineBytes)
	}
	var lines jsonl.LineReader
	defer lines.Close()
	lines.Reset(content)
	for n := 0; file.Agent == nil && n < maxLinesToRecognize; n++ {
		line, err := lines.Next()
		if err != nil {
			break
		}
		// A record that doesn't end on its first line was pretty-printed.
		if decoder.LineRecords(line, recognize) != nil && n == 0 && file.Format == agent.Lines && isDocument(name, recognize) && file.Agent != nil {
			file.Format = agent.Document
		}
	}
	if file.Agent == nil {
		return File{}, ErrUnrecognized
	}
	return file, file.Restat()
}

// databaseOwner falls back on the first agent that has databases, whose reader
// then says what is wrong with this one.
func databaseOwner(name string, agents []*agent.Agent) (first *agent.Agent) {
	for _, a := range agents {
		if a.RecognizesDatabase != nil && a.RecognizesDatabase(name) {
			return a
		}
		if first == nil && a.ReadDatabase != nil {
			first = a
		}
	}
	return first
}

func isDocument(name string, yield func(jsonl.Value)) bool {
	if info, err := os.Stat(name); err != nil || info.Size() > jsonl.MaxLineBytes {
		return false
	}
	data, _ := disk.ReadLocal(name, jsonl.MaxLineBytes)
	text := disk.PlainText(data)
	var decoder jsonl.Decoder
	if _, err := decoder.Document(text, func(jsonl.Value) {}); err != nil {
		return false
	}
	_, _ = decoder.Document(text, yield)
	return true
}
