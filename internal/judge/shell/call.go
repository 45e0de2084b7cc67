package shell

import (
	"slices"
	"strings"
)

// A call is one run of a program. It is all that the knowledge about programs
// sees of a shell, so that any dialect can make one.
type call struct {
	*trace
	place
	streams
	name string
	args []string
	// vars are the calling shell's variables, and environ the NAME=value
	// entries given to this call alone.
	vars    map[string]variable
	environ []string
	status  status
}

// exec makes c a run of argv.
func (c *call) exec(argv []string) {
	if len(argv) == 0 || !c.enter() {
		return
	}
	defer c.leave()
	typed := argv[0]
	if typed != globClass {
		typed = c.glob(c.cwd, argv[:1])[0]
	}
	c.name, c.args = programName(asLiteral(typed)), argv[1:]
	c.note(c.name, c.args)
	p := lookupProgram(c.name)
	if strings.ContainsAny(typed, `/\`) && (p.run == nil || !isInstalled(typed)) {
		if typed != c.name {
			c.note(typed, c.args)
		}
		c.run(typed)
		return
	}
	if p.run == nil {
		c.status.opaque = true
		c.out.write(unknown + "\n")
		return
	}
	if !p.keepsGlobs {
		c.args = c.glob(c.cwd, c.args)
	}
	p.run(c, p)
}

func programName(typed string) string {
	return strings.TrimSuffix(typed[strings.LastIndexAny(typed, `/\`)+1:], ".exe")
}

// isInstalled tells /usr/bin/find and .venv/bin/python from a script of the same name.
func isInstalled(typed string) bool {
	return strings.Contains(typed, "bin/") || strings.Contains(typed, "shims/") || strings.Contains(typed, "/Scripts/") || strings.HasSuffix(typed, ".exe")
}

// spawn runs another program on c's behalf.
func (c *call) spawn(argv []string) status {
	child := *c
	child.status = status{}
	child.exec(argv)
	return child.status
}

// chdir moves the program, but not its shell, to another folder.
func (c *call) chdir(dir string) { c.place = place{cwd: resolve(c.cwd, asLiteral(dir))} }

// touch records an access that the call's status depends on.
func (c *call) touch(op Op, name string) int {
	i := c.record(op, c.place, name, c.err == nil)
	if i < 0 {
		return i
	}
	c.status.deciding, c.status.final = append(c.status.deciding, i), append(c.status.final, i)
	c.status.needs = merge(c.status.needs, []string{c.accesses[i].Path})
	return i
}

func (c *call) touchAll(op Op, names []string) {
	for _, name := range names {
		c.touch(op, name)
	}
}

// open returns what a Read or Search of a file yields. The access counts only
// if that reaches the terminal.
func (c *call) open(op Op, name string) string {
	if name == "-" || name == "/dev/stdin" {
		return c.in.take().text()
	}
	text := ""
	if strings.HasPrefix(name, "/dev/fd/") {
		text = c.files[name].text()
	} else if len(c.files) > 0 {
		text = c.files[resolve(c.cwd, name)].held()
	}
	if !c.spend(len(text)) {
		return unknown
	}
	if i := c.touch(op, name); i >= 0 && text == "" {
		return content(i) + unknown + "\n"
	} else if i >= 0 {
		return blur(text+content(i)) + "\n"
	}
	if text == "" && name != "/dev/null" {
		return unknown + "\n"
	}
	return text
}

// create returns the stream that writing to a file feeds.
func (c *call) create(name string) *stream {
	switch name {
	case "/dev/stdout", "/dev/fd/1", "-":
		return c.out
	case "/dev/stderr", "/dev/fd/2":
		return c.err
	}
	i := c.touch(Write, name)
	if i < 0 {
		if known(name) {
			return nil
		}
		return new(stream)
	}
	file := new(stream)
	c.keep(c.accesses[i].Path, file)
	return file
}

// run records that a file is executed.
func (c *call) run(name string) {
	isStream := strings.HasPrefix(name, "/dev/")
	if !isStream || !c.runContent(c.open(Read, name)) {
		c.ranUnknown = c.ranUnknown || isStream
		c.touch(Run, name)
	}
	c.status.opaque = true
	c.out.write(unknown + "\n")
}

// runContent handles code that is just the content of files, as in
// `cat x | sh`, and reports whether it was.
func (c *call) runContent(code string) bool {
	sources := c.sources(code)
	if len(sources) == 0 || strings.Trim(code, unknown+contentOpen+contentClose+"0123456789 \n") != "" {
		return false
	}
	for _, i := range sources {
		if c.accesses[i].Op == Read {
			c.touch(Run, c.accesses[i].Path)
		}
	}
	c.status.opaque = true
	return true
}

// options are a program's parsed arguments.
type options struct {
	flags    []flag
	operands []string
	// dashes is the number of operands before "--", or -1.
	dashes int
}

type flag struct{ name, value string }

// parseOptions splits arguments in the GNU way. The flags listed in valued take a value.
func parseOptions(args []string, valued string) options { return scanOptions(args, valued, false) }

// leadingOptions is parseOptions for programs whose flags end at the first operand.
func leadingOptions(args []string, valued string) options { return scanOptions(args, valued, true) }

func scanOptions(args []string, valued string, leading bool) options {
	o := options{dashes: -1}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		add := func(name, value string, attached bool) {
			if !attached && among(name, valued) && i+1 < len(args) {
				i++
				value = args[i]
			}
			o.flags = append(o.flags, flag{name, value})
		}
		switch {
		case arg == "--":
			o.dashes, o.operands = len(o.operands), append(o.operands, args[i+1:]...)
			return o
		case len(arg) < 2 || arg[0] != '-':
			if leading {
				o.operands = slices.Clip(args[i:])
				return o
			}
			o.operands = append(slices.Grow(o.operands, len(args)-i), arg)
		case arg[1] == '-' || among(arg, valued):
			add(strings.Cut(arg, "="))
		default:
			for j := 1; j < min(len(arg), 32); j++ {
				name := arg[:2]
				if j > 1 {
					name = "-" + arg[j:j+1]
				}
				if among(name, valued) {
					add(name, arg[j+1:], j+1 < len(arg))
					break
				}
				add(name, "", true)
			}
		}
	}
	return o
}

// value returns the last value of any of the listed flags.
func (o options) value(names string) (string, bool) {
	for _, f := range slices.Backward(o.flags) {
		if among(f.name, names) {
			return f.value, true
		}
	}
	return "", false
}

func (o options) has(names string) bool {
	_, ok := o.value(names)
	return ok
}

// after returns the operands from the nth on.
func (o options) after(n int) []string { return o.operands[min(n, len(o.operands)):] }
