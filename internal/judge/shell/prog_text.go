package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

func runEcho(c *call, _ program) {
	render := func() string {
		args := c.glob(c.cwd, c.args)
		if c.name == "printf" {
			return c.printf(args)
		}
		o := options{operands: args}
		for len(o.operands) > 0 && among(o.operands[0], "-n -e -ne -en") {
			o.flags, o.operands = append(o.flags, flag{name: o.operands[0]}), o.operands[1:]
		}
		text := strings.Join(o.operands, " ")
		if o.has("-e -ne -en") {
			text = interpretEscapes(text)
		}
		if o.has("-n -ne -en") {
			return text
		}
		return text + "\n"
	}
	if slices.ContainsFunc(c.args, isGlob) && known(strings.Join(c.args, "")) {
		c.out.writeLater(render)
	} else {
		c.out.write(render())
	}
}

func (c *call) printf(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 || args[0] == "-v" {
		return ""
	}
	var b strings.Builder
	format, args := interpretEscapes(args[0]), args[1:]
	for c.spend(len(format)) {
		before := len(args)
		for rest := format; rest != ""; {
			var plain string
			plain, rest, _ = strings.Cut(rest, "%")
			b.WriteString(plain)
			if rest = strings.TrimLeft(rest, "-+ #.0123456789"); rest == "" {
				break
			}
			if rest[0] == '%' {
				b.WriteByte('%')
			} else if len(args) > 0 {
				b.WriteString(args[0])
				args = args[1:]
			}
			rest = rest[1:]
		}
		if len(args) == 0 || len(args) == before {
			break
		}
	}
	return b.String()
}

// interpretEscapes handles C's common escapes. A NUL separates as a newline does.
func interpretEscapes(s string) string {
	var b strings.Builder
	for {
		plain, rest, _ := strings.Cut(s, `\`)
		b.WriteString(plain)
		if rest == "" {
			return b.String()
		}
		if i := strings.IndexByte(`nt0r\'"`, rest[0]); i >= 0 {
			b.WriteByte("\n\t\n\r\\'\""[i])
		} else {
			b.WriteString(`\` + rest[:1])
		}
		s = rest[1:]
	}
}

// runPathTool doesn't follow links: the result names the same file either way.
func runPathTool(c *call, p program) {
	c.out.writeLater(func() string {
		if c.name == "pwd" {
			return orUnknown(c.cwd) + "\n"
		}
		names := c.glob(c.cwd, parseOptions(c.args, p.valued).operands)
		var results []string
		for _, name := range names {
			switch {
			case !known(name):
				name = unknown
			case c.name == "dirname":
				name = path.Dir(strings.TrimSuffix(name, "/"))
			case c.name == "basename" && len(names) == 2 && known(names[1]):
				return strings.TrimSuffix(path.Base(name), names[1]) + "\n"
			case c.name == "basename":
				name = path.Base(name)
			default:
				name = orUnknown(resolve(c.cwd, name))
			}
			results = append(results, name)
		}
		return joinLines(results)
	})
}

func runList(c *call, _ program) {
	o := parseOptions(c.args, "")
	c.status.opaque = true
	for _, name := range o.operands {
		if p := resolve(c.cwd, name); p != "" && !isGlob(name) {
			c.status.needs, c.status.opaque = merge(c.status.needs, []string{p}), false
		}
	}
	if c.err == nil {
		c.status.needs, c.status.tested = nil, c.status.needs
	}
	c.out.writeLater(func() string {
		if o.has("-l -R") {
			return unknown + "\n"
		}
		names := c.glob(c.cwd, o.operands)
		if len(names) == 0 {
			names = []string{"."}
		}
		var found, absent []string
		for _, name := range names {
			p := resolve(c.cwd, name)
			switch info := c.stat(p); {
			case p == "":
				found = append(found, unknown)
			case info == nil:
				absent = append(absent, name)
			case !info.IsDir() || o.has("-d"):
				found = append(found, name)
			default:
				for _, entry := range c.readDir(p) {
					if entry.Name()[0] != '.' || o.has("-a -A") {
						found = append(found, unmarked(entry.Name()))
					}
				}
			}
		}
		if len(found) == 0 && len(absent) == 1 && !strings.Contains(absent[0], "*") {
			// It may have been there when the command ran.
			found = absent
		}
		return joinLines(found)
	})
}

// runHarmless is for programs that hardly ever fail, and show no content.
func runHarmless(c *call, _ program) { c.out.write(unknown + "\n") }

func runTest(c *call, _ program) {
	switch args := c.args; {
	case c.name == "[" && len(args) > 0:
		c.status = testStatus(c.cwd, args[:len(args)-1])
	case c.name == "test":
		c.status = testStatus(c.cwd, args)
	default:
		c.status = certainly(c.name != "false")
	}
}

func testStatus(cwd string, args []string) status {
	negated := len(args) > 1 && args[0] == "!"
	if negated {
		args = args[1:]
	}
	result := status{opaque: true}
	switch {
	case !known(strings.Join(args, "")):
	case len(args) == 1:
		result = certainly(args[0] != "")
	case len(args) == 2 && among(args[0], "-n -z"):
		result = certainly((args[1] == "") == (args[0] == "-z"))
	case len(args) == 2 && among(args[0], "-e -f -d -r -s -x -w"):
		if p := paths.Resolve(cwd, asLiteral(args[1])); p != "" {
			result = status{tested: []string{p}}
		}
	case len(args) == 3 && among(args[1], "= == !="):
		result = certainly((args[0] == args[2]) != (args[1] == "!="))
	}
	if negated {
		return result.not()
	}
	return result
}
