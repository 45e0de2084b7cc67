package shell

import (
	"path"
	"slices"
	"strings"
)

func runWrapper(c *call, p program) {
	o := leadingOptions(c.args, p.valued)
	if p.verbs != "" {
		if len(o.operands) > 0 && among(o.operands[0], "tsx ts-node node") {
			c.status = c.spawn(o.operands)
			return
		}
		if len(o.operands) == 0 || !among(o.operands[0], p.verbs) {
			c.status.opaque = true
			c.out.write(unknown + "\n")
			return
		}
		inner := leadingOptions(o.after(1), p.valued)
		o.flags, o.operands = append(o.flags, inner.flags...), inner.operands
	}
	if dir, ok := o.value(p.dir); ok {
		c.chdir(dir)
	}
	argv := o.after(p.skip)
	for len(argv) > 0 && (argv[0] == "--" || strings.Contains(argv[0], "=")) {
		c.environ, argv = merge(c.environ, argv[:1]), argv[1:]
	}
	switch {
	case len(argv) == 0 || o.has(p.silent):
		c.status.opaque = true
		c.out.write(unknown + "\n")
	case p.verbs == "run" && path.Ext(argv[0]) == ".py":
		c.note(programName(argv[0]), argv[1:])
		c.run(c.glob(c.cwd, argv[:1])[0])
	case p.verbs == "run" && argv[0] == "-":
		c.inline(c.in.take().text(), nil, false)
	default:
		if name, _, versioned := strings.Cut(argv[0], "@"); versioned && name != "" && !strings.Contains(name, "/") {
			argv = slices.Concat([]string{name}, argv[1:])
		}
		c.status = c.spawn(argv)
	}
}

func runXargs(c *call, p program) {
	o := leadingOptions(c.args, p.valued)
	argv := o.operands
	if len(argv) == 0 {
		argv = []string{"echo"}
	}
	placeholder, replaces := o.value("-I -J")
	if o.has("-i --replace") {
		placeholder, replaces = "{}", true
	}
	items := []string{unknown}
	if in := c.in.take(); usesOperands(argv, placeholder) {
		if items = lines(in.text()); !replaces && !o.has("-0 -d --null") {
			items = strings.Fields(strings.Join(items, " "))
		}
	}
	c.in = nil
	count, _ := o.value("-n -L --max-args")
	c.forEach(argv, placeholder, items, !replaces && count != "1")
}

// runParallel gives GNU parallel's command each item after :::, or else each line of stdin.
func runParallel(c *call, p program) {
	argv, items := leadingOptions(c.args, p.valued).operands, lines(c.in.take().text())
	if i := slices.Index(argv, ":::"); i >= 0 {
		argv, items = argv[:i], argv[i+1:]
	}
	line := strings.Join(argv, " ")
	if !strings.Contains(line, "{}") {
		line += " {}"
	}
	c.forEach([]string{"sh", "-c", line}, "{}", items, false)
}

// usesOperands reports whether the names given to argv can matter, which makes
// it worth listing them.
func usesOperands(argv []string, placeholder string) bool {
	return len(argv) > 0 && (lookupProgram(programName(argv[0])).run != nil && !among(argv[0], "wc chmod ls") ||
		placeholder != "" && strings.Contains(argv[0], placeholder))
}

// forEach runs argv on items, which replace a placeholder or else are appended.
func (c *call) forEach(argv []string, placeholder string, items []string, together bool) {
	if len(items) == 0 {
		// The files may be gone, but the command still ran its script.
		items = []string{unknown}
	}
	if together {
		c.status = c.spawn(slices.Concat(argv, items))
		return
	}
	for _, item := range items {
		filled := slices.Clone(argv)
		if placeholder == "" {
			filled = append(filled, item)
		}
		for i := 0; i < len(filled) && placeholder != ""; i++ {
			if !c.spend(16 + len(item)*strings.Count(filled[i], placeholder)) {
				return
			}
			filled[i] = strings.ReplaceAll(filled[i], placeholder, item)
		}
		if c.spawn(filled); !c.spend(16 * len(filled)) {
			return
		}
	}
	c.status.opaque = true
}

func runShell(c *call, p program) {
	switch o := leadingOptions(c.args, p.valued); {
	case o.has(p.silent):
		c.status.opaque = true
	case o.has("-c") && len(o.operands) > 0:
		c.shellScript(o.operands[0], o.after(1), o.has("-e"))
	case len(o.operands) > 0 && !o.has("-s") && o.operands[0] != "-":
		c.run(o.operands[0])
	default:
		c.shellScript(c.in.take().text(), append([]string{unknown}, o.operands...), o.has("-e"))
	}
}

func runPython(c *call, p program) {
	o := leadingOptions(c.args, p.valued)
	module, ok := o.value("-m")
	switch {
	case !ok:
		runInterpreter(c, p)
	case module == "json.tool":
		c.show(program{}, options{operands: o.operands[:min(1, len(o.operands))]})
	case among(module, "pdb cProfile trace") && len(o.operands) > 0:
		c.run(o.operands[0])
	default:
		c.status.opaque = true
		c.out.write(unknown + "\n")
		if among(module, "pytest pip venv unittest py_compile") {
			return
		}
		// Only the disk tells a local module from an installed one.
		stem := strings.ReplaceAll(module, ".", "/")
		for _, name := range []string{stem + ".py", stem + "/__main__.py"} {
			if c.stat(resolve(c.cwd, name)) != nil || strings.HasPrefix(name, "scripts/") {
				c.run(name)
				return
			}
		}
	}
}

func runInterpreter(c *call, p program) {
	o := leadingOptions(c.args, p.valued)
	if len(o.operands) > 0 && among(o.operands[0], p.verbs) {
		o = leadingOptions(o.after(1), p.valued)
	}
	code, inline := o.value(p.code)
	c.status.opaque = true
	switch {
	case o.has(p.silent):
	case inline:
		if code == "e" && len(o.operands) > 0 { // node -pe CODE
			code, o.operands = o.operands[0], o.after(1)
		}
		c.inline(code, o.operands, o.has("-p --print"))
	case len(o.operands) == 0 || o.operands[0] == "-":
		c.inline(c.in.take().text(), o.after(1), false)
	case !among(c.name, "bun deno") || strings.ContainsAny(o.operands[0], "./"):
		c.run(o.operands[0])
	}
}

// runPerl also covers ruby, whose one-liners are spelled the same way.
func runPerl(c *call, p program) {
	args := slices.Clone(c.args)
	for i, arg := range args {
		if flags, _, found := strings.Cut(arg, "i."); found && strings.HasPrefix(arg, "-") {
			args[i] = flags + "i"
		}
	}
	if o := leadingOptions(args, p.valued); o.has(p.code) && o.has("-n -p -i") {
		c.show(p, o)
	} else {
		runInterpreter(c, p)
	}
}

func runGo(c *call, _ program) {
	c.status.opaque = true
	c.out.write(unknown + "\n")
	if len(c.args) == 0 || c.args[0] != "run" {
		return
	}
	if targets := leadingOptions(c.args[1:], "-tags -ldflags").operands; len(targets) > 0 {
		if name := c.glob(c.cwd, targets[:1])[0]; strings.HasSuffix(name, ".go") || strings.IndexAny(name, "./") == 0 {
			c.run(name)
		}
	}
}
