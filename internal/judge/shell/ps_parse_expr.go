package shell

import "strings"

// Operators bind more tightly from one level to the next.
const (
	levelLogic = iota
	levelCompare
	levelSum
	levelProduct
	levelFormat
	levelList
)

// operator consumes a binary operator of the level, if one is next.
func (p *psParser) operator(level int) string {
	start := p.pos
	p.blank("")
	text, found := "", -1
	switch rest := p.rest(); {
	case len(rest) < 2 || rest[1] == '=' || rest[1] == '>' || p.at("??="):
	case rest[0] == '-' && rest[1] > '9' && isNameByte(rest[1]):
		p.pos++
		text, found = "-"+strings.ToLower(p.name("")), levelCompare
		if among(text, "-and -or -xor") {
			found = levelLogic
		} else if text == "-f" {
			found = levelFormat
		}
	case p.at("??"):
		text, found = p.next(2), levelLogic
	case p.atAny("?:"):
		text, found = p.next(1), levelLogic
	case p.atAny("+-"):
		text, found = p.next(1), levelSum
	case p.atAny("*/%"):
		text, found = p.next(1), levelProduct
	case p.at(".."):
		text, found = p.next(2), levelFormat
	}
	if found != level {
		p.pos = start
		return ""
	}
	p.blank("\n")
	return text
}

// expression reads operators of the level and tighter ones. Between a method's
// arguments, commas make no list.
func (p *psParser) expression(level int, commas bool) *node {
	if level == levelList {
		list := newNode(nodeArray, "", p.unary())
		for commas && p.sees(",", "") {
			p.blank("\n")
			list.kids = append(list.kids, p.unary())
		}
		if len(list.kids) == 1 {
			return list.kids[0]
		}
		return list
	}
	left := p.expression(level+1, commas)
	for op := p.operator(level); op != ""; op = p.operator(level) {
		left = newNode(nodeOperator, op, left, p.expression(level+1, commas))
	}
	return left
}

func (p *psParser) unary() *node {
	defer p.nest()()
	if p.atAny("-+!,") {
		op := p.next(1)
		if op == "-" {
			op += p.keyword("not join split bnot")
		}
		p.blank("")
		return newNode(nodeOperator, op, p.unary())
	}
	n := p.postfix()
	if n.kind == nodeType {
		if p.blank(""); p.atAny(`$@("'[{0123456789`) {
			n.kids = []*node{p.unary()}
		}
	}
	if p.eat("++") || p.eat("--") {
		return newNode(nodeAssign, "++", n, newNode(nodeString, unknown))
	}
	return n
}

func (p *psParser) postfix() *node {
	n := p.primary()
	for {
		start := p.pos
		switch {
		case n.kind != nodeType && p.eat("["):
			n = newNode(nodeOperator, "[", n, p.statements(nodeList, "]"))
		case p.eat("::") || p.eat(".") || p.eat("?."):
			name := strings.ToLower(p.name(""))
			switch {
			case name == "" && p.atAny(`$'"`):
				n = newNode(nodeOperator, "[", n, p.primary())
			case name == "":
				p.pos = start
				return n
			case p.eat("("):
				n = newNode(nodeMethod, name, append([]*node{n}, p.arguments()...)...)
			case p.at("{") && among(name, "foreach where"):
				n = newNode(nodeMethod, name, n, p.primary())
			default:
				n = newNode(nodeMember, name, n)
			}
		default:
			return n
		}
	}
}

// arguments reads a method's arguments, or declared parameters, and the closing bracket.
func (p *psParser) arguments() []*node {
	var args []*node
	for p.blank("\n"); p.more() && !p.at(")"); p.blank("\n,") {
		arg := p.expression(0, false)
		if p.sees("=", "") {
			p.blank("\n")
			arg = newNode(nodeAssign, "=", arg, p.expression(0, false))
		}
		args = append(args, arg)
	}
	p.expect(")")
	return args
}

func (p *psParser) primary() *node {
	defer p.nest()()
	switch {
	case p.eat("@("):
		return newNode(nodeOperator, ",", p.statements(nodeList, ")"))
	case p.eat("$("):
		return p.statements(nodeList, ")")
	case p.eat("("):
		list := p.statements(nodeList, ")")
		if len(list.kids) == 1 && list.kids[0].kind == nodeAssign && uncast(list.kids[0].kids[0]).kind == nodeVariable {
			list.kids = append(list.kids, list.kids[0].kids[0]) // in brackets, an assignment yields its value
		}
		return list
	case p.eat("{"):
		return p.statements(nodeBlock, "}")
	case p.eat("@{"):
		return p.hash()
	case p.at("@'") || p.at(`@"`):
		return p.hereString()
	case p.eat(`"`):
		return p.template(`"`)
	case p.eat("'"):
		start := p.pos
		for p.until("'"); p.eat("''"); {
			p.until("'")
		}
		text := strings.ReplaceAll(p.source[start:p.pos], "''", "'")
		p.expect("'")
		return newNode(nodeString, text)
	case p.eat("$"):
		return p.variable()
	case p.eat("["):
		start := p.pos
		for open := 1; open > 0 && p.more(); {
			p.until("[]")
			if open--; p.next(1) == "[" {
				open += 2
			}
		}
		return newNode(nodeType, strings.TrimPrefix(strings.ToLower(strings.TrimSuffix(p.source[start:p.pos], "]")), "system."))
	case p.atAny("0123456789"):
		return newNode(nodeString, p.name(""))
	}
	p.syntaxError()
	return newNode(nodeString, unknown)
}

func (p *psParser) variable() *node {
	var name string
	switch {
	case p.eat("{"):
		name = p.until("}")
		p.expect("}")
	case p.atAny("?$^"):
		name = p.next(1)
	default:
		if name = p.name(""); name == "" {
			return newNode(nodeString, "$")
		}
		if among(strings.ToLower(name), "env script global local using private") && p.eat(":") {
			name += ":" + p.name("")
		}
	}
	name = strings.ToLower(name)
	var outer []*node
	if scope, rest, ok := strings.Cut(name, ":"); ok && scope != "env" {
		name = rest
		if among(scope, "script global") {
			outer = []*node{newNode(nodeString, scope)}
		}
	}
	if name == "psitem" {
		name = "_"
	}
	return newNode(nodeVariable, name, outer...)
}

func (p *psParser) hash() *node {
	n := newNode(nodeHash, "")
	for p.blank("\n;"); p.more() && !p.at("}"); p.blank("\n;") {
		key := newNode(nodeString, p.name("-"))
		if key.text == "" {
			key = p.primary()
		}
		p.blank("")
		p.expect("=")
		p.blank("\n")
		n.kids = append(n.kids, key, p.statement())
	}
	p.expect("}")
	return n
}

func (p *psParser) hereString() *node {
	quote := p.next(2)[1:]
	closer := "\n" + quote + "@"
	p.until("\n")
	text, _, closed := strings.Cut(p.rest(), closer)
	switch {
	case !closed:
		p.syntaxError()
	case quote == `"` && text != "":
		p.pos++
		return p.template(closer)
	}
	p.next(len(text) + len(closer))
	return newNode(nodeString, strings.TrimPrefix(text, "\n"))
}

// template reads a string in which variables are expanded.
func (p *psParser) template(closer string) *node {
	n := newNode(nodeTemplate, "")
	for p.more() {
		var text string
		switch {
		case closer == `"` && p.eat(`""`):
			text = `"`
		case p.eat(closer):
			return n
		case p.at("$"):
			n.kids = append(n.kids, p.primary())
			continue
		case p.eat("`"):
			text = translate(p.next(1), "ntr", "\n\t\r")
		default:
			text = p.next(1) + p.until("\"$`\n")
		}
		n.kids = append(n.kids, newNode(nodeString, text))
	}
	p.syntaxError()
	return n
}
