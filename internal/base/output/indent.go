package output

import "bytes"

// appendIndented is json.Indent with two spaces for each level, for text that an encoder
// has just written. It needn't check that, and so is several times as fast.
func appendIndented(out, compact []byte, depth int) []byte {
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
			out = append(out, c)
			newLine()
		case ':':
			out = append(out, ": "...)
		default:
			out = append(out, c)
		}
	}
	return out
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
