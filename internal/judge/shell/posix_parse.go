package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxParserFrames bounds the stack of the parser, which has no bound of its own.
const maxParserFrames = 5000

// shallowReader ends the input once its reader has recursed too far. The parser
// reads in small blocks, so the stack can't grow much between two checks.
type shallowReader struct{ strings.Reader }

func (r *shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.Len() > 0 && int64(r.Len()) < r.Size() && runtime.Callers(maxParserFrames, frame[:]) > 0 {
		return 0, errTooComplex
	}
	return r.Reader.Read(p)
}

// parse returns the statements before the first fault, as a shell would run them.
func parse(source string, memory *arena) ([]*syntax.Stmt, error) {
	if stmts := parsePlain(source, memory); stmts != nil {
		return stmts, nil
	}
	stmts, err := parseAs(syntax.LangBash, source)
	if err == nil || errors.Is(err, errTooComplex) {
		return stmts, err
	}
	if zsh, err := parseAs(syntax.LangZsh, source); err == nil {
		return zsh, nil
	}
	// The parser's own message may quote the command.
	var fault syntax.ParseError
	if !errors.As(err, &fault) {
		return stmts, errors.New("the command uses shell syntax that is not supported")
	}
	return stmts, fmt.Errorf("the command has a syntax error at its line %d, column %d", fault.Pos.Line(), fault.Pos.Col())
}

func parseAs(language syntax.LangVariant, source string) ([]*syntax.Stmt, error) {
	var reader shallowReader
	reader.Reset(source)
	var stmts []*syntax.Stmt
	var first error
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	syntax.Variant(language)(parser)
	for stmt, err := range parser.StmtsSeq(&reader) {
		if first == nil {
			first = err
		}
		if first == nil {
			stmts = append(stmts, stmt)
		}
	}
	return stmts, first
}

// parsers saves allocating 2 KB for each command of a history.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}
