package shell

import "strings"

// A cmdParser reads the language of cmd.exe. Words keep their quotes and variables.
type cmdParser struct {
	scanner
	// groups is the number of open brackets. Outside any, ) is an ordinary character.
	groups int
}

func (p *cmdParser) blank(also string) {
	for p.atAny(" \t\r") || p.atAny(also) {
		p.pos++
	}
}

func (p *cmdParser) atEnd() bool {
	p.blank("")
	return !p.more() || p.atAny("\n&|") || p.groups > 0 && p.at(")")
}

// lines reads up to the end of the script or of a group.
func (p *cmdParser) lines() *node {
	list := newNode(nodeList, "")
	for p.blank("\n"); p.more() && (p.groups == 0 || !p.at(")")); p.blank("\n") {
		if line := p.line(); p.err == nil {
			list.kids = append(list.kids, line)
		}
	}
	return list
}

func (p *cmdParser) line() *node {
	chain := newNode(nodeChain, "", p.pipeline())
	for p.blank(""); p.atAny("&|"); p.blank("") {
		size := 1
		if p.at("&&") || p.at("||") {
			size = 2
		}
		chain.kids = append(chain.kids, newNode(nodeString, p.next(size)), p.pipeline())
	}
	return chain
}

func (p *cmdParser) pipeline() *node {
	n := newNode(nodePipeline, "", p.command())
	for p.blank(""); !p.at("||") && p.eat("|"); p.blank("") {
		n.kids = append(n.kids, p.command())
	}
	return n
}

func (p *cmdParser) command() *node {
	defer p.nest()()
	p.blank("@")
	n := newNode(nodeCommand, "")
	if p.at(":") || p.keyword("rem") != "" {
		p.until("\n")
		return n
	}
	if keyword := p.keyword("if for"); keyword != "" {
		return p.compound(keyword)
	}
	if p.eat("(") {
		p.groups++
		n = newNode(nodeValue, "", p.lines())
		p.groups--
		p.expect(")")
	}
	for !p.atEnd() {
		if redirect := p.redirection(); redirect != nil {
			n.kids = append(n.kids, redirect)
		} else if n.kind == nodeValue {
			break
		} else {
			n.kids = append(n.kids, newNode(nodeString, p.word()))
		}
	}
	return n
}

// compound reads an if, as its condition and branches, or a for, as its
// options, set and body.
func (p *cmdParser) compound(keyword string) *node {
	head := newNode(nodeArray, "")
	n := newNode(nodeKeyword, keyword, head)
	for !p.atEnd() && !p.atAny("<>") {
		word := p.word()
		lower := strings.ToLower(word)
		if keyword == "for" && lower == "in" {
			p.blank("")
			p.expect("(")
			n.kids = append(n.kids, newNode(nodeString, p.until(")")))
			p.expect(")")
			p.blank("")
			p.keyword("do")
			n.kids = append(n.kids, p.line())
			return n
		}
		head.kids = append(head.kids, newNode(nodeString, word))
		p.blank("")
		start := p.pos
		compared := p.at("==") || p.keyword("equ neq lss leq gtr geq") != ""
		p.pos = start
		if keyword == "if" && !compared && !strings.HasSuffix(word, "==") && !among(lower, "/i not exist defined errorlevel equ neq lss leq gtr geq") {
			n.kids = append(n.kids, p.line())
			if p.keyword("else") != "" {
				n.kids = append(n.kids, p.line())
			}
			return n
		}
	}
	p.syntaxError()
	return n
}

func (p *cmdParser) redirection() *node {
	start := p.pos
	if p.atAny("012") {
		p.pos++
	}
	if !p.eat(">>") && !p.eat(">") && !p.eat("<") {
		p.pos = start
		return nil
	}
	operator := p.source[start:p.pos]
	if p.eat("&") {
		return newNode(nodeRedirect, operator, newNode(nodeString, "/dev/fd/"+p.next(1)))
	}
	p.blank("")
	return newNode(nodeRedirect, operator, newNode(nodeString, p.word()))
}

func (p *cmdParser) word() string {
	var b strings.Builder
	for p.more() && !p.atAny(" \t\r\n&|<>") && (p.groups == 0 || !p.at(")")) {
		switch {
		case p.eat("^\n") || p.eat("^\r\n"):
		case p.eat(`"`):
			b.WriteString(`"` + p.until("\"\n") + `"`)
			p.eat(`"`)
		default:
			p.eat("^")
			b.WriteString(p.next(1))
		}
	}
	return b.String()
}
