package session

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

func dialectOf(op agent.Op) (shell.Dialect, bool) {
	switch op {
	case agent.Bash:
		return shell.POSIX, true
	case agent.PowerShell:
		return shell.PowerShell, true
	case agent.Cmd:
		return shell.Cmd, true
	}
	return 0, false
}

// viaOf returns the route by which a tool call reaches a skill's files.
func viaOf(op agent.Op) schema.Via {
	if _, isShell := dialectOf(op); isShell {
		return schema.ViaShell
	}
	return schema.ViaRead
}

// AnalyzeCall returns what any tool call would do, as if it were a shell command.
func AnalyzeCall(action agent.Call, env shell.Env) (shell.Analysis, error) {
	env.Cwd = cmp.Or(paths.ResolveHome(env.Cwd, env.Home, action.Dir), env.Cwd)
	if dialect, ok := dialectOf(action.Op); ok {
		return shell.Analyze(dialect, action.Command, env)
	}

	// Any other tool does one thing to each of its paths.
	var access shell.Access
	files := action.Paths
	switch action.Op {
	case agent.Read:
		access.Op = shell.Read
	case agent.Delete:
		access.Op = shell.Delete
	case agent.Search:
		access = shell.Access{Op: shell.Search, Cwd: env.Cwd}
		if !slices.ContainsFunc(files, func(file string) bool { return file != "" }) {
			files = []string{"."}
		}
	default:
		access.Op = shell.Write
	}
	var analysis shell.Analysis
	for _, file := range files {
		access.Path = paths.ResolveHome(env.Cwd, env.Home, file)
		if access.Path != "" {
			analysis.Accesses = append(analysis.Accesses, access)
		}
	}
	return analysis, nil
}

// Call implements agent.Sink. It keeps a call only if it may matter, and then
// only the paths that may.
func (r *Recorder) Call(action agent.Call) {
	if r.thread == nil {
		return
	}
	if r.cannotMatter(action) {
		r.watchCall(action, shell.Analysis{})
		return
	}

	// Work out what the call would do. Models do type broken commands, and the
	// shell then runs none of it, so most errors need no warning.
	inv := r.state.Inventory
	env := shell.Env{Cwd: r.thread.Cwd, Home: inv.Home, RepoRoot: inv.Repo.Root, FS: r.World.Disk, OmitCommands: !r.hasConstraints()}
	analysis, err := AnalyzeCall(action, env)
	if err != nil && (len(action.Command) > shell.MaxCommandBytes || r.mentionsSkills(action.Command)) {
		r.Unattributed("a shell command can't be followed: " + err.Error())
	}
	analysis.Partial = analysis.Partial || action.Partial
	r.watchCall(action, analysis)

	// Pick out what may concern a skill, or be the thread's first edit.
	waiting := call{Op: action.Op, Found: action.Found}
	for _, access := range analysis.Accesses {
		hits := r.skillsAt(access.Op, access.Path)
		outputTells := access.Op == shell.Search || access.Unexpanded() && r.mentionsSkills(access.Path)
		if outputTells || len(hits) > 0 {
			waiting.Accesses = append(waiting.Accesses, access)
		}
		if len(hits) > 0 {
			r.markLoad(action.ID)
		}
		if len(hits) == 1 && r.isAimed(action, access, hits[0]) && !slices.Contains(waiting.Aimed, idOf(&hits[0].Copy)) {
			waiting.Aimed = append(waiting.Aimed, idOf(&hits[0].Copy))
		}
		if isChange(access.Op) && r.thread.FirstEdit == nil {
			_, inRepo := paths.Within(inv.Repo.Root, access.Path)
			waiting.Edits = waiting.Edits || inRepo
		}
	}
	if len(waiting.Accesses) == 0 && !waiting.Edits {
		return
	}

	// Keep it until its result comes, unless this record was read before.
	earlier := r.thread.Waiting[action.ID]
	if !slices.ContainsFunc(earlier, waiting.sameAs) {
		waiting.moment = r.thread.moment(r.threadID)
		put(&r.thread.Waiting, action.ID, append(earlier, waiting))
	}
}

// cannotMatter spares most shell commands their analysis. Apart from its files, a
// command concerns only a policy's constraints, and the warning about a broken one.
func (r *Recorder) cannotMatter(action agent.Call) bool {
	return action.Op == agent.Bash && !r.hasConstraints() && shell.TouchesNoFile(action.Command) && !r.mentionsSkills(action.Command)
}

func (r *Recorder) hasConstraints() bool {
	return slices.ContainsFunc(r.policy.Contests, func(c policy.Contest) bool { return len(c.Constraints) > 0 })
}

// isAimed reports whether a call singles out the skill that an access lies in. A
// search must name its folder or start inside it: that a wildcard or a list of
// files leads there is nobody's choice.
func (r *Recorder) isAimed(action agent.Call, access shell.Access, hit skills.Hit) bool {
	folder := strings.TrimSuffix(access.Path, "/"+hit.Rel)
	startsInside := func(dir string) bool {
		_, inside := paths.Within(folder, dir)
		return inside
	}
	switch {
	case action.Found:
		return startsInside(r.resolve(cmp.Or(action.Dir, ".")))
	case access.Op != shell.Search:
		return access.Op == shell.Read
	case action.Op == agent.Search || startsInside(access.Cwd):
		return true
	}
	name := path.Base(folder)
	isSeparator := func(c rune) bool { return strings.ContainsRune(" \t\n;&|()<>=\"'", c) }
	return slices.ContainsFunc(strings.FieldsFunc(action.Command, isSeparator), func(word string) bool {
		isPath := strings.ContainsAny(word, `/\`) || paths.Resolve(access.Cwd, word) == folder
		return isPath && holdsWhole(word, name, isNameRune)
	})
}

// sameAs reports whether two calls differ in nothing but their moments.
func (c call) sameAs(other call) bool {
	other.moment = c.moment
	return reflect.DeepEqual(c, other)
}

func isChange(op shell.Op) bool { return op == shell.Write || op == shell.Delete }

func (r *Recorder) mentionsSkills(text string) bool {
	return slices.ContainsFunc(r.World.Skills.RootWords(), func(word string) bool {
		return strings.Contains(text, word)
	})
}

// skillsAt returns the skill that holds file, or all those that go when a
// folder above them is deleted.
func (r *Recorder) skillsAt(op shell.Op, file string) (hits []skills.Hit) {
	if hit, ok := r.locate(file); ok {
		return []skills.Hit{hit}
	}
	if op == shell.Delete {
		for _, c := range r.state.Inventory.Copies {
			if _, below := paths.Within(file, c.Dir); below && !c.AbsentUntil(r.thread.Now) {
				hits = append(hits, skills.Hit{Copy: c, Rel: "."})
			}
		}
	}
	return hits
}

// Result implements agent.Sink.
func (r *Recorder) Result(result agent.Result) {
	if r.thread == nil || result.Status == agent.Pending {
		return
	}
	r.settleMisfit(result)
	r.watchResult(result)
	if l := r.thread.Loads[result.ID]; l != nil {
		l.Status = cmp.Or(l.Status, result.Status)
	}

	// Turn the calls that waited for this result into touches.
	calls := r.thread.Waiting[result.ID]
	if calls == nil {
		return
	}
	delete(r.thread.Waiting, result.ID)
	var aimed []string
	for _, c := range calls {
		aimed = append(aimed, c.Aimed...)
	}
	for _, c := range calls {
		c.Aimed = aimed // calls with one id count as one
		if c.Edits && succeeded(result.Status) && r.thread.FirstEdit == nil {
			r.thread.FirstEdit = &c.moment
		}
		for _, outcome := range r.settle(c, result) {
			for _, hit := range r.skillsAt(outcome.Op, outcome.Path) {
				r.addTouch(result, c, outcome, hit)
			}
		}
	}
}

// settle decides which of a call's accesses happened.
func (r *Recorder) settle(c call, result agent.Result) (outcomes []shell.Outcome) {
	if len(c.Accesses) == 0 || result.Status == agent.Skipped {
		return nil
	}

	// For a command or a search that ran, only the output tells.
	_, isShell := dialectOf(c.Op)
	commandRan := isShell && (result.Status == agent.Done || result.Status == agent.Failed)
	searchRan := c.Op == agent.Search && result.Status == agent.Done
	if commandRan || searchRan {
		if !r.mayShowSkills(c.Accesses, result) {
			return nil
		}
		output := shell.Output{
			Text:   result.Output.String(),
			Failed: result.Status == agent.Failed,
			IsNote: r.Agent.OutputNotes.Match,
		}
		return shell.Settle(c.Accesses, output, r.World.Disk)
	}

	// Otherwise every access shares the call's fate, and an unseen read is none.
	for _, access := range c.Accesses {
		outcome := shell.Outcome{Op: access.Op, Path: access.Path, Failed: !succeeded(result.Status), Found: c.Found}
		if outcome.Op == shell.Search {
			outcome.Op = shell.Read
		}
		if outcome.Op != shell.Read || result.Status != agent.Unseen {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

func succeeded(status agent.Status) bool { return status == agent.Done || status == agent.Unseen }

// mayShowSkills spares the common case, a search of source code, from having
// each line of its output looked up.
func (r *Recorder) mayShowSkills(accesses []shell.Access, result agent.Result) bool {
	for _, access := range accesses {
		_, inSkill := r.locate(access.Path)
		if inSkill || access.Op != shell.Search || r.mentionsSkills(access.Path) {
			return true
		}
	}

	// A line from a skill starts with a path that holds a root's word, or the name of a folder outside the roots.
	signs := slices.Clip(r.World.Skills.RootWords())
	for _, dir := range r.state.SkillDirs {
		signs = append(signs, path.Base(dir))
	}
	signs = append(signs, r.state.Inventory.LinkedNames()...)
	return result.MayHold(signs)
}
