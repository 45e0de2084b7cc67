package shell

import (
	"fmt"
	"strings"
)

// A node is a piece of a PowerShell or cmd script.
type node struct {
	kind nodeKind
	text string
	kids []*node
}

type nodeKind uint8

// The comments give a node's text and then its kids.
const (
	nodeString   nodeKind = iota // the value
	nodeWord                     // an unquoted argument; its parts
	nodeTemplate                 // ; its parts
	nodeVariable                 // the name, in lower case; its scope, if that is the script's
	nodeType                     // the name, in lower case; the value to convert, if any
	nodeList                     // ; statements
	nodeBlock                    // ; statements that run only when called
	nodeArray                    // ; items
	nodeHash                     // ; keys and values in turn
	nodeOperator                 // the operator; one or two operands
	nodeMember                   // the name; the owner
	nodeMethod                   // the name; the owner and arguments
	nodeAssign                   // the operator; target, value
	nodeChain                    // ; statements with operators between them
	nodePipeline                 // ; stages
	nodeCommand                  // "." if it is dot-sourced; name, arguments and redirections
	nodeValue                    // ; an expression and redirections
	nodeFlag                     // the parameter as typed; the value after its colon, if any
	nodeRedirect                 // the operator; the target, if any
	nodeKeyword                  // the keyword; its clauses
)

func newNode(kind nodeKind, text string, kids ...*node) *node { return &node{kind, text, kids} }

// A scanner is the position of a parser. After a fault it is at the end.
type scanner struct {
	source     string
	pos, depth int
	err        error
}

func (s *scanner) rest() string        { return s.source[s.pos:] }
func (s *scanner) more() bool          { return s.pos < len(s.source) }
func (s *scanner) at(text string) bool { return strings.HasPrefix(s.rest(), text) }
func (s *scanner) atAny(set string) bool {
	return s.more() && strings.IndexByte(set, s.source[s.pos]) >= 0
}

func (s *scanner) next(n int) string {
	text := s.rest()[:min(n, len(s.rest()))]
	s.pos += len(text)
	return text
}

func (s *scanner) eat(text string) bool { return s.at(text) && s.next(len(text)) != "" }

// until consumes the text before any byte of set.
func (s *scanner) until(set string) string {
	if n := strings.IndexAny(s.rest(), set); n >= 0 {
		return s.next(n)
	}
	return s.next(len(s.source))
}

func (s *scanner) name(extra string) string {
	start := s.pos
	for s.more() && (isNameByte(s.source[s.pos]) || s.atAny(extra)) {
		s.pos++
	}
	return s.source[start:s.pos]
}

// keyword consumes one of the listed words, in any letter case, if it is next.
func (s *scanner) keyword(list string) string {
	start := s.pos
	if word := strings.ToLower(s.name(`-./\`)); among(word, list) {
		return word
	}
	s.pos = start
	return ""
}

func (s *scanner) stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.pos = len(s.source)
}

func (s *scanner) syntaxError() {
	if s.err == nil {
		s.stop(fmt.Errorf("the command has a syntax error at its line %d", 1+strings.Count(s.source[:s.pos], "\n")))
	}
}

func (s *scanner) expect(text string) {
	if !s.eat(text) {
		s.syntaxError()
	}
}

// nest bounds recursion. The function that it returns ends the level.
func (s *scanner) nest() func() {
	if s.depth++; s.depth > maxDepth {
		s.stop(errTooComplex)
	}
	return func() { s.depth-- }
}

// A psParser reads PowerShell.
type psParser struct{ scanner }

// blank skips spaces, comments, continued lines and the bytes of also.
func (p *psParser) blank(also string) {
	for {
		switch {
		case p.atAny(" \t\r") || p.atAny(also):
			p.pos++
		case p.eat("`\n") || p.eat("`\r\n"):
		case p.at("<#"):
			comment, _, _ := strings.Cut(p.rest(), "#>")
			p.next(len(comment) + len("#>"))
		case p.at("#"):
			p.until("\n")
		default:
			return
		}
	}
}

// sees reports whether text comes next after blanks, and consumes both if so.
func (p *psParser) sees(text, also string) bool {
	start := p.pos
	if p.blank(also); p.eat(text) {
		return true
	}
	p.pos = start
	return false
}

// statements reads up to closer, or to the end if that is empty. It leaves out
// the statement that holds a fault.
func (p *psParser) statements(kind nodeKind, closer string) *node {
	list := newNode(kind, "")
	for p.blank("\n;"); p.more() && (closer == "" || !p.at(closer)); p.blank("\n;") {
		start := p.pos
		stmt := p.statement()
		if p.pos == start {
			p.syntaxError()
		}
		if p.err == nil {
			list.kids = append(list.kids, stmt)
		}
	}
	if closer != "" {
		p.expect(closer)
	}
	return list
}

func (p *psParser) enclosed(opener, closer string) *node {
	p.blank("\n")
	p.expect(opener)
	return p.statements(nodeList, closer)
}

func (p *psParser) clause(keywords string) string {
	start := p.pos
	p.blank("\n")
	word := p.keyword(keywords)
	if word == "" {
		p.pos = start
	}
	return word
}

func (p *psParser) statement() *node {
	defer p.nest()()
	word := p.keyword("if foreach for while do switch try function filter param begin process end return exit throw break continue")
	if word != "" {
		return p.compound(word)
	}
	chain := newNode(nodeChain, "", p.pipeline())
	for p.blank(""); p.at("&&") || p.at("||"); p.blank("") {
		operator := newNode(nodeString, p.next(2))
		p.blank("\n")
		chain.kids = append(chain.kids, operator, p.pipeline())
	}
	if len(chain.kids) == 1 {
		return chain.kids[0]
	}
	return chain
}

func (p *psParser) compound(word string) *node {
	defer p.nest()()
	n := newNode(nodeKeyword, word)
	switch word {
	case "if", "for", "while":
		n.kids = []*node{p.enclosed("(", ")"), p.enclosed("{", "}")}
		if other := p.clause("elseif else"); other == "else" {
			n.kids = append(n.kids, p.enclosed("{", "}"))
		} else if other != "" {
			n.kids = append(n.kids, p.compound("if"))
		}
	case "foreach":
		p.blank("\n")
		p.expect("(")
		p.blank("\n")
		target := p.primary()
		p.clause("in")
		n.kids = []*node{target, p.statements(nodeList, ")"), p.enclosed("{", "}")}
	case "do":
		body := p.enclosed("{", "}")
		p.clause("while until")
		n.kids = []*node{body, p.enclosed("(", ")")}
	case "switch":
		n.kids = p.switchClauses()
	case "try":
		n.kids = []*node{p.enclosed("{", "}")}
		for other := p.clause("catch finally"); other != ""; other = p.clause("catch finally") {
			p.until("{")
			n.kids = append(n.kids, newNode(nodeKeyword, other, p.enclosed("{", "}")))
		}
	case "function", "filter":
		p.blank("")
		name, body := newNode(nodeString, p.name("-:")), newNode(nodeBlock, "")
		if p.blank("\n"); p.at("(") {
			body.kids = []*node{p.compound("param")}
		}
		body.kids = append(body.kids, p.enclosed("{", "}").kids...)
		n.kids = []*node{name, body}
	case "param":
		p.blank("\n")
		p.expect("(")
		n.kids = p.arguments()
	case "process":
		n.kids = []*node{p.enclosed("{", "}")}
	case "begin", "end":
		return p.enclosed("{", "}")
	default:
		if !p.atEnd() {
			n.kids = []*node{p.pipeline()}
		}
	}
	return n
}

// switchClauses returns a switch's comparison, its values, and then labels and bodies in turn.
func (p *psParser) switchClauses() []*node {
	op := newNode(nodeString, "-eq")
	var values *node
	for values == nil && p.sees("-", "\n") {
		switch option := strings.ToLower(p.name("")); {
		case strings.HasPrefix(option, "r"):
			op.text = "-match"
		case strings.HasPrefix(option, "w"):
			op.text = "-like"
		case strings.HasPrefix(option, "f"):
			p.blank("")
			values = newNode(nodePipeline, "", newNode(nodeCommand, "", newNode(nodeString, "get-content"), p.word()))
		}
	}
	if values == nil {
		values = p.enclosed("(", ")")
	}
	clauses := []*node{op, values}
	p.blank("\n")
	p.expect("{")
	for p.blank("\n;"); p.more() && !p.at("}"); p.blank("\n;") {
		clauses = append(clauses, p.label(), p.enclosed("{", "}"))
	}
	p.expect("}")
	return clauses
}

func (p *psParser) label() *node {
	if p.at("{") {
		return p.primary()
	}
	return p.word()
}

// atEnd skips blanks, and reports whether a command ends there.
func (p *psParser) atEnd() bool {
	p.blank("")
	return !p.more() || p.atAny("\n;|)}") || p.at("&&")
}

func (p *psParser) pipeline() *node {
	first := p.stage()
	if first.kind == nodeValue && len(first.kids) == 1 {
		for _, operator := range []string{"=", "+=", "-=", "*=", "??="} {
			if p.sees(operator, "") {
				p.blank("\n")
				return newNode(nodeAssign, operator, first.kids[0], p.statement())
			}
		}
	}
	line := newNode(nodePipeline, "", first)
	for p.blank(""); !p.at("||") && p.sees("|", "\n"); p.blank("") {
		p.blank("\n")
		line.kids = append(line.kids, p.stage())
	}
	return line
}

func (p *psParser) stage() *node {
	n := newNode(nodeCommand, "")
	start := p.pos
	number := p.atAny("0123456789") && strings.Trim(p.name(""), "0123456789kKmMgGbB") == ""
	p.pos = start
	switch {
	case p.eat("&"):
	case p.eat(". "):
		n.text = "."
	case number || p.atAny(`$@("'[{-+!,`):
		n = newNode(nodeValue, "", p.expression(0, true))
	}
	for !p.atEnd() {
		if redirect := p.redirection(); redirect != nil {
			n.kids = append(n.kids, redirect)
		} else if n.kind == nodeValue || p.eat("&") {
			break
		} else {
			n.kids = append(n.kids, p.argument())
		}
	}
	if len(n.kids) == 0 {
		p.syntaxError()
	}
	return n
}

func (p *psParser) redirection() *node {
	start := p.pos
	if p.atAny("123456*") {
		p.pos++
	}
	if !p.eat(">>") && !p.eat(">") {
		p.pos = start
		return nil
	}
	if p.eat("&1") || p.eat("&2") {
		return newNode(nodeRedirect, p.source[start:p.pos])
	}
	n := newNode(nodeRedirect, p.source[start:p.pos])
	p.blank("")
	n.kids = []*node{p.word()}
	return n
}

func (p *psParser) argument() *node {
	start := p.pos
	if p.eat("-") {
		name := p.name("")
		if name != "" && p.eat(":") && !p.atEnd() {
			return newNode(nodeFlag, "-"+name, p.words())
		}
		if name != "" && name[0] > '9' && (!p.more() || p.atAny(" \t\r\n;|)}('\"")) {
			return newNode(nodeFlag, "-"+name)
		}
		p.pos = start
	}
	return p.words()
}

// words reads an argument, which commas make a list.
func (p *psParser) words() *node {
	list := newNode(nodeArray, "", p.word())
	for p.sees(",", "") {
		p.blank("\n")
		list.kids = append(list.kids, p.word())
	}
	if len(list.kids) == 1 {
		return list.kids[0]
	}
	return list
}

// wordEnds are the bytes that end an unquoted argument.
const wordEnds = " \t\r\n;|&(){},"

func (p *psParser) word() *node {
	start, n := p.pos, newNode(nodeWord, "")
	switch {
	case p.at("@") && len(p.rest()) > 1 && isNameByte(p.rest()[1]):
		p.pos++
		name := p.name("")
		if !p.atAny("/-.") {
			return newNode(nodeOperator, "splat", newNode(nodeVariable, strings.ToLower(name)))
		}
		p.pos = start
	case p.atAny(`$({"'`) || p.at("@(") || p.at("@{") || p.at("@'") || p.at(`@"`):
		first := p.postfix()
		if !p.more() || p.atAny(wordEnds+">") || p.atAny("-") && p.source[start] != '$' {
			return first
		}
		n.kids = append(n.kids, first)
	}
	for p.more() && !p.atAny(wordEnds) && !p.at("`\n") && !p.at("`\r") {
		switch {
		case p.atAny(`"'$`):
			n.kids = append(n.kids, p.primary())
		case p.eat("`"):
			n.kids = append(n.kids, newNode(nodeString, p.next(1)))
		default:
			n.kids = append(n.kids, newNode(nodeString, p.until(wordEnds+"\"'$`")))
		}
	}
	if p.pos == start {
		p.syntaxError()
	}
	return n
}
