package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A findTerm is a test or an action of find. It reports whether to go on.
type findTerm func(*foundFile) bool

type foundFile struct {
	name          string
	isDir, pruned bool
}

// A findAction is -print, -delete or -exec, with the files that reached it.
type findAction struct {
	verb     string
	argv     []string
	together bool
	files    []string
}

// A finder is a parsed find expression.
type finder struct {
	*call
	rest               []string
	minDepth, maxDepth int
	actions            []*findAction
	// vague is set by a test that today's disk can't answer, such as -mtime.
	vague bool
}

func runFind(c *call, _ program) {
	f := &finder{call: c, rest: c.args, maxDepth: maxWalkDepth}
	follow := false
	for len(f.rest) > 0 && among(f.rest[0], "-L -H -P -E") {
		follow = f.next() == "-L" || follow
	}
	var roots []string
	for len(f.rest) > 0 && strings.IndexAny(f.rest[0], "-(!") != 0 {
		roots = append(roots, f.next())
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	expr := f.alternatives()
	if len(f.actions) == 0 {
		test, printer := expr, f.action(&findAction{verb: "-print"})
		expr = func(file *foundFile) bool { return test(file) && printer(file) }
	}
	walked := false
	files := func(a *findAction) []string {
		if f.vague {
			return []string{unknown}
		}
		if !walked {
			walked = true
			f.search(roots, follow, expr)
		}
		return a.files
	}
	for _, a := range f.actions {
		switch {
		case a.verb == "-delete":
			c.touchAll(Delete, files(a))
		case a.verb == "-print":
			c.out.writeLater(func() string { return joinLines(files(a)) })
		case usesOperands(a.argv, "{}") && a.together:
			c.forEach(a.argv[:len(a.argv)-1], "", files(a), true)
		case usesOperands(a.argv, "{}"):
			c.forEach(a.argv, "{}", files(a), false)
		default:
			c.spawn(a.argv)
		}
	}
	c.status = status{opaque: true}
}

func (f *finder) search(roots []string, follow bool, expr findTerm) {
	for _, root := range f.glob(f.cwd, roots) {
		f.walk(resolve(f.cwd, root), f.maxDepth, follow, func(below string, isDir bool) bool {
			file := foundFile{name: root, isDir: isDir}
			if below != "" {
				file.name = strings.TrimSuffix(root, "/") + below
			}
			if strings.Count(below, "/") >= f.minDepth && f.spend(len(f.args)) {
				expr(&file)
			}
			return !file.pruned
		})
	}
}

func (f *finder) next() string {
	if len(f.rest) == 0 {
		return ""
	}
	arg := f.rest[0]
	f.rest = f.rest[1:]
	return asLiteral(arg)
}

func (f *finder) alternatives() findTerm {
	groups := [][]findTerm{nil}
	for len(f.rest) > 0 {
		arg := f.next()
		if arg == ")" {
			break
		}
		if among(arg, "-o -or") {
			groups = append(groups, nil)
		} else {
			groups[len(groups)-1] = append(groups[len(groups)-1], f.term(arg))
		}
	}
	return func(file *foundFile) bool {
		return slices.ContainsFunc(groups, func(terms []findTerm) bool {
			return !slices.ContainsFunc(terms, func(term findTerm) bool { return !term(file) })
		})
	}
}

func (f *finder) term(arg string) findTerm {
	always := func(*foundFile) bool { return true }
	if !f.enter() {
		f.vague, f.rest = true, nil
		return always
	}
	defer f.leave()
	switch arg {
	case "(":
		return f.alternatives()
	case "!", "-not":
		inner := f.term(f.next())
		return func(file *foundFile) bool { return !inner(file) }
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		pattern := asGlob(f.next())
		f.vague = f.vague || !known(pattern)
		return func(file *foundFile) bool {
			name := file.name
			if among(arg, "-name -iname") {
				name = path.Base(name)
			}
			if arg[1] == 'i' {
				return f.match(strings.ToLower(pattern), strings.ToLower(name))
			}
			return f.match(pattern, name)
		}
	case "-type":
		kind := f.next()
		return func(file *foundFile) bool {
			return file.isDir && strings.Contains(kind, "d") || !file.isDir && strings.Contains(kind, "f")
		}
	case "-maxdepth":
		f.maxDepth, _ = strconv.Atoi(f.next())
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next())
	case "-prune":
		return func(file *foundFile) bool { file.pruned = true; return true }
	case "-print", "-print0":
		return f.action(&findAction{verb: "-print"})
	case "-delete":
		return f.action(&findAction{verb: arg})
	case "-exec", "-execdir", "-ok":
		a := &findAction{verb: "-exec"}
		for len(f.rest) > 0 {
			word := f.next()
			if a.together = word == "+" && len(a.argv) > 1; a.together || word == ";" {
				break
			}
			a.argv = append(a.argv, word)
		}
		return f.action(a)
	case "-a", "-and", "-depth", "-xdev", "-follow", "-quit", "-readable", "-true":
	default:
		f.vague = true
	}
	return always
}

func (f *finder) action(a *findAction) findTerm {
	f.actions = append(f.actions, a)
	return func(file *foundFile) bool {
		if f.spend(16) {
			a.files = append(a.files, file.name)
		}
		return true
	}
}

func runFd(c *call, p program) {
	args, argv := c.args, []string(nil)
	if i := slices.IndexFunc(args, func(s string) bool { return among(s, "-x -X --exec --exec-batch") }); i >= 0 {
		args, argv = args[:i], args[i+1:]
	}
	list := func() []string { return c.fdMatches(parseOptions(args, p.valued)) }
	switch {
	case len(argv) == 0:
		c.out.writeLater(func() string { return joinLines(list()) })
	case slices.Contains(argv, "{}"):
		c.forEach(argv, "{}", list(), false)
	default:
		c.forEach(argv, "", list(), false)
	}
}

func (c *call) fdMatches(o options) []string {
	pattern, roots := append(slices.Clip(o.operands), "")[0], o.after(1)
	if len(roots) == 0 {
		roots = []string{"."}
	}
	matches := func(name string) bool { return c.match(asGlob(pattern), name) }
	if !o.has("-g --glob") {
		re, err := regexp.Compile("(?i)" + pattern[:min(len(pattern), 256)])
		if err != nil {
			return []string{unknown}
		}
		matches = re.MatchString
	}
	extension, _ := o.value("-e --extension")
	var found []string
	for _, root := range roots {
		c.walk(resolve(c.cwd, root), maxWalkDepth, false, func(below string, isDir bool) bool {
			visible := o.has("-H -u --hidden") || !strings.Contains(below, "/.")
			if name := path.Clean(root + below); visible && !isDir && strings.HasSuffix(name, extension) && matches(path.Base(name)) {
				found = append(found, name)
			}
			return visible
		})
	}
	return found
}
