package jsonl

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

type lineShape struct {
	length         int
	size           int64
	ended, tooLong bool
}

func shapes(source io.Reader) (got []lineShape, err error) {
	var reader LineReader
	reader.Reset(source)
	for {
		line, err := reader.Next()
		if err != nil {
			return got, err
		}
		got = append(got, lineShape{len(line.Data), line.Size, line.Ended, line.TooLong})
	}
}

func TestLinesDoNotDependOnReads(t *testing.T) {
	text := "a\r\n\n" + strings.Repeat("x", chunkBytes+1) + "\n\u2028b"
	want := []lineShape{{2, 3, true, false}, {0, 1, true, false}, {chunkBytes + 1, chunkBytes + 2, true, false}, {4, 4, false, false}}
	for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		if got, err := shapes(wrap(strings.NewReader(text))); !reflect.DeepEqual(got, want) || !errors.Is(err, io.EOF) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestOverlongLineIsSkippedAndMeasured(t *testing.T) {
	longest := strings.Repeat("x", MaxLineBytes)
	var parts []io.Reader
	for _, part := range []string{longest, "\n", longest, "x\nok\n", longest, longest} {
		parts = append(parts, strings.NewReader(part))
	}
	want := []lineShape{{MaxLineBytes, MaxLineBytes + 1, true, false}, {0, MaxLineBytes + 2, true, true}, {2, 3, true, false}, {0, 2 * MaxLineBytes, false, true}}
	if got, _ := shapes(io.MultiReader(parts...)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReadErrorHoldsBackAPartialLine(t *testing.T) {
	broken := errors.New("broken disk")
	if got, err := shapes(io.MultiReader(strings.NewReader("a\nb"), iotest.ErrReader(broken))); len(got) != 1 || !errors.Is(err, broken) {
		t.Errorf("got %v, %v; want one line and the error", got, err)
	}
}
