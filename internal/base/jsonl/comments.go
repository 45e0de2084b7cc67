package jsonl

import "bytes"

// BlankComments returns a copy of a settings file with spaces in place of its
// comments and trailing commas. Everything else keeps its position.
func BlankComments(text []byte) []byte {
	text = bytes.Clone(text)
	comma := -1
	for at := 0; at < len(text); {
		end := at + 1
		switch c := text[at]; {
		case bytes.HasPrefix(text[at:], []byte("//")):
			end = blankThrough(text, at, "\n")
		case bytes.HasPrefix(text[at:], []byte("/*")):
			end = blankThrough(text, at, "*/")
		case c <= ' ':
		case c == ',':
			comma = at
		case c == '"':
			if end, comma = stringEnd(text, at+1), -1; end < 0 {
				return text
			}
		default:
			if comma >= 0 && (c == '}' || c == ']') {
				text[comma] = ' '
			}
			comma = -1
		}
		at = end
	}
	return text
}

func blankThrough(text []byte, start int, closer string) (end int) {
	end = len(text)
	if i := bytes.Index(text[start+2:], []byte(closer)); i >= 0 {
		end = start + 2 + i + len(closer)
	}
	for i := start; i < end; i++ {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
	return end
}
