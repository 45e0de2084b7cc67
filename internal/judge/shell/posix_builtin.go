package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) simple(cmd *syntax.CallExpr, io streams) status {
	w.substituted = status{}
	argv := w.fields(cmd.Args)
	if len(argv) == 0 {
		for _, a := range cmd.Assigns {
			w.assign(a)
		}
		return w.substituted
	}
	var environ []string
	for _, a := range cmd.Assigns {
		if a.Name != nil {
			environ = append(environ, a.Name.Value+"="+w.word(a.Value))
		}
	}
	for len(argv) > 1 && among(argv[0], "builtin command") && among(argv[1], "cd pushd popd source .") {
		argv = argv[1:]
	}
	if body := w.funcs[argv[0]]; body != nil {
		w.note(argv[0], argv[1:])
		return w.function(body, argv[1:], io)
	}
	c := w.newCall(w.place, io)
	c.environ, c.vars = environ, w.vars
	if len(argv) > 3 && argv[0] == "printf" && argv[1] == "-v" {
		w.set(argv[2], w.bounded(c.printf(argv[3:])))
		return status{}
	}
	if builtin := w.builtin(argv[0]); builtin != nil {
		c.name, c.args = argv[0], argv[1:]
		w.note(c.name, c.args)
		builtin(c)
		return c.status
	}
	c.exec(argv)
	if argv[0] == "exec" && len(argv) > 1 {
		w.jump = "exit"
	}
	return c.status
}

// builtin returns a command that changes the shell itself, or nil.
func (w *walker) builtin(name string) func(*call) {
	switch name {
	case "cd", "pushd", "popd":
		return w.changeDir
	case "exit", "return", "break", "continue":
		return func(c *call) { w.jump, c.status = c.name, certainly(len(c.args) == 0 || c.args[0] == "0") }
	case "eval":
		return func(c *call) {
			if source := asLiteral(strings.Join(c.args, " ")); !c.runContent(source) {
				c.status = w.script(source, c.streams)
			}
		}
	case "trap":
		// The handler runs later, so what it changes in the shell is dropped.
		return func(c *call) {
			if operands := leadingOptions(c.args, "").operands; len(operands) > 1 && operands[0] != "-" {
				w.subshell(func() status { return w.script(asLiteral(operands[0]), c.streams) })
			}
		}
	case "source", ".":
		return func(c *call) {
			if args := w.glob(w.cwd, c.args); len(args) > 0 {
				c.run(args[0])
			}
		}
	case "read", "mapfile", "readarray":
		return w.read
	case "set":
		return w.setOptions
	case "shift":
		return func(*call) {
			if len(w.args) > 1 {
				w.args = slices.Concat(w.args[:1], w.args[2:])
			}
		}
	case "unset":
		return func(c *call) {
			for _, name := range c.args {
				w.set(name)
			}
		}
	}
	return nil
}

func (w *walker) changeDir(c *call) {
	operands := w.glob(w.cwd, parseOptions(c.args, "").operands)
	var target string
	switch {
	case c.name == "popd":
		if len(w.dirs) == 0 {
			return
		}
		target, w.dirs = w.dirs[len(w.dirs)-1], slices.Clip(w.dirs[:len(w.dirs)-1])
	case len(operands) == 0:
		target = w.env.Home
	case operands[0] == "-":
		target = w.previous
	default:
		if target = resolve(w.cwd, operands[0]); target != "" {
			c.status.needs = []string{target}
		}
	}
	if c.name == "pushd" {
		w.dirs = append(w.dirs, w.cwd)
	}
	w.previous, w.place = w.cwd, place{cwd: target, entered: c.status.needs}
	w.changes++
}

func (w *walker) read(c *call) {
	valued := "-d -n -N -p -t -u"
	if c.name != "read" {
		valued = "-d -n -s -u"
	}
	o := parseOptions(c.args, valued)
	if fd, ok := o.value("-u"); ok {
		c.in = w.files["/dev/fd/"+fd]
	}
	text := c.in.take().text()
	if c.name != "read" {
		w.set(append(o.operands, "MAPFILE")[0], lines(text)...)
		return
	}
	line, rest, _ := strings.Cut(text, "\n")
	c.in.write(rest)
	c.status = certainly(text != "")
	if len(o.operands) == 0 {
		o.operands = []string{"REPLY"}
	}
	if o.has("-a") {
		w.set(o.operands[0], strings.Fields(line)...)
		return
	}
	separators := " \t"
	for _, entry := range c.environ {
		if value, ok := strings.CutPrefix(entry, "IFS="); ok {
			separators = value
		}
	}
	for i, name := range o.operands {
		value := strings.Trim(line, separators)
		if end := strings.IndexAny(value, separators); !known(value) {
			value = blur(value)
		} else if line = ""; end >= 0 && i < len(o.operands)-1 {
			value, line = value[:end], value[end+1:]
		}
		w.set(name, value)
	}
}

func (w *walker) setOptions(c *call) {
	for i, arg := range c.args {
		switch {
		case arg == "pipefail" && i > 0:
			w.pipefail = strings.HasPrefix(c.args[i-1], "-")
		case arg == "--":
			w.args = append([]string{unknown}, w.glob(w.cwd, c.args[i+1:])...)
			return
		case strings.IndexAny(arg, "-+") == 0 && strings.Contains(arg, "e"):
			w.errexit = arg[0] == '-'
		}
	}
}

func (w *walker) function(body *syntax.Stmt, args []string, io streams) status {
	outerArgs, outerLocals, outerGuard := w.args, w.shadowed, w.guard
	w.args, w.shadowed = append([]string{unknown}, w.glob(w.cwd, args)...), map[string]variable{}
	result := w.stmt(body, io)
	for name, v := range w.shadowed {
		w.store(name, v)
	}
	w.args, w.shadowed, w.guard = outerArgs, outerLocals, outerGuard
	if w.jump == "return" {
		w.jump = ""
	}
	return result
}

func (w *walker) positional() []string { return w.args[min(1, len(w.args)):] }

func (w *walker) store(name string, v variable) {
	if w.vars == nil {
		w.vars = map[string]variable{}
	}
	w.vars[name] = v
	w.changes++
}

func (w *walker) set(name string, values ...string) {
	w.store(name, variable{values: values[:min(len(values), maxWords)], exported: w.vars[name].exported})
}

func (w *walker) assign(a *syntax.Assign) {
	if a.Name == nil || a.Naked {
		return
	}
	name := a.Name.Value
	old := w.vars[name].values
	w.spend(16 * len(old))
	switch {
	case a.Array != nil:
		var values []string
		if a.Append {
			values = slices.Clone(old)
		}
		for _, element := range a.Array.Elems {
			if key, ok := element.Index.(*syntax.Word); ok {
				w.set(name+"["+w.word(key), w.word(element.Value))
			}
			if element.Value != nil {
				values = append(values, w.glob(w.cwd, w.fields([]*syntax.Word{element.Value}))...)
			}
		}
		w.set(name, values...)
	case a.Index != nil:
		values := slices.Clone(old)
		if i, ok := w.number(a.Index); ok && i >= 0 && i < len(values) {
			values[i] = w.word(a.Value)
		} else {
			values = append(values, w.word(a.Value))
		}
		w.set(name, values...)
	case a.Append && len(old) > 0:
		w.set(name, w.bounded(old[0]+w.word(a.Value)))
	default:
		w.set(name, w.word(a.Value))
	}
}

func (w *walker) declare(clause *syntax.DeclClause) {
	for _, a := range clause.Args {
		if a.Name == nil {
			continue
		}
		name := a.Name.Value
		if _, saved := w.shadowed[name]; !saved && w.shadowed != nil && clause.Variant.Value != "export" {
			w.shadowed[name] = w.vars[name]
		}
		w.assign(a)
		if v, ok := w.vars[name]; ok && clause.Variant.Value == "export" {
			w.store(name, variable{values: v.values, exported: true})
		}
	}
}

// number evaluates the simplest arithmetic: a literal or a variable, perhaps negative.
func (w *walker) number(x syntax.ArithmExpr) (int, bool) {
	sign := 1
	if unary, ok := x.(*syntax.UnaryArithm); ok && unary.Op == syntax.Minus {
		sign, x = -1, unary.X
	}
	word, ok := x.(*syntax.Word)
	if !ok {
		return 0, false
	}
	text := w.word(word)
	if values := w.vars[text].values; len(values) == 1 {
		text = values[0]
	}
	n, err := strconv.Atoi(text)
	return sign * n, err == nil
}

// testExpr evaluates [[ x ]].
func (w *walker) testExpr(x syntax.TestExpr) status {
	if !w.enter() {
		return status{opaque: true}
	}
	defer w.leave()
	switch x := x.(type) {
	case *syntax.Word:
		return testStatus(w.cwd, []string{w.word(x)})
	case *syntax.ParenTest:
		return w.testExpr(x.X)
	case *syntax.UnaryTest:
		if x.Op == syntax.TsNot {
			return w.testExpr(x.X).not()
		}
		if word, ok := x.X.(*syntax.Word); ok {
			return testStatus(w.cwd, []string{x.Op.String(), w.word(word)})
		}
	case *syntax.BinaryTest:
		switch op := x.Op.String(); op {
		case "&&":
			return w.testExpr(x.X).and(w.testExpr(x.Y))
		case "||":
			return w.testExpr(x.X).or(w.testExpr(x.Y))
		case "=", "==", "!=":
			left, _ := x.X.(*syntax.Word)
			right, _ := x.Y.(*syntax.Word)
			if subject, pattern := w.word(left), w.pattern(right); known(subject) && known(pattern) {
				return certainly(w.match(pattern, subject) != (op == "!="))
			}
		}
	}
	return status{opaque: true}
}

// shellScript walks source in a new POSIX shell, whose $0, $1… are args.
func (c *call) shellScript(source string, args []string, errexit bool) {
	if c.runContent(source) {
		return
	}
	w := c.arena.walkers.next()
	w.trace, w.scope = c.trace, scope{place: c.place, args: args, errexit: errexit}
	c.export(w, func(name string) string { return name })
	outer := c.guard
	c.status = w.script(source, c.streams)
	c.guard = outer
}

// export gives a new shell the environment of c, with each name as that shell spells it.
func (c *call) export(w *walker, spell func(string) string) {
	c.spend(64 * len(c.vars))
	for name, v := range c.vars {
		if v.exported {
			w.store(spell(name), v)
		}
	}
	for _, entry := range c.environ {
		name, value, _ := strings.Cut(entry, "=")
		w.store(spell(name), variable{values: []string{value}, exported: true})
	}
}
