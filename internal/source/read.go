package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/disk"
	"github.com/skilltail/skilltail/internal/fault"
	"github.com/skilltail/skilltail/internal/jsonl"
	"github.com/skilltail/skilltail/internal/session"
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
	Host  agent.Host
	World *session.World
	// Open returns a session's state, new or as it was left.
	Open   func(agentName, id string) *session.State
	Report fault.Reporter
	// Progress, if set, receives the number of bytes read since its last call.
	Progress func(bytes int64)

	lines   jsonl.LineReader
	decoder jsonl.Decoder
}

// reading is one file being read.
type reading struct {
	*Reader
	file     File
	recorder session.Recorder
	parser   agent.Parser
	line     int
}

// Read folds a file into its sessions. With a cursor it goes on from there and
// advances it, and takes a last line that is cut short as still being written.
// Bad input is reported and passed over; the error is for a file that couldn't
// be read, and then the cursor has not moved.
func (r *Reader) Read(ctx context.Context, file File, cursor *Cursor) error {
	rd := &reading{Reader: r, file: file}
	rd.recorder = session.Recorder{
		World: r.World, Agent: file.Agent, Open: r.Open, Warn: func(cause string, _ bool) { rd.warn(cause) },
		Undated: func(*session.State) time.Time { return file.Time().UTC().Truncate(time.Millisecond) },
	}
	defer rd.recorder.Close()
	if file.Format == agent.Database {
		return rd.readDatabase(ctx, cursor)
	}
	handle, _, err := disk.OpenLocal(file.Local)
	if err != nil {
		return disk.Cause(err)
	}
	defer handle.Close()
	rd.parser = file.Agent.NewParser(r.Host, file.Path)
	switch file.Format {
	case agent.Document:
		return rd.readDocument(cursor != nil)
	case agent.ZstdLines:
		return rd.readCompressed(ctx, handle)
	default:
		return disk.Cause(rd.readLines(ctx, handle, cursor))
	}
}

func (rd *reading) warn(cause string) {
	rd.Report(fault.Fault{File: rd.file.Path, Line: rd.line, Cause: cause})
}

func (rd *reading) parse(record jsonl.Value) { rd.parser.Parse(record, &rd.recorder) }

func (rd *reading) readLines(ctx context.Context, handle *os.File, cursor *Cursor) error {
	if cursor == nil {
		_, err := rd.stream(ctx, handle, nil)
		return err
	}
	next := *cursor
	if next.Offset > 0 && (checksum(handle, next.Offset) != next.Check || json.Unmarshal(next.Parser, rd.parser) != nil) {
		next, rd.parser = Cursor{}, rd.file.Agent.NewParser(rd.Host, rd.file.Path)
	}
	rd.line = next.Line
	var unended []byte
	size, err := rd.stream(ctx, io.NewSectionReader(handle, next.Offset, 1<<62), &unended)
	if err != nil {
		return err
	}
	next.Offset, next.Line = next.Offset+size, rd.line
	next.Check = checksum(handle, next.Offset)
	if next.Parser, err = json.Marshal(rd.parser); err != nil {
		return err
	}
	*cursor = next
	// A whole record that only lacks its newline counts now. The cursor stays
	// before it, and folding it again changes nothing.
	rd.line++
	rd.decoder.WholeRecords(unended, rd.parse)
	return nil
}

// stream parses each line, and returns the size of those that end in a newline.
// If unended is not nil, it receives a last line without one, unparsed.
func (rd *reading) stream(ctx context.Context, source io.Reader, unended *[]byte) (size int64, err error) {
	rd.lines.Reset(source)
	var reported int64
	progress := func() {
		if rd.Progress != nil && rd.file.Format == agent.Lines {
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
		if line.TooLong {
			rd.warn(jsonl.ErrLineTooLong.Error())
		} else if err := rd.decoder.Records(line.Data, rd.parse); err != nil {
			rd.warn(err.Error())
		}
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
	next, err := rd.file.Agent.ReadDatabase(ctx, rd.file.Local, cursor.Parser, &rd.recorder)
	if err == nil {
		cursor.Parser = next
	}
	return err
}
