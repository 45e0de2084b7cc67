package shell

import "strings"

// A token is a name, a string or one punctuation mark of Python, JavaScript or Ruby.
type token struct {
	text     string
	isString bool
	// template is set for a string in which {name} is substituted.
	template bool
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// splitStatements tokenizes code, and splits it outside round and square brackets.
func splitStatements(code string, python bool) [][]token {
	var all [][]token
	var current []token
	depth, comment := 0, "//"
	if python {
		comment = "#"
	}
	for code != "" {
		c, size := code[0], 1
		switch {
		case c == '"' || c == '\'' || c == '`':
			t := token{isString: true, template: c == '`'}
			raw := false
			if n := len(current) - 1; n >= 0 && !current[n].isString && among(current[n].text, "f r b rf fr rb") && python {
				t.template, raw = strings.Contains(current[n].text, "f"), strings.Contains(current[n].text, "r")
				current = current[:n]
			}
			if t.text, size = quotedText(code); !raw {
				t.text = interpretEscapes(t.text)
			}
			current = append(current, t)
		case strings.HasPrefix(code, comment):
			if size = strings.IndexByte(code, '\n'); size < 0 {
				size = len(code)
			}
		case (c == '\n' || c == ';') && depth <= 0:
			all, current, depth = append(all, current), nil, 0
		case c == ' ' || c == '\t' || c == '\n' || c == '\r':
		default:
			for isNameByte(c) && size < len(code) && isNameByte(code[size]) {
				size++
			}
			current = append(current, token{text: code[:size]})
			depth += current[len(current)-1].nesting()
		}
		code = code[size:]
	}
	return append(all, current)
}

// quotedText returns the text of the string that code starts with, and its size in code.
func quotedText(code string) (string, int) {
	quote := code[:1]
	if triple := quote + quote + quote; strings.HasPrefix(code, triple) {
		quote = triple
	}
	for i := len(quote); i < len(code); i++ {
		if code[i] == '\\' {
			i++
		} else if strings.HasPrefix(code[i:], quote) {
			return code[len(quote):i], i + len(quote)
		}
	}
	return unknown, len(code)
}

func (t token) is(texts string) bool { return !t.isString && among(t.text, texts) }

func (t token) isName() bool { return !t.isString && t.text != "" && isNameByte(t.text[0]) }

func (t token) nesting() int {
	switch {
	case t.is("( ["):
		return 1
	case t.is(") ]"):
		return -1
	}
	return 0
}
