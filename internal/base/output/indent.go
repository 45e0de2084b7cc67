package output

import (
	"bufio"
	"bytes"
)

// pieceBytes is about how much indented text is held before it is written.
const pieceBytes = 32 << 10

// indenter writes JSON a piece at a time, so that a huge value needs no huge buffer.
type indenter struct {
	out   *bufio.Writer
	piece []byte
}

// write is json.Indent with two spaces for each level, for text that an encoder
// has just written. It needn't check that, and so is several times as fast.
func (in *indenter) write(compact []byte, depth int) {
	out := in.piece[:0]
	newLine := func() {
		out = append(out, '\n')
		for range depth {
			out = append(out, "  "...)
		}
	}
	for at := 0; at < len(compact); at++ {
		switch c := compact[at]; c {
		case '"':
			end := stringEnd(compact, at)
			out = append(out, compact[at:end+1]...)
			at = end
		case '{', '[':
			out = append(out, c)
			if next := compact[at+1]; next == '}' || next == ']' {
				out = append(out, next)
				at++
				continue
			}
			depth++
			newLine()
		case '}', ']':
			depth--
			newLine()
			out = append(out, c)
		case ',':
			if len(out) > pieceBytes {
				writeEscaped(in.out, out)
				out = out[:0]
			}
			out = append(out, c)
			newLine()
		case ':':
			out = append(out, ": "...)
		default:
			out = append(out, c)
		}
	}
	writeEscaped(in.out, out)
	in.piece = out
}

// stringEnd returns the position of the quote that closes the one at start.
func stringEnd(text []byte, start int) int {
	for end := start; ; {
		end += 1 + bytes.IndexByte(text[end+1:], '"')
		plain := end
		for text[plain-1] == '\\' {
			plain--
		}
		if (end-plain)%2 == 0 {
			return end
		}
	}
}
