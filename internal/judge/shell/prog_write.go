package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

func runOnOperands(c *call, p program) {
	if o := parseOptions(c.args, p.valued); p.inPlace == "" || o.has(p.inPlace) {
		c.touchAll(p.op, o.operands)
	} else {
		c.status.opaque = true
	}
}

func runToOutput(c *call, p program) {
	o := parseOptions(c.args, p.valued)
	if name, ok := o.value(p.output); ok && !o.has(p.silent) {
		c.touch(Write, name)
	}
	c.out.write(unknown + "\n")
	c.status.opaque = true
}

func runTar(c *call, p program) {
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-") {
		c.args = slices.Concat([]string{"-" + c.args[0]}, c.args[1:])
	}
	if !parseOptions(c.args, p.valued).has("-x --extract") {
		p.output = ""
	}
	runToOutput(c, p)
}

func runCopy(c *call, p program) {
	o := parseOptions(c.args, p.valued)
	sources := o.operands
	dest, intoDir := o.value("--target-directory")
	if value, ok := o.value("-t"); ok && among("-t", p.valued) {
		dest, intoDir = value, true
	}
	switch {
	case o.has(p.silent) || len(sources) == 0:
		return
	case intoDir:
	case len(sources) == 1 && c.name == "ln":
		dest, intoDir = ".", true
	case len(sources) == 1:
		return
	default:
		sources, dest = sources[:len(sources)-1], sources[len(sources)-1]
		intoDir = len(sources) > 1 || strings.HasSuffix(dest, "/") || c.isDestinationDir(o, sources[0], dest)
	}
	remote := among(c.name, "rsync scp") && strings.Index(dest, ":") > 1
	for _, source := range sources {
		if c.name == "mv" {
			c.touch(Delete, source)
		}
		target := dest
		if intoDir && (c.name != "rsync" || !strings.HasSuffix(source, "/")) {
			target += "/" + path.Base(source)
		}
		if dest == "/dev/stdout" {
			c.out.write(c.open(Read, source))
		} else if !remote && dest != "" {
			c.touch(Write, target)
		}
	}
}

// isDestinationDir reports whether dest was a folder before the copy. The disk
// shows the state after it, when the copy of a folder is itself one.
func (c *call) isDestinationDir(o options, source, dest string) bool {
	base, dir := path.Base(source), resolve(c.cwd, dest)
	if o.has("-T --no-target-directory") || c.name == "ln" && o.has("-n") || base == path.Base(dest) || !c.isDir(dir) {
		return false
	}
	if c.stat(resolve(dir, base)) != nil {
		return true
	}
	entries := c.readDir(resolve(c.cwd, source))
	for _, entry := range entries {
		if c.stat(resolve(dir, entry.Name())) == nil {
			return true
		}
	}
	return len(entries) == 0 && (path.Ext(base) != "" || c.stat(resolve(c.cwd, source)) != nil || c.name != "mv")
}

func runApplyPatch(c *call, _ program) {
	updated := ""
	for line := range strings.Lines(strings.Join(c.args, "\n") + "\n" + c.in.take().text()) {
		verb, name, _ := strings.Cut(strings.TrimRight(line, " \r\n"), ": ")
		switch verb {
		case "*** Add File", "*** Update File":
			c.touch(Write, name)
			updated = name
		case "*** Delete File":
			c.touch(Delete, name)
		case "*** Move to":
			c.touch(Delete, updated)
			c.touch(Write, name)
		}
	}
}

func runPatch(c *call, p program) {
	o := parseOptions(c.args, p.valued)
	if dir, ok := o.value(p.dir); ok {
		c.chdir(dir)
	}
	level, _ := o.value("-p")
	strip, _ := strconv.Atoi(level)
	switch {
	case o.has(p.silent):
	case len(o.operands) > 0:
		c.touch(Write, o.operands[0])
	default:
		c.applyDiff(strip)
	}
	c.status.opaque = true
}

// applyDiff records the files of a unified diff on stdin, less their first folders.
func (c *call) applyDiff(strip int) {
	previous := ""
	for line := range strings.Lines(c.in.take().text()) {
		if strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- ") {
			op, header := Write, line
			if strings.HasPrefix(line, "+++ /dev/null") {
				op, header = Delete, previous
			}
			name, _, _ := strings.Cut(strings.TrimSpace(header[4:]), "\t")
			parts := strings.SplitN(name, "/", min(max(strip, 0), maxWalkDepth)+1)
			c.touch(op, parts[len(parts)-1])
		}
		previous = line
	}
}
