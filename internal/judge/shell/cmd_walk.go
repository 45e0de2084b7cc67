package shell

import (
	"path"
	"slices"
	"strings"
)

// A cmdWalker follows cmd.exe through a script. Loop variables share the scope
// with the environment's, under names that start with %.
type cmdWalker struct{ *walker }

// cmdScript walks source in a new cmd.exe.
func (c *call) cmdScript(source string) {
	if !c.runContent(source) {
		w, end := c.windowsShell()
		defer end()
		c.status = cmdWalker{w}.source(source, c.streams)
	}
}

func (w cmdWalker) source(source string, io streams) status {
	if !w.spend(16 * len(source)) {
		return status{opaque: true}
	}
	p := cmdParser{scanner: scanner{source: source}}
	result := w.eval(p.lines(), io)
	if p.err != nil {
		w.fail(p.err)
		return status{opaque: true}
	}
	return result
}

// expandPercent replaces %NAME%, !NAME! and loop variables. A name is looked up
// when its command runs, though cmd does so earlier, when it reads the line: a
// command that counted on the later value fails, and Settle sees that.
func (w *walker) expandPercent(text string) string {
	var b strings.Builder
	for s := (scanner{source: text}); s.more(); {
		b.WriteString(s.until("%!"))
		mark, start := s.next(1), s.pos
		value := mark
		if name := s.name("~"); name != "" && s.eat(mark) {
			if value = w.environment(name); strings.EqualFold(name, "cd") {
				value = orUnknown(w.cwd)
			}
		} else if s.pos = start; mark == "%" {
			s.eat("%")
			value = w.loopVariable(&s)
		}
		if !w.spend(16 + len(value) + min(len(s.rest()), 64)) {
			return unknown
		}
		b.WriteString(value)
	}
	return b.String()
}

// loopVariable reads what follows the percent sign of %f or %~dpf.
func (w *walker) loopVariable(s *scanner) string {
	start, name := s.pos, s.next(1)
	if name == "~" {
		name = s.name("")
	}
	if name != "" {
		if v, ok := w.vars["%"+name[len(name)-1:]]; ok {
			switch value := strings.Join(v.values, ""); name[:len(name)-1] {
			case "", "f":
				return value
			case "dp":
				return pathPart(value, "parent") + "/"
			case "nx":
				return pathPart(value, "name")
			}
			return unknown
		}
	}
	s.pos = start
	return "%"
}

func (w cmdWalker) expand(n *node) string {
	return strings.ReplaceAll(w.expandPercent(n.text), `"`, "")
}

func (w cmdWalker) eval(n *node, io streams) (result status) {
	if w.jump != "" || !w.enter() {
		return status{opaque: true}
	}
	defer w.leave()
	switch n.kind {
	case nodeList:
		for _, line := range n.kids {
			result = w.eval(line, io)
		}
	case nodeChain:
		result = w.eval(n.kids[0], io)
		for i := 1; i < len(n.kids); i += 2 {
			switch next := func() status { return w.eval(n.kids[i+1], io) }; n.kids[i].text {
			case "&&":
				result = result.and(w.branch(result, true, next))
			case "||":
				result = result.or(w.branch(result, false, next))
			default:
				result = next()
			}
		}
	case nodePipeline:
		for _, stage := range n.kids[:len(n.kids)-1] {
			out := new(stream)
			w.eval(stage, streams{io.in, out, io.err})
			io.in = out
		}
		result = w.eval(n.kids[len(n.kids)-1], io)
	case nodeKeyword:
		var head []string
		for _, word := range n.kids[0].kids {
			head = append(head, w.expand(word))
		}
		if n.text == "for" {
			return w.forLoop(n, head, io)
		}
		cond := w.test(head)
		for i, body := range n.kids[1:] {
			result = result.and(w.branch(cond, i == 0, func() status { return w.eval(body, io) }))
		}
	default:
		return w.simpleCommand(n, io)
	}
	return result
}

func (w cmdWalker) test(words []string) status {
	cond := status{opaque: true}
	if n := len(words); n > 1 && strings.EqualFold(words[n-2], "exist") {
		cond = testStatus(w.cwd, []string{"-e", slashed(words[n-1])})
	}
	if len(words) > 0 && strings.EqualFold(words[0], "not") {
		return cond.not()
	}
	return cond
}

func (w cmdWalker) forLoop(n *node, head []string, io streams) (result status) {
	if len(head) == 0 {
		return status{opaque: true}
	}
	c := &call{trace: w.trace, place: w.place, streams: io}
	o, set := slashOptions(head[:len(head)-1]), strings.TrimSpace(w.expandPercent(n.kids[1].text))
	items := slashOptions(splitCommandLine(strings.ReplaceAll(set, ",", " "))).operands
	switch {
	case o.has("/f") && strings.IndexAny(set, "'`") == 0:
		out := new(stream)
		w.source(strings.ReplaceAll(strings.Trim(set, "'`"), "^", ""), streams{out: out, err: io.err})
		items = lines(out.text())
	case o.has("/f"):
		for i, name := range items {
			items[i] = blur(c.open(Read, name))
		}
	default:
		for i := 0; i < len(items) && len(o.operands) > 0; i++ {
			items[i] = o.operands[0] + "/" + items[i]
			w.spend(len(items[i]))
		}
		items = c.filesNamed(items, o.has("/r"))
	}
	name := "%" + strings.TrimLeft(n.kids[0].kids[len(head)-1].text, "%")
	for _, item := range items {
		w.set(name, item)
		result = w.eval(n.kids[2], io)
	}
	delete(w.vars, name)
	return result
}

func (w cmdWalker) simpleCommand(n *node, io streams) status {
	c := &call{trace: w.trace, place: w.place, streams: io, vars: w.vars}
	var argv []string
	for _, kid := range n.kids {
		switch kid.kind {
		case nodeString:
			argv = append(argv, splitCommandLine(w.expandPercent(kid.text))...)
		case nodeRedirect:
			c.redirectCmd(kid.text, slashed(w.expand(kid.kids[0])))
		}
	}
	for len(argv) > 0 && strings.EqualFold(argv[0], "call") {
		argv = argv[1:]
	}
	switch {
	case n.kind == nodeValue:
		return c.status.and(w.eval(n.kids[0], c.streams))
	case len(argv) == 0:
		return c.status
	}
	if c.name, c.args = strings.ToLower(argv[0]), argv[1:]; w.internal(c) {
		w.note(strings.ToLower(argv[0]), argv[1:])
	} else {
		c.execWindows(argv[0], argv[1:])
	}
	return c.status
}

func (c *call) redirectCmd(operator, name string) {
	if strings.EqualFold(name, "nul") {
		name = "/dev/null"
	}
	switch {
	case strings.HasSuffix(operator, "<"):
		c.in = streamOf(c.open(Read, name))
	case operator[0] == '2':
		c.err = c.create(name)
	default:
		c.out = c.create(name)
	}
}

// internal runs a command that is cmd's own, and reports whether c is one.
func (w cmdWalker) internal(c *call) bool {
	o := slashOptions(c.args)
	switch c.name {
	case "type", "more":
		files := slices.DeleteFunc(o.operands, func(name string) bool { return strings.EqualFold(name, "nul") })
		c.show(program{}, options{operands: c.filesNamed(files, false)})
	case "find":
		runFindstr(c, program{})
	case "cd", "chdir", "pushd", "popd":
		if c.args = []string{strings.Join(o.operands, " ")}; len(o.operands) > 0 || c.name == "popd" {
			w.changeDir(c)
		}
	case "set":
		if name, value, ok := strings.Cut(strings.Join(c.args, " "), "="); ok && strings.HasPrefix(name, "/") {
			w.setEnvironment(name[strings.LastIndexByte(name, ' ')+1:], unknown)
		} else if ok {
			w.setEnvironment(name, value)
		}
	case "echo", "echo.":
		c.out.write(strings.Join(c.args, " ") + "\n")
	case "dir":
		c.status.opaque = true
		c.out.writeLater(func() string { return c.listBare(o) })
	case "del", "erase", "rd", "rmdir":
		c.touchAll(Delete, c.filesNamed(o.operands, o.has("/s") && among(c.name, "del erase")))
	case "copy", "move":
		if last := len(o.operands) - 1; last > 0 && strings.EqualFold(o.operands[last], "con") {
			c.show(program{}, options{operands: o.operands[:last]})
		} else if last > 0 {
			c.copyFiles(c.filesNamed(o.operands[:last], false), o.operands[last], c.name == "move")
		}
	case "ren", "rename":
		if len(o.operands) == 2 {
			c.rename(o.operands[0], o.operands[1])
		}
	case "mklink":
		c.touchAll(Write, o.operands[:min(1, len(o.operands))])
	case "start":
		if i := slices.IndexFunc(c.args, func(arg string) bool { return arg != "" && arg[0] != '/' }); i >= 0 {
			c.execWindows(c.args[i], c.args[i+1:])
		}
	case "exit":
		w.jump = c.name
	case "md", "mkdir", "chcp", "setlocal", "endlocal":
	default:
		return false
	}
	return true
}

// listBare returns what `dir /b` prints.
func (c *call) listBare(o options) string {
	if !o.has("/b") || len(o.operands) != 1 {
		return unknown + "\n"
	}
	pattern := o.operands[0]
	if c.isDir(resolve(c.cwd, pattern)) {
		pattern += "/*"
	}
	names := c.filesNamed([]string{pattern}, o.has("/s"))
	for i := 0; i < len(names) && !o.has("/s"); i++ {
		names[i] = path.Base(names[i])
	}
	return joinLines(names)
}
