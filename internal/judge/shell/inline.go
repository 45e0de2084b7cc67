package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// fileWords are parts of the names of every function that inline code is followed for.
const fileWords = "open read write File subprocess system exec spawn run shutil remove unlink rm rename require touch stdin"

// A snippet follows paths and file content through a few lines of Python,
// JavaScript or Ruby. It reads each statement once, and knows no control flow
// but for a loop over a list.
type snippet struct {
	*call
	tokens []token
	names  map[string][]string
	argv   []string
	// last is the value of the latest expression.
	last string
}

// inline follows code given to an interpreter. With echo, its value is printed.
func (c *call) inline(code string, args []string, echo bool) {
	c.status.opaque = true
	c.out.write(unknown + "\n")
	mentions := func(word string) bool { return strings.Contains(code, word) }
	if c.runContent(code) || !slices.ContainsFunc(strings.Fields(fileWords), mentions) || !c.spend(8*len(code)) {
		return
	}
	s := &snippet{call: c, names: map[string][]string{}, argv: append([]string{unknown}, args...)}
	for _, s.tokens = range splitStatements(code, !among(c.name, "node nodejs bun deno tsx ts-node zx")) {
		s.sequence("")
	}
	if echo {
		c.out.write(blur(s.last))
	}
}

func (s *snippet) peek(n int) token {
	if n < len(s.tokens) {
		return s.tokens[n]
	}
	return token{}
}

func (s *snippet) skip(n int) { s.tokens = s.tokens[min(n, len(s.tokens)):] }

// sequence evaluates up to a closing bracket, and returns the values between
// its commas. A list among them gives each of its items.
func (s *snippet) sequence(closer string) []string {
	var values, current, targets []string
	flush := func() {
		for _, name := range targets {
			s.names[name] = current
		}
		values, current, targets = append(values, current...), nil, nil
	}
	for len(s.tokens) > 0 && s.spend(16) {
		switch t := s.peek(0); {
		case t.is(closer):
			s.skip(1)
			flush()
			return values
		case t.is(", : ; {"):
			s.skip(1)
			flush()
		case t.is("const let var with await return new if else"):
			s.skip(1)
		case t.is("as"):
			s.names[s.peek(1).text] = current
			s.skip(2)
		case t.is("for"):
			flush()
			for s.skip(1); len(s.tokens) > 0 && !s.peek(0).is("in of"); s.skip(1) {
				if s.peek(0).isName() {
					targets = append(targets, s.peek(0).text)
				}
			}
			s.skip(1)
		case t.isName() && s.peek(1).is("=") && !s.peek(2).is("= >"):
			s.skip(2)
			if closer != "" && !t.is("mode file args") {
				s.names[t.text] = s.expression()
			} else {
				targets = append(targets, t.text)
			}
		case t.isName() || t.isString || t.nesting() > 0:
			next := s.expression()
			if len(current) > 0 {
				next = []string{blur(strings.Join(current, "") + strings.Join(next, ""))}
			}
			current = next
			s.last = strings.Join(current, "")
		default:
			s.skip(1)
		}
	}
	flush()
	return values
}

// expression evaluates operands joined by + or, for paths, by /.
func (s *snippet) expression() []string {
	if s.steps--; !s.enter() { // the code's size already bounds the steps
		s.tokens = nil
		return nil
	}
	defer s.leave()
	values := s.operand()
	for s.peek(0).is("+ /") {
		join := func(a, b string) string { return a + b }
		if s.peek(0).text == "/" {
			join = joinPath
		}
		s.skip(1)
		values = s.combine(values, s.operand(), join)
	}
	return values
}

func joinPath(a, b string) string {
	if paths.IsAbs(b) {
		return b
	}
	return a + "/" + b
}

func (s *snippet) combine(left, right []string, join func(a, b string) string) []string {
	var all []string
	for _, a := range left {
		for _, b := range right {
			if !s.spend(16 + len(a) + len(b)) {
				return nil
			}
			all = append(all, join(a, b))
		}
	}
	return all
}

// operand evaluates a literal or a name, with the calls and subscripts after it.
func (s *snippet) operand() []string {
	t, name := s.peek(0), ""
	s.skip(1)
	var values []string
	switch {
	case t.isString:
		values = s.fill(t)
	case t.is("("):
		values = s.sequence(")")
	case t.is("["):
		values = s.sequence("]")
	case t.is("puts"):
		s.out.write(blur(strings.Join(s.expression(), "")))
	default:
		name, values = t.text, s.names[t.text]
	}
	owner := ""
	for s.spend(16 * len(values)) {
		switch {
		case s.peek(0).is(".") && s.peek(1).isName():
			owner, name = name, s.peek(1).text
			s.skip(2)
			if !s.peek(0).is("(") {
				values = s.attribute(name, values)
			}
		case s.peek(0).is("("):
			s.skip(1)
			values = s.invoke(owner, name, values, s.sequence(")"))
			owner, name = "", ""
		case s.peek(0).is("["):
			s.skip(1)
			key := s.peek(0).text
			s.sequence("]")
			if i, err := strconv.Atoi(key); name == "argv" && err == nil && i >= 0 && i < len(s.argv) {
				values = s.argv[i : i+1]
			} else {
				values = s.attribute(key, values)
			}
		case len(values) == 0:
			return []string{unknown}
		default:
			return values
		}
	}
	return nil
}

func (s *snippet) attribute(name string, of []string) []string {
	switch {
	case name == "HOME":
		return []string{orUnknown(s.env.Home)}
	case name == "stdin":
		return []string{blur(s.in.held())}
	case name == "parent" && len(of) == 1 && known(of[0]):
		return []string{path.Dir(of[0])}
	case name == "length" || len(of) == 0:
		return nil
	}
	return []string{blur(strings.Join(of, ""))}
}

// fill returns a string's value, with the names in a template replaced.
func (s *snippet) fill(t token) []string {
	if !t.template {
		return []string{t.text}
	}
	values, concat := []string{""}, func(a, b string) string { return a + b }
	for rest := t.text; rest != ""; {
		plain, inner, found := strings.Cut(rest, "{")
		inner, rest, _ = strings.Cut(inner, "}")
		values = s.combine(values, []string{strings.TrimSuffix(plain, "$")}, concat)
		if found {
			outer := s.tokens
			s.tokens = splitStatements(inner, true)[0]
			values = s.combine(values, s.expression(), concat)
			s.tokens = outer
		}
	}
	return values
}

// invoke models a call of owner.name(args), where receiver is the owner's value.
func (s *snippet) invoke(owner, name string, receiver, args []string) []string {
	if len(receiver) == 1 && receiver[0] == unknown {
		receiver = nil
	}
	first, everything := args[:min(1, len(args))], strings.Join(receiver, "")+strings.Join(args, "")
	if !s.spend(len(everything)) {
		return nil
	}
	switch name {
	case "print", "pprint", "log", "error":
		s.out.write(blur(everything))
	case "len", "sum", "md5", "sha256", "count", "includes", "exists", "startswith", "stat":
	case "home", "homedir":
		return []string{orUnknown(s.env.Home)}
	case "cwd", "getcwd":
		return []string{orUnknown(s.cwd)}
	case "Path", "str", "join", "joinpath", "resolve", "abspath", "expanduser", "absolute", "sorted":
		return s.buildPath(name, receiver, args)
	case "glob", "rglob":
		if name == "rglob" {
			receiver = s.combine(receiver, []string{"**"}, joinPath)
		}
		if len(receiver) > 0 {
			first = s.combine(receiver, first, joinPath)
		}
		return s.glob(s.cwd, s.combine(first, []string{""}, func(a, _ string) string { return asGlob(a) }))
	case "open", "openSync":
		if len(receiver) > 0 {
			args = slices.Concat(receiver, args)
		}
		if n := len(args) - 1; n > 0 && len(args[n]) <= 3 && strings.Trim(args[n], "rwaxbt+") == "" {
			if strings.ContainsAny(args[n], "wax+") {
				s.touchAll(Write, args[:n])
				return nil
			}
			args = args[:n]
		}
		return s.readAll(args)
	case "read_text", "read_bytes":
		return s.readAll(receiver)
	case "readFileSync", "readFile", "readTextFile", "readTextFileSync":
		return s.readAll(first)
	case "write_text", "write_bytes", "touch":
		s.touchAll(Write, receiver)
	case "writeFileSync", "writeFile", "appendFileSync", "appendFile", "writeTextFile":
		s.touchAll(Write, first)
	case "unlink", "unlinkSync", "rmSync", "rmtree":
		s.touchAll(Delete, slices.Concat(receiver, first))
	case "exec", "execSync", "execFileSync", "spawnSync", "spawn", "system", "popen", "Popen", "run", "call", "check_call", "check_output":
		return s.subprocess(owner, name, args)
	case "run_path":
		s.touchAll(Run, first)
	case "require":
		if len(first) == 1 && strings.IndexAny(first[0], "./") == 0 {
			if path.Ext(first[0]) == ".json" {
				return s.readAll(first)
			}
			s.touch(Run, first[0])
		}
	default:
		return s.invokeQualified(owner+"."+name, args, everything)
	}
	return nil
}

// invokeQualified models the calls whose bare names are too common to go by.
func (s *snippet) invokeQualified(name string, args []string, everything string) []string {
	switch {
	case len(args) == 0:
	case name == "stdout.write":
		s.out.write(blur(everything))
	case name == "File.read":
		return s.readAll(args[:1])
	case name == "File.write":
		s.touch(Write, args[0])
	case name == "os.remove":
		s.touch(Delete, args[0])
	case name == "os.chdir" || name == "process.chdir":
		s.chdir(args[0])
	case len(args) > 1 && among(name, "shutil.move os.rename os.replace fs.renameSync"):
		s.touch(Delete, args[0])
		s.touch(Write, args[1])
	case len(args) > 1 && among(name, "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree fs.copyFileSync fs.cpSync"):
		s.touch(Write, args[1])
	}
	return []string{blur(everything)}
}

func (s *snippet) buildPath(name string, receiver, args []string) []string {
	values := receiver
	if name == "sorted" || len(receiver) == 0 && len(args) > 1 && name == "Path" && path.Ext(args[0]) != "" {
		return args
	}
	for _, arg := range args {
		if len(values) == 0 {
			values = []string{arg}
		} else {
			values = s.combine(values, []string{arg}, joinPath)
		}
	}
	if name == "expanduser" && len(values) == 1 && strings.HasPrefix(values[0], "~") {
		return []string{orUnknown(s.env.Home) + values[0][1:]}
	}
	return values
}

func (s *snippet) readAll(names []string) []string {
	var b strings.Builder
	for _, name := range names {
		b.WriteString(s.open(Read, name))
	}
	return []string{blur(b.String())}
}

func (s *snippet) subprocess(owner, name string, args []string) []string {
	if len(args) == 0 || name == "exec" && owner == "" && s.runContent(args[0]) {
		return nil
	}
	child := *s.call
	child.status = status{}
	if among(name, "check_output popen execSync execFileSync spawnSync") {
		child.out = new(stream)
	}
	switch {
	case strings.Contains(args[0], " ") && known(args[0]):
		child.shellScript(args[0], nil, false)
	case !known(args[0]): // sys.executable, process.execPath
		child.exec(slices.Concat([]string{s.name}, args[1:]))
	default:
		child.exec(args)
	}
	if child.out == s.out {
		return nil
	}
	return []string{blur(child.out.held())}
}
