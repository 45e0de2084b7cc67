package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/guardlog"
	"github.com/skilltail/skilltail/internal/judge/lineage"
	"github.com/skilltail/skilltail/internal/judge/session"
)

const (
	maxZstdWindow = 128 << 20
	// maxZstdRatio stops a small file from unpacking for ever. Transcripts
	// shrink by 5 to 100 times.
	maxZstdRatio = 2000
)

// Reader reads files into sessions, one at a time. It keeps its buffers, so use
// one for each goroutine.
type Reader struct {
	*Machine
	// Open returns a session's state, new or as it was left.
	Open func(agentName, id string) *session.State
	// Progress, if set, receives the number of bytes read since its last call.
	Progress func(bytes int64)
	// Tallied, if set, is told after each read how well the whole file has been
	// understood so far.
	Tallied func(File, []Tally)
	// Traced, if set, is given the marks of the records after each read.
	Traced func(File, []*lineage.Trail)
	// Anchor, if set, returns the start time that an undated session was given
	// before, and otherwise remembers and returns now.
	Anchor func(state *session.State, now time.Time) time.Time

	lines   jsonl.LineReader
	decoder jsonl.Decoder
}

// Close frees the buffers. The reader can be used again.
func (r *Reader) Close() {
	r.lines.Close()
	r.decoder = jsonl.Decoder{}
}

// reading is one file being read.
type reading struct {
	*Reader
	file     File
	recorder session.Recorder
	parser   agent.Parser
	line     int
	tallies  []Tally
	// resumed is set where all that is read has been written since the last read.
	resumed bool
}

// Read folds a file into its sessions. With a cursor it goes on from there and
// advances it, and takes a last line that is cut short as still being written.
// Bad input is reported and passed over; the error is for a file that couldn't
// be read, and then the cursor has not moved.
func (r *Reader) Read(ctx context.Context, file File, cursor *Cursor) error {
	rd := &reading{Reader: r, file: file}
	rd.recorder = session.Recorder{
		World: r.World, Agent: file.Agent, Open: r.Open, Warn: rd.count, Undated: rd.undated, FromHookLog: file.Format == agent.HookLog,
	}

	// A panic that no one record accounts for makes the file unreadable.
	var err error
	bug := fault.Contain(func() { err = rd.read(ctx, cursor) })
	rd.contain(rd.recorder.Close)
	err = cmp.Or(bug, err)
	if r.Traced != nil {
		r.Traced(file, rd.recorder.Trails)
	}
	if err == nil && file.Format != agent.GuardLog { // tallies are about agents' formats
		rd.finishTallies()
	}
	return disk.Cause(err)
}

func (rd *reading) read(ctx context.Context, cursor *Cursor) error {
	switch rd.file.Format {
	case agent.Database:
		return rd.readDatabase(ctx, cursor)
	case agent.Document:
		return rd.readDocument(cursor != nil)
	}
	handle, _, err := disk.OpenLocal(rd.file.Local)
	if err != nil {
		return err
	}
	defer handle.Close()
	if rd.newParser(); rd.file.Format == agent.ZstdLines {
		return rd.readCompressed(ctx, handle)
	}
	return rd.readLines(ctx, handle, cursor)
}

func (rd *reading) newParser() {
	switch rd.file.Format {
	case agent.HookLog:
		rd.parser = &hookLog{reading: rd}
	case agent.GuardLog:
		rd.parser = &guardLog{decoder: guardlog.Decoder{Dir: filepath.Dir(rd.file.Local)}}
	default:
		rd.parser = rd.file.Agent.NewParser(rd.Host, rd.file.Path)
	}
}

func (rd *reading) undated(state *session.State) (time.Time, bool) {
	at := rd.file.Time().UTC().Truncate(time.Millisecond)
	if rd.Anchor != nil {
		at = rd.Anchor(state, at)
	}
	return at, rd.resumed
}

// contain reports a panic as a fault of the current record, so that the rest is still read.
func (rd *reading) contain(work func()) {
	if err := fault.Contain(work); err != nil {
		rd.warn(err.Error())
	}
}

func (rd *reading) parse(record jsonl.Value) {
	begun := rd.recorder.Begun
	rd.contain(func() { rd.parser.Parse(record, &rd.recorder) })
	tally := rd.tally()
	tally.Records++
	tally.Understood = tally.Understood || rd.recorder.Begun > begun
}

func (rd *reading) readLines(ctx context.Context, handle *os.File, cursor *Cursor) error {
	if cursor == nil {
		_, err := rd.stream(ctx, handle, nil)
		return err
	}
	next := *cursor
	if next.Offset > 0 && (checksum(handle, next.Offset) != next.Check || json.Unmarshal(next.Parser, rd.parser) != nil) {
		next = Cursor{}
		rd.newParser()
	}
	rd.line, rd.tallies, rd.resumed = next.Line, slices.Clone(next.Tallies), next.Parser != nil
	var unended []byte
	size, err := rd.stream(ctx, io.NewSectionReader(handle, next.Offset, 1<<62), &unended)
	if err != nil {
		return err
	}
	next.Offset, next.Line, next.Tallies = next.Offset+size, rd.line, slices.Clone(rd.tallies)
	next.Check = checksum(handle, next.Offset)
	if next.Parser, err = json.Marshal(rd.parser); err != nil {
		return err
	}
	*cursor = next
	// A whole record that only lacks its newline counts now. The cursor stays
	// before it, and folding it again changes nothing.
	rd.line++
	rd.contain(func() { rd.decoder.WholeRecords(unended, rd.parse) })
	return nil
}

// stream parses each line, and returns the size of those that end in a newline.
// If unended is not nil, it receives a last line without one, unparsed.
func (rd *reading) stream(ctx context.Context, source io.Reader, unended *[]byte) (size int64, err error) {
	rd.lines.Reset(source)
	var reported int64
	progress := func() {
		// The runtime interrupts a goroutine that never yields, and then watches its reads closely, at a cost.
		runtime.Gosched()
		if rd.Progress != nil && rd.file.Format != agent.ZstdLines {
			rd.Progress(size - reported)
		}
		reported = size
	}
	defer progress()
	for {
		line, err := rd.lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			return size, nil
		case err != nil:
			return size, err
		case !line.Ended && unended != nil:
			*unended = line.Data
			return size, nil
		}
		rd.line++
		rd.contain(func() {
			if line.TooLong {
				rd.warn(jsonl.ErrLineTooLong.Error())
			} else if log, ours := rd.parser.(*guardLog); ours {
				log.parseLine(rd, line.Data)
			} else if err := rd.decoder.LineRecords(line, rd.parse); err != nil {
				rd.warn(err.Error())
			}
		})
		if size += line.Size; size-reported > 4<<20 {
			if progress(); ctx.Err() != nil {
				return size, ctx.Err()
			}
		}
	}
}

func (rd *reading) readCompressed(ctx context.Context, handle *os.File) error {
	unpacked, err := unpack(handle)
	if err != nil {
		return err
	}
	defer unpacked.Close()
	limited := &io.LimitedReader{R: unpacked, N: jsonl.MaxLineBytes + rd.file.Size*maxZstdRatio}
	_, err = rd.stream(ctx, limited, nil)
	switch rd.line++; {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		rd.warn("the rest can't be unpacked: " + err.Error())
	case limited.N == 0:
		rd.warn(fmt.Sprintf("the file unpacks to more than the limit of %d times its size", maxZstdRatio))
	}
	return nil
}

func unpack(packed io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
}

// readDocument keeps quiet about a live file that may be half rewritten: it
// will change again.
func (rd *reading) readDocument(live bool) error {
	data, err := disk.ReadLocal(rd.file.Local, jsonl.MaxLineBytes)
	if err != nil {
		return disk.Cause(err)
	}
	rd.newParser()
	if line, err := rd.decoder.Document(disk.PlainText(data), rd.parse); err != nil && (!live || time.Since(rd.file.Time()) > time.Second) {
		rd.line = line
		rd.warn(err.Error())
	}
	return nil
}

func (rd *reading) readDatabase(ctx context.Context, cursor *Cursor) error {
	if cursor == nil {
		cursor = new(Cursor)
	}
	rd.tallies = slices.Clone(cursor.Tallies)
	next, err := rd.file.Agent.ReadDatabase(ctx, rd.file.Local, cursor.Parser, &rd.recorder)
	if err == nil {
		tally := rd.tally()
		tally.Records, tally.Understood = tally.Records+uint64(rd.recorder.Begun), true
		cursor.Parser, cursor.Tallies = next, slices.Clone(rd.tallies)
	}
	return err
}
