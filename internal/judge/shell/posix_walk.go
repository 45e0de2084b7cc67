package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A walker follows a POSIX shell through a script.
type walker struct {
	*trace
	scope
	// jump is the exit, return, break or continue that is under way.
	jump string
	// shadowed holds the outer values of the current function's locals.
	shadowed map[string]variable
	// stderr is where command substitutions send their errors.
	stderr *stream
	// substituted is the status of the latest command substitution.
	substituted status
}

// A scope is the state that a subshell copies.
type scope struct {
	place
	previous          string
	dirs, args        []string
	vars              map[string]variable
	funcs             map[string]*syntax.Stmt
	errexit, pipefail bool
	// changes counts assignments and changes of folder.
	changes int
}

type variable struct {
	values   []string
	exported bool
	// objects is the value of a PowerShell variable.
	objects []object
}

// snapshot returns a copy of the scope, to restore later.
func (w *walker) snapshot() scope {
	s := w.scope
	w.spend(64 * (len(s.vars) + len(s.funcs)))
	s.vars, s.funcs, s.dirs = maps.Clone(s.vars), maps.Clone(s.funcs), slices.Clip(s.dirs)
	return s
}

func (w *walker) subshell(body func() status) status {
	saved, guard := w.snapshot(), w.guard
	result := body()
	w.scope, w.guard, w.jump = saved, guard, ""
	return result
}

func (w *walker) script(source string, io streams) status {
	if !w.spend(16 * len(source)) {
		return status{opaque: true}
	}
	// The parser skips NUL bytes, so the unknown is spelled as no access's content.
	stmts, err := parse(strings.ReplaceAll(source, unknown, contentOpen+contentClose), w.arena)
	result := w.list(stmts, io)
	if err != nil {
		w.fail(err)
		return status{opaque: true}
	}
	return result
}

func (w *walker) list(stmts []*syntax.Stmt, io streams) status {
	var result status
	for _, stmt := range stmts {
		if w.jump != "" {
			break
		}
		_, chain := stmt.Cmd.(*syntax.BinaryCmd)
		next := w.stmt(stmt, io)
		if !w.errexit || chain || stmt.Negated {
			result = next
			continue
		}
		result = result.and(next)
		w.guard = w.guard.after(status{needs: next.needs, opaque: next.opaque && !next.negated}, true)
	}
	return result
}

func (w *walker) stmt(stmt *syntax.Stmt, io streams) status {
	if stmt == nil || !w.enter() {
		return status{opaque: true}
	}
	defer w.leave()
	w.stderr = io.err
	opened := w.redirect(stmt.Redirs, &io)
	if stmt.Background {
		w.subshell(func() status { return w.command(stmt.Cmd, io) })
		return status{}
	}
	result := w.command(stmt.Cmd, io)
	result = opened.and(result)
	if stmt.Negated {
		return result.not()
	}
	return result
}

func (w *walker) command(cmd syntax.Command, io streams) status {
	switch cmd := cmd.(type) {
	case nil:
		return status{}
	case *syntax.CallExpr:
		return w.simple(cmd, io)
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			return w.pipeline(cmd, io)
		}
		return w.chain(cmd, io)
	case *syntax.Block:
		return w.list(cmd.Stmts, io)
	case *syntax.Subshell:
		return w.subshell(func() status { return w.list(cmd.Stmts, io) })
	case *syntax.IfClause:
		return w.ifClause(cmd, io)
	case *syntax.ForClause:
		return w.forClause(cmd, io)
	case *syntax.WhileClause:
		return w.whileClause(cmd, io)
	case *syntax.CaseClause:
		return w.caseClause(cmd, io)
	case *syntax.DeclClause:
		w.declare(cmd)
		return status{}
	case *syntax.TestClause:
		return w.testExpr(cmd.X)
	case *syntax.TimeClause:
		return w.stmt(cmd.Stmt, io)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			if w.funcs == nil {
				w.funcs = map[string]*syntax.Stmt{}
			}
			w.funcs[cmd.Name.Value] = cmd.Body
		}
		return status{}
	}
	return status{opaque: true}
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// links flattens a pipeline or an and-or list, which the parser nests to the left.
func links(cmd *syntax.BinaryCmd) []*syntax.BinaryCmd {
	all := []*syntax.BinaryCmd{cmd}
	for {
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(cmd) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			slices.Reverse(all)
			return all
		}
		all, cmd = append(all, left), left
	}
}

func (w *walker) pipeline(cmd *syntax.BinaryCmd, io streams) status {
	all := links(cmd)
	var result status
	stage := func(stmt *syntax.Stmt, out *stream) {
		next := w.subshell(func() status { return w.stmt(stmt, streams{io.in, out, io.err}) })
		if w.pipefail {
			next = result.and(next)
		}
		result, io.in = next, out
	}
	for _, link := range all {
		if link == all[0] {
			stage(link.X, new(stream))
		}
		if link == cmd {
			stage(link.Y, io.out)
		} else {
			stage(link.Y, new(stream))
		}
	}
	return result
}

func (w *walker) chain(cmd *syntax.BinaryCmd, io streams) status {
	all := links(cmd)
	result := w.stmt(all[0].X, io)
	for _, link := range all {
		if w.jump != "" {
			break
		}
		next := func() status { return w.stmt(link.Y, io) }
		if link.Op == syntax.AndStmt {
			result = result.and(w.branch(result, true, next))
		} else {
			result = result.or(w.branch(result, false, next))
		}
	}
	return result
}

// branch walks what runs only if cond succeeded, or only if it failed. Changes
// to the scope are kept if the branch is the likely one.
func (w *walker) branch(cond status, onSuccess bool, body func() status) status {
	switch {
	case cond.fails == onSuccess && (cond.fails || cond.succeeds()):
		w.unreached(body)
		return status{}
	case cond.fails || cond.succeeds():
		return body()
	}
	saved, outer := w.snapshot(), w.guard
	w.guard = outer.after(cond, onSuccess)
	result := body()
	w.guard = outer
	switch {
	case w.jump != "" && onSuccess && len(cond.tested) > 0 && !cond.negated && w.allExist(cond.tested):
		// A search for the first file that exists has found it.
	case w.jump != "":
		w.scope, w.jump, w.guard = saved, "", outer.after(cond, !onSuccess)
		if len(w.guard.unless) == 0 {
			w.guard.fallback, w.guard.gated = outer.fallback, true
		}
	case w.changes != saved.changes && w.likely(cond) != onSuccess:
		w.scope = saved
	}
	return result
}

// unreached walks code that can't run, only so that a policy sees its commands.
func (w *walker) unreached(body func() status) {
	first := len(w.accesses)
	w.subshell(body)
	for i := first; i < len(w.accesses); i++ {
		// A read of no path is dropped at the end, and the indexes stay valid.
		w.accesses[i] = Access{Op: Read}
	}
}

// likely guesses whether cond succeeded. Only a test for files asks the disk,
// and only a disk that still has the working folder is believed.
func (w *walker) likely(cond status) bool {
	found := len(cond.tested) == 0 || w.allExist(cond.tested) || !w.isDir(w.env.Cwd)
	return found != cond.negated
}

func (w *walker) ifClause(clause *syntax.IfClause, io streams) status {
	if !w.enter() {
		return status{opaque: true}
	}
	defer w.leave()
	cond := w.condition(clause.Cond, io)
	result := w.branch(cond, true, func() status { return w.list(clause.Then, io) })
	if clause.Else == nil || w.jump != "" {
		return result
	}
	other := w.branch(cond, false, func() status { return w.ifClause(clause.Else, io) })
	if cond.fails {
		return other
	}
	return result
}

func (w *walker) condition(stmts []*syntax.Stmt, io streams) status {
	errexit := w.errexit
	w.errexit = false
	defer func() { w.errexit = errexit }()
	return w.list(stmts, io)
}

// iterate walks a loop's body once, and reports whether the loop goes on.
func (w *walker) iterate(body []*syntax.Stmt, io streams) (status, bool) {
	outer := w.guard
	result := w.list(body, io)
	w.guard = outer
	jump := w.jump
	if jump == "break" || jump == "continue" {
		w.jump = ""
	}
	w.steps++
	return result, (jump == "" || jump == "continue") && w.spend(0)
}

func (w *walker) forClause(clause *syntax.ForClause, io streams) status {
	loop, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		result, _ := w.iterate(clause.Do, io)
		return result
	}
	items := w.positional()
	if loop.InPos.IsValid() {
		items = w.glob(w.cwd, w.fields(loop.Items))
	}
	var result status
	for _, item := range items {
		w.set(loop.Name.Value, item)
		if result, ok = w.iterate(clause.Do, io); !ok {
			break
		}
	}
	return result
}

// whileClause repeats only while the condition consumes input or arguments.
func (w *walker) whileClause(clause *syntax.WhileClause, io streams) status {
	left := func() int {
		size := 0
		for _, in := range []*stream{io.in, w.files["/dev/fd/3"]} {
			if in != nil {
				size += in.size
			}
		}
		return size
	}
	for pass := 0; ; pass++ {
		before := left()
		if pass > 0 && before == 0 {
			return status{}
		}
		cond := w.condition(clause.Cond, io)
		if clause.Until {
			cond = cond.not()
		}
		if cond.fails || pass > 0 && left() == before {
			return status{}
		}
		if _, more := w.iterate(clause.Do, io); !more {
			return status{}
		}
	}
}

func (w *walker) caseClause(clause *syntax.CaseClause, io streams) status {
	subject := w.word(clause.Word)
	for _, item := range clause.Items {
		body := func() status { return w.list(item.Stmts, io) }
		if !known(subject) {
			w.branch(status{opaque: true}, false, body)
		} else if slices.ContainsFunc(item.Patterns, func(p *syntax.Word) bool { return w.match(w.pattern(p), subject) }) {
			return body()
		}
	}
	return status{opaque: true}
}

// redirect applies redirections to io, and returns the status of opening the files.
func (w *walker) redirect(redirs []*syntax.Redirect, io *streams) status {
	if len(redirs) == 0 {
		return status{}
	}
	c := w.newCall(w.place, *io)
	for _, r := range redirs {
		fd := ""
		if r.N != nil {
			fd = r.N.Value
		}
		if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
			c.in = streamOf(w.heredoc(r))
			continue
		}
		name := w.word(r.Word)
		switch r.Op {
		case syntax.WordHdoc:
			c.in = streamOf(name + "\n")
		case syntax.RdrIn, syntax.RdrInOut:
			if in := streamOf(c.open(Read, name)); fd == "" || fd == "0" {
				c.in = in
			} else {
				w.keep("/dev/fd/"+fd, in)
			}
		case syntax.DplIn:
			if in, ok := w.files["/dev/fd/"+name]; ok {
				c.in = in
			}
		default:
			if r.Op == syntax.DplOut && strings.Trim(name, "0123456789-") == "" {
				name = "/dev/fd/" + name
			} else if r.Op == syntax.DplOut || r.Op == syntax.RdrAll || r.Op == syntax.AppAll {
				fd = "both"
			}
			switch target := c.create(name); fd {
			case "", "1":
				c.out = target
			case "2":
				c.err = target
			case "both":
				c.out, c.err = target, target
			}
		}
	}
	*io = c.streams
	return c.status
}
