package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxPlainBytes is far too short for a command to nest as deep as the parser's limit.
const maxPlainBytes = 1000

// parsePlain is the fast path for one line of programs, pipes and lists whose words
// run and expand nothing. It builds the tree that the parser would, without positions,
// in a fraction of the time. For any other command it returns nil.
func parsePlain(source string, memory *arena) (stmts []*syntax.Stmt) {
	if len(source) > maxPlainBytes {
		return nil
	}
	p := plainParser{skimmer: skimmer{rest: source}, memory: memory}
	for {
		stmt := p.chain()
		if stmt == nil {
			return nil
		}
		stmts = append(stmts, stmt)
		if p.rest == "" {
			return stmts
		}
		if !p.skip(";") {
			return nil
		}
	}
}

type plainParser struct {
	skimmer
	memory *arena
}

// plainStatement is a program with its arguments, or two statements joined.
type plainStatement struct {
	stmt   syntax.Stmt
	call   syntax.CallExpr
	args   [6]*syntax.Word
	joined syntax.BinaryCmd
}

// plainWord is a word of one part, with all that it points to.
type plainWord struct {
	word    syntax.Word
	parts   [1]syntax.WordPart
	literal syntax.Lit
}

func (p *plainParser) chain() *syntax.Stmt {
	left := p.pipeline()
	for left != nil {
		switch {
		case p.skip("&&"):
			left = p.joined(left, syntax.AndStmt, p.pipeline())
		case p.skip("||"):
			left = p.joined(left, syntax.OrStmt, p.pipeline())
		default:
			return left
		}
	}
	return nil
}

func (p *plainParser) pipeline() *syntax.Stmt {
	left := p.call()
	for left != nil && !strings.HasPrefix(p.rest, "||") && p.skip("|") {
		left = p.joined(left, syntax.Pipe, p.call())
	}
	return left
}

func (p *plainParser) joined(left *syntax.Stmt, op syntax.BinCmdOperator, right *syntax.Stmt) *syntax.Stmt {
	if right == nil {
		return nil
	}
	made := p.memory.statements.next()
	made.joined = syntax.BinaryCmd{Op: op, X: left, Y: right}
	made.stmt.Cmd = &made.joined
	return &made.stmt
}

func (p *plainParser) call() *syntax.Stmt {
	p.skipBlanks()
	if !isPlainProgram(p.rest[:unquotedBytes(p.rest)]) {
		return nil
	}
	made := p.memory.statements.next()
	made.stmt.Cmd, made.call.Args = &made.call, made.args[:0]
	for ; !p.atWordEnd(); p.skipBlanks() {
		if redirect := p.errorRedirect(); redirect != nil {
			made.stmt.Redirs = append(made.stmt.Redirs, redirect)
		} else if word := p.plainWord(); word != nil {
			made.call.Args = append(made.call.Args, word)
		} else {
			return nil
		}
		if !p.atWordEnd() {
			return nil
		}
	}
	return &made.stmt
}

// isPlainProgram rules out an assignment, and the names that have a grammar of their own.
func isPlainProgram(name string) bool {
	switch name {
	case "", "declare", "local", "export", "readonly", "typeset", "nameref", "let", "elif":
		return false
	}
	return isNameStart(name[0]) && !strings.Contains(name, "=") && !syntax.IsKeyword(name)
}

// errorRedirect reads the two usual ways of handling errors, or returns nil.
func (p *plainParser) errorRedirect() *syntax.Redirect {
	switch {
	case p.rest[0] != '2':
	case p.skip("2>&1"):
		return &syntax.Redirect{Op: syntax.DplOut, N: &syntax.Lit{Value: "2"}, Word: &p.newWord("1").word}
	case p.skip("2>/dev/null"):
		return &syntax.Redirect{Op: syntax.RdrOut, N: &syntax.Lit{Value: "2"}, Word: &p.newWord("/dev/null").word}
	}
	return nil
}

// plainWord reads unquoted text, a quotation, or the one and then the other.
func (p *plainParser) plainWord() *syntax.Word {
	size := unquotedBytes(p.rest)
	w := p.newWord(p.rest[:size])
	if p.rest = p.rest[size:]; p.atWordEnd() {
		return &w.word
	}
	quotation := p.quotation()
	if quotation == nil {
		return nil
	}
	w.word.Parts = append(w.word.Parts[:min(size, 1)], quotation)
	return &w.word
}

func (p *plainParser) newWord(text string) *plainWord {
	w := p.memory.words.next()
	w.literal.Value = text
	w.parts[0] = &w.literal
	w.word.Parts = w.parts[:]
	return w
}

func (p *plainParser) quotation() syntax.WordPart {
	quote := p.rest[0]
	if quote != '\'' && quote != '"' {
		return nil
	}
	for end, isEscaped := 1, false; end < len(p.rest); end++ {
		c := p.rest[end]
		if c < ' ' || c > '~' || quote == '"' && (c == '$' || c == '`') {
			break
		}
		if c != quote || isEscaped {
			isEscaped = !isEscaped && c == '\\' && quote == '"'
			continue
		}
		text := p.rest[1:end]
		p.rest = p.rest[end+1:]
		switch {
		case quote == '\'':
			return &syntax.SglQuoted{Value: text}
		case text == "":
			return &syntax.DblQuoted{}
		}
		return &syntax.DblQuoted{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
	}
	return nil
}

// unquotedBytes is plainBytes, with the marks that only the walker gives a meaning.
func unquotedBytes(text string) int {
	for size := 0; ; size++ {
		size += plainBytes(text[size:])
		if size == len(text) || text[size] != '*' && text[size] != '?' && text[size] != '~' {
			return size
		}
	}
}
