package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

const (
	gitValued    = "-n -b -B -L -S -G --source --depth --branch --author --since --grep"
	gitPatches   = "-p -u --patch"
	gitSummaries = "--stat --numstat --shortstat --name-only --name-status --summary --quiet --check --raw -s --no-patch"
)

func runGit(c *call, p program) {
	global := leadingOptions(c.args, p.valued)
	for _, f := range global.flags {
		if f.name == "-C" {
			c.chdir(f.value)
		}
	}
	c.status.opaque = true
	if len(global.operands) == 0 {
		return
	}
	if len(global.flags) > 0 {
		c.note("git", global.operands)
	}
	verb, args := global.operands[0], global.operands[1:]
	c.ranUnknown = c.ranUnknown || !known(verb)
	if among(verb, "show diff log cat-file blame grep rm mv restore checkout") {
		args = c.glob(c.cwd, args)
	}
	c.args = args
	o := parseOptions(args, gitValued)
	switch verb {
	case "rev-parse":
		if o.has("--show-toplevel") {
			c.status = status{}
			c.out.write(orUnknown(c.repoRoot()) + "\n")
			return
		}
	case "ls-files":
		c.out.writeLater(func() string { return c.listTracked(o.operands) })
		return
	case "show", "diff", "log", "cat-file":
		c.gitShow(verb, o)
	case "blame":
		if len(o.operands) > 0 {
			c.out.write(c.open(Read, o.operands[len(o.operands)-1]))
		}
	case "grep":
		c.in = nil
		grep := lookupProgram("grep")
		grep.silent += " --name-only"
		runGrep(c, grep)
	case "rm":
		if o := parseOptions(args, ""); !o.has("--cached -n --dry-run") {
			c.touchAll(Delete, o.operands)
		}
	case "mv":
		c.name = "mv"
		runCopy(c, program{silent: "-n --dry-run"})
	case "restore":
		if o := parseOptions(args, "-s --source"); !o.has("--staged -S") || o.has("--worktree -W") {
			c.touchAll(Write, o.operands)
		}
	case "checkout":
		c.touchAll(Write, pathspecs(o))
	case "clone":
		c.touchAll(Write, o.after(1))
	case "apply":
		if !o.has("--check --stat --cached") {
			c.applyDiff(1)
		}
	}
	c.out.write(unknown + "\n")
}

// repoRoot is unknown once the command has left the repository that it began in.
func (c *call) repoRoot() string {
	if _, ok := paths.Within(c.env.RepoRoot, c.cwd); ok {
		return c.env.RepoRoot
	}
	return ""
}

func (c *call) gitShow(verb string, o options) {
	patch := o.has(gitPatches)
	if verb == "cat-file" && o.has("-e -s -t") || verb == "log" && !patch {
		return
	}
	for _, operand := range o.operands {
		_, name, ok := strings.Cut(operand, ":")
		if !ok || name == "" || paths.IsAbs(operand) {
			continue
		}
		if !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../") {
			root := c.repoRoot()
			if root == "" && c.cwd == c.env.Cwd {
				root = c.cwd
			}
			name = resolve(root, name)
		}
		// The object of a folder is a listing.
		if path.Ext(name) != "" || !c.isDir(resolve(c.cwd, name)) {
			c.out.write(c.open(Read, name))
		}
	}
	if verb != "cat-file" && (patch || !o.has(gitSummaries)) {
		for _, name := range pathspecs(o) {
			c.out.write(c.open(Search, name))
		}
	}
}

// pathspecs tells paths from revisions, by "--" or else by their look.
func pathspecs(o options) []string {
	if o.dashes >= 0 {
		return o.after(o.dashes)
	}
	return slices.DeleteFunc(slices.Clone(o.operands), func(s string) bool {
		isRange := strings.Contains(strings.ReplaceAll(s, "../", ""), "..")
		isRevision := isRange || strings.ContainsAny(s, ":^@~") && !paths.IsAbs(s) || strings.HasPrefix(s, "origin/")
		return isRevision || !strings.Contains(s, ".") && strings.Count(s, "/") < 2
	})
}

// listTracked takes every file on disk to be tracked.
func (c *call) listTracked(specs []string) string {
	if len(specs) == 0 {
		specs = []string{"."}
	}
	var found []string
	for _, spec := range specs {
		root, pattern := asLiteral(spec), asGlob(spec)
		if i := strings.IndexAny(root, "*?["); i >= 0 {
			root = path.Dir(root[:i] + "x")
		}
		c.walk(resolve(c.cwd, root), maxWalkDepth, false, func(below string, isDir bool) bool {
			if name := path.Clean(root + below); !isDir && (!isGlob(pattern) || c.match(pattern, name)) {
				found = append(found, name)
			}
			return true
		})
	}
	return joinLines(found)
}
