package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func runReader(c *call, p program) { c.show(p, parseOptions(c.args, p.valued)) }

// show is what readers have in common: the files, or else stdin, go to stdout.
func (c *call) show(p program, o options) {
	files := p.files(o)
	if o.has(p.inPlace) {
		c.touchAll(Write, files)
		return
	}
	if name, ok := o.value(p.output); ok {
		c.out = c.create(name)
	}
	if o.has(p.silent) {
		c.out = nil
	}
	if len(files) == 0 {
		c.filter(func(list []string) []string { return filterLines(c.name, o, list) })
	}
	for _, name := range files {
		if name != "" && name[0] != '+' {
			c.out.write(c.open(Read, name))
		}
	}
	if strings.HasSuffix(c.name, "diff") {
		// Its status says whether the files differ.
		c.status = status{opaque: true}
	}
}

// filter passes stdin on. Content stays content; lines of plain text are edited
// only if something comes to need them.
func (c *call) filter(edit func([]string) []string) {
	in := c.in.take()
	if held := in.held(); !c.spend(len(held)) || strings.Contains(held, contentOpen) {
		c.out.write(blur(held) + "\n")
		return
	}
	c.out.writeLater(func() string {
		if !c.enter() {
			return unknown
		}
		defer c.leave()
		text := in.text()
		if !c.spend(len(text)) || !known(text) {
			return unknown + "\n"
		}
		return joinLines(edit(lines(text)))
	})
}

// filterLines models the filters that commonly stand between a listing and its use.
func filterLines(name string, o options, list []string) []string {
	switch name {
	case "cat", "uniq":
		return list
	case "tr":
		if len(o.operands) == 2 && among(o.operands[0], `\n \0`) {
			return list
		}
	case "sort":
		slices.Sort(list)
		if o.has("-r") {
			slices.Reverse(list)
		}
		return list
	case "head", "tail":
		count, ok := o.value("-n --lines")
		if !ok {
			for _, f := range o.flags {
				count += strings.TrimPrefix(f.name, "-")
			}
		}
		if count == "" {
			count = "10"
		}
		if n, err := strconv.ParseUint(count, 10, 31); err == nil && name == "head" {
			return list[:min(int(n), len(list))]
		} else if err == nil {
			return list[max(0, len(list)-int(n)):]
		}
	}
	return []string{unknown}
}

func runSed(c *call, p program) {
	args := slices.Clone(c.args)
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-i" && i+1 < len(args) && among(args[i+1]+"|", "| .bak| .orig|"):
			args = slices.Delete(args, i+1, i+2) // BSD's backup suffix
		case strings.HasPrefix(args[i], "-i"):
			args[i] = "-i"
		}
	}
	o := parseOptions(args, p.valued)
	if script, ok := o.value("-f --file"); ok {
		c.touch(Run, script)
	}
	if o.has("-n") && len(o.operands) > 0 && o.operands[0] == "$=" {
		c.out = nil
	}
	c.show(p, o)
}

func runAwk(c *call, p program) {
	o := parseOptions(c.args, p.valued)
	if script, ok := o.value("-f"); ok {
		c.touch(Run, script)
	} else if len(o.operands) > 0 {
		// A script that has only an END block counts or sums.
		if script := strings.TrimSpace(o.operands[0]); strings.HasPrefix(script, "END") && !strings.Contains(script, "$") {
			c.out = nil
		}
	}
	if first := len(o.operands) - len(p.files(o)); first < len(o.operands) {
		isAssignment := func(s string) bool { return strings.Contains(s, "=") }
		o.operands = append(o.operands[:first], slices.DeleteFunc(o.operands[first:], isAssignment)...)
	}
	c.show(p, o)
}

func runJQ(c *call, p program) {
	var args []string
	for i := 0; i < len(c.args); i++ {
		if among(c.args[i], "--arg --argjson --slurpfile --rawfile") {
			i += 2
		} else if i > 0 || !among(c.args[i], "e eval") {
			args = append(args, c.args[i])
		}
	}
	o := parseOptions(args, p.valued)
	if len(o.operands) > 0 && o.operands[0] == "empty" {
		c.out = nil
	}
	c.show(p, o)
}

func runGrep(c *call, p program) {
	o := parseOptions(c.args, p.valued)
	files := p.files(o)
	recursive := among(c.name, "rg ag ack git") && c.in == nil || o.has(grepRecursive)
	if len(files) == 0 && recursive {
		files = []string{"."}
	}
	switch {
	case o.has("-l --files-with-matches --files"):
		c.out.writeLater(func() string { return c.listSearched(o, files) })
	case o.has(p.silent):
		c.out.write(unknown + "\n")
	case len(files) == 0:
		c.mayDrop(c.in.held())
		c.filter(func(list []string) []string { return grepLines(o, list) })
	default:
		first := len(c.accesses)
		for _, name := range files {
			c.out.write(c.open(Search, name))
		}
		for i := first; i < len(c.accesses); i++ {
			c.accesses[i].Unnamed = len(files) == 1 && !o.has("-H -r -R") || o.has("-h --no-filename")
		}
	}
	c.status.opaque = true
}

// listSearched returns what `rg --files` prints. Which files match a pattern is
// known only where a single one is searched.
func (c *call) listSearched(o options, roots []string) string {
	var found []string
	glob, limited := o.value("-g --glob --include")
	glob = strings.TrimPrefix(glob, "**/")
	for _, root := range roots {
		c.walk(resolve(c.cwd, root), maxWalkDepth, false, func(below string, isDir bool) bool {
			name := strings.TrimSuffix(root, "/") + below
			if !isDir && (!limited || c.match(asGlob(strings.TrimPrefix(glob, "!")), path.Base(name)) != strings.HasPrefix(glob, "!")) {
				found = append(found, name)
			}
			return c.name != "rg" || o.has("--hidden -u -.") || !strings.Contains(below, "/.")
		})
	}
	if len(found) > 1 && !o.has("--files") {
		return unknown + "\n"
	}
	return joinLines(found)
}

func grepLines(o options, list []string) []string {
	pattern, ok := o.value("-e")
	if !ok && len(o.operands) > 0 {
		pattern = o.operands[0]
	}
	pattern = strings.ReplaceAll(pattern, `\|`, "|")
	if o.has("-F") {
		pattern = regexp.QuoteMeta(pattern)
	}
	if o.has("-i") {
		pattern = "(?i)" + pattern
	}
	if !known(pattern) || len(pattern) > 256 || o.has("-o -n -f") {
		return []string{unknown}
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return []string{unknown}
	}
	invert := o.has("-v")
	return slices.DeleteFunc(list, func(line string) bool { return re.MatchString(line) == invert })
}

func runTee(c *call, _ program) {
	held := c.in.held()
	for _, name := range parseOptions(c.args, "").operands {
		c.create(name).write(held)
	}
	c.filter(func(list []string) []string { return list })
}

func runDD(c *call, _ program) {
	source := "-"
	for _, arg := range c.args {
		if name, ok := strings.CutPrefix(arg, "if="); ok {
			source = name
		} else if name, ok := strings.CutPrefix(arg, "of="); ok {
			c.out = c.create(name)
		}
	}
	c.out.write(c.open(Read, source))
}
