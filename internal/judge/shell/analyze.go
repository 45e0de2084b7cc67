package shell

import (
	"errors"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// Bounds on the work that one command can cause.
const (
	maxSteps      = 50_000   // statements walked and programs called
	maxWorkBytes  = 32 << 20 // text expanded or parsed
	maxDepth      = 100      // statements, programs and expansions within each other
	maxValueBytes = 2 << 20  // one word, variable or stream
	maxWords      = 4096     // from one word's braces, and in one array
	maxPathBytes  = 4096
	maxAccesses   = 10_000
	maxEntries    = 50_000 // folder entries seen by globs and find
	maxConditions = 8      // paths in each of an access's lists
)

var (
	errTooLong    = errors.New("the command is longer than 1 MiB")
	errTooComplex = errors.New("the command nests, loops or expands too much to follow to its end")
)

// Analyze parses a command and returns what it would do. With an error, the
// analysis still holds what could be understood. The error never quotes the
// command.
func Analyze(dialect Dialect, command string, env Env) (Analysis, error) {
	if len(command) > MaxCommandBytes {
		return Analysis{Partial: true}, errTooLong
	}
	memory := newArena()
	defer memory.release()
	t, terminal := &memory.trace, &memory.terminal
	t.env, t.arena = env, memory
	c := t.newCall(place{cwd: env.Cwd}, streams{out: terminal, err: terminal})
	switch command = unmarked(command); dialect {
	case PowerShell:
		c.powerShellScript(command)
	case Cmd:
		c.cmdScript(command)
	default:
		c.shellScript(command, nil, false)
	}
	return t.finish(terminal, c.status), t.fault
}

// A trace collects what a command does, whatever its dialect.
type trace struct {
	env   Env
	arena *arena
	// accesses includes reads whose content may never reach the terminal.
	accesses []Access
	commands []string
	// files holds what the command itself put in files and named pipes.
	files map[string]*stream
	// guard is what must hold for the current statement to run.
	guard guard
	// backslashes is set within PowerShell and cmd, where they separate folders on any system.
	backslashes bool
	// ranUnknown is set once something has run that can't be told: a program, git's verb, or code from a pipe.
	ranUnknown bool

	steps, work, depth, entries int
	fault                       error
}

// A place is a working folder, and the folders entered on the way to it.
type place struct {
	cwd     string
	entered []string
}

func (t *trace) newCall(at place, io streams) *call {
	c := t.arena.calls.next()
	c.trace, c.place, c.streams = t, at, io
	return c
}

func (t *trace) fail(err error) {
	if t.fault == nil {
		t.fault = err
	}
}

// spend accounts for handling some text, and reports whether work may go on.
func (t *trace) spend(bytes int) bool {
	t.work += bytes
	if t.work > maxWorkBytes || t.steps > maxSteps {
		t.fail(errTooComplex)
		return false
	}
	return true
}

// enter starts a nested step. If it reports true, leave must follow.
func (t *trace) enter() bool {
	t.steps++
	if t.depth >= maxDepth {
		t.fail(errTooComplex)
		return false
	}
	if !t.spend(0) {
		return false
	}
	t.depth++
	return true
}

func (t *trace) leave() { t.depth-- }

// resolve returns the path that a word names, or "" if that can't be told.
func resolve(cwd, name string) string {
	if !known(name) || len(name) > maxPathBytes || strings.Contains(name, "://") || strings.Contains(name, "\n") {
		return ""
	}
	// Without a limit here, each turn of a loop of cd would cost more than the last.
	path := paths.Resolve(cwd, asLiteral(name))
	if len(path) > maxPathBytes {
		return ""
	}
	return path
}

// record adds an access, and returns its index, or -1 if name is no file.
func (t *trace) record(op Op, at place, name string, quiet bool) int {
	if t.backslashes {
		name = slashed(name)
	}
	path := resolve(at.cwd, name)
	if path == "" || name == "-" || strings.HasPrefix(path, "/dev/") {
		return -1
	}
	if len(t.accesses) >= maxAccesses {
		t.fail(errTooComplex)
		return -1
	}
	g := t.guard
	if !paths.IsAbs(name) {
		g.needs = merge(g.needs, at.entered)
	}
	t.accesses = append(t.accesses, Access{
		Op: op, Path: path, Cwd: at.cwd, Step: t.steps, Quiet: quiet,
		Needs: g.needs, Tested: g.tested, Gated: g.gated, Fallback: g.fallback, Unless: g.unless,
	})
	return len(t.accesses) - 1
}

// keep remembers the content of a file that the command writes.
func (t *trace) keep(path string, s *stream) {
	if t.files == nil {
		t.files = map[string]*stream{}
	}
	t.files[path] = s
}

// sources returns the accesses whose content text holds.
func (t *trace) sources(text string) []int {
	return slices.DeleteFunc(contents(text), func(i int) bool { return i >= len(t.accesses) })
}

// mayDrop notes that text passes a filter that may let none of it through.
func (t *trace) mayDrop(text string) {
	for _, i := range t.sources(text) {
		t.accesses[i].Filtered = true
	}
}

// note adds a simple command to those that a policy sees.
func (t *trace) note(program string, args []string) {
	t.ranUnknown = t.ranUnknown || !known(programName(program))
	size := len(program)
	for _, arg := range args {
		size += len(" ") + len(arg)
	}
	if t.spend(size) && !t.env.OmitCommands {
		t.commands = append(t.commands, display(strings.Join(append([]string{program}, args...), " ")))
	}
}

// finish drops the reads that never reached the terminal.
func (t *trace) finish(terminal *stream, result status) Analysis {
	for _, i := range result.deciding {
		t.accesses[i].Decides = true
	}
	for _, i := range result.final {
		t.accesses[i].Final = true
	}
	shown := make([]bool, len(t.accesses))
	for _, i := range t.sources(terminal.held()) {
		shown[i] = true
	}
	kept, printing := t.accesses[:0], 0
	for i, a := range t.accesses {
		if shown[i] {
			printing++
		}
		if a.Path != "" && (shown[i] || a.Op != Read && a.Op != Search) {
			kept = append(kept, a)
		}
	}
	for i := range kept {
		kept[i].Alone = printing == 1 && kept[i].Op == Read
	}
	return Analysis{Accesses: kept, Commands: t.commands, Partial: t.fault != nil || t.ranUnknown}
}
