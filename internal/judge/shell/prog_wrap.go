package shell

import "slices"

// runAfterMark is for a wrapper whose own words end at one of its code flags,
// as in `mise exec node@22 -- npm test`.
func runAfterMark(c *call, p program) {
	mark := slices.IndexFunc(c.args, func(arg string) bool { return among(arg, p.code) })
	isVerb := func(arg string) bool { return among(arg, p.verbs) }
	if mark < 0 || !slices.ContainsFunc(c.args[:mark], isVerb) {
		runWrapper(c, p)
		return
	}
	if dir, ok := parseOptions(c.args[:mark], p.valued).value(p.dir); ok {
		c.chdir(dir)
	}
	c.status = c.spawn(c.args[mark+1:])
}

// runRTK follows rtk, which shortens other programs' output. Most of its
// subcommands are the names of those programs.
func runRTK(c *call, _ program) {
	argv := leadingOptions(c.args, "").operands
	if len(argv) == 0 {
		return
	}
	args := argv[1:]
	switch argv[0] {
	case "read", "json", "log":
		files := parseOptions(args, "-l -m -d --level --max-lines --tail-lines --depth").operands
		c.status = c.spawn(slices.Concat([]string{"cat"}, files))
	case "grep":
		// It takes grep's flags, but searches folders as rg does.
		c.note("grep", args)
		grep := lookupProgram("grep")
		grep.valued += " -t -g --file-type --glob --max --max-len"
		c.name = "rg"
		c.args = c.glob(c.cwd, args)
		runGrep(c, grep)
	case "proxy", "run", "err", "test", "summary":
		o := leadingOptions(args, "")
		if len(o.operands) == 1 {
			c.shellScript(o.operands[0], nil, false)
		} else {
			c.status = c.spawn(o.operands)
		}
	default:
		c.status = c.spawn(argv)
	}
}
