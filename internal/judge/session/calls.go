package session

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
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

// analyze returns what a tool call would do, as if it were a shell command.
func analyze(action agent.Call, env shell.Env) (shell.Analysis, error) {
	env.Cwd = cmp.Or(paths.ResolveHome(env.Cwd, env.Home, action.Dir), env.Cwd)
	if dialect, ok := dialectOf(action.Op); ok {
		return shell.Analyze(dialect, action.Command, env)
	}
	access, files := shell.Access{Op: shell.Write}, action.Paths
	switch action.Op {
	case agent.Read:
		access.Op = shell.Read
	case agent.Delete:
		access.Op = shell.Delete
	case agent.Search:
		access.Op, access.Cwd = shell.Search, env.Cwd
		if !slices.ContainsFunc(files, func(file string) bool { return file != "" }) {
			files = []string{"."}
		}
	}
	var analysis shell.Analysis
	for _, file := range files {
		if access.Path = paths.ResolveHome(env.Cwd, env.Home, file); access.Path != "" {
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
	inv := r.state.Inventory
	analysis, err := r.Analyses.analyze(action, shell.Env{Cwd: r.thread.Cwd, Home: inv.Home, RepoRoot: inv.Repo.Root, FS: r.World.Disk})
	// Models do type broken commands, and the shell then runs none of it.
	if err != nil && (len(action.Command) > shell.MaxCommandBytes || mentionsSkills(action.Command)) {
		r.Unattributed("a shell command can't be followed: " + err.Error())
	}
	r.watchCall(action, analysis)
	waiting := call{Op: action.Op}
	for _, access := range analysis.Accesses {
		if access.Op == shell.Search || len(r.skillsAt(access.Op, access.Path)) > 0 {
			waiting.Accesses = append(waiting.Accesses, access)
		}
		if _, inRepo := paths.Within(inv.Repo.Root, access.Path); inRepo && isChange(access.Op) && r.thread.FirstEdit == nil {
			waiting.Edits = true
		}
	}
	if len(waiting.Accesses) == 0 && !waiting.Edits {
		return
	}
	earlier := r.thread.Waiting[action.ID]
	if !slices.ContainsFunc(earlier, func(c call) bool { c.moment = moment{}; return reflect.DeepEqual(c, waiting) }) {
		waiting.moment = r.thread.moment()
		put(&r.thread.Waiting, action.ID, append(earlier, waiting))
	}
}

func isChange(op shell.Op) bool { return op == shell.Write || op == shell.Delete }

// skillWords holds a word of every skills root's path.
var skillWords = [...]string{"skill", "SKILL", "commands"}

func mentionsSkills(text string) bool {
	return slices.ContainsFunc(skillWords[:], func(word string) bool { return strings.Contains(text, word) })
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
	r.watchResult(result)
	if l := r.thread.Loads[result.ID]; l != nil {
		l.Status = cmp.Or(l.Status, result.Status)
	}
	calls := r.thread.Waiting[result.ID]
	delete(r.thread.Waiting, result.ID)
	for _, c := range calls {
		if c.Edits && (result.Status == agent.Done || result.Status == agent.Unseen) && r.thread.FirstEdit == nil {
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
	_, isShell := dialectOf(c.Op)
	switch {
	case len(c.Accesses) == 0 || result.Status == agent.Skipped:
		return nil
	case isShell && (result.Status == agent.Done || result.Status == agent.Failed), c.Op == agent.Search && result.Status == agent.Done:
		if !r.mayShowSkills(c.Accesses, result) {
			return nil
		}
		return shell.Settle(c.Accesses, shell.Output{Text: result.Output.String(), Failed: result.Status == agent.Failed}, r.World.Disk)
	}
	for _, access := range c.Accesses {
		outcome := shell.Outcome{Op: access.Op, Path: access.Path, Failed: result.Status != agent.Done && result.Status != agent.Unseen}
		if outcome.Op == shell.Search {
			outcome.Op = shell.Read
		}
		if outcome.Op != shell.Read || result.Status != agent.Unseen {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

// mayShowSkills spares the common case, a search of source code, from having
// each line of its output looked up.
func (r *Recorder) mayShowSkills(accesses []shell.Access, result agent.Result) bool {
	for _, access := range accesses {
		if _, inSkill := r.locate(access.Path); inSkill || access.Op != shell.Search || mentionsSkills(access.Path) {
			return true
		}
	}
	signs := slices.Clip(skillWords[:])
	for _, dir := range r.state.SkillDirs {
		signs = append(signs, path.Base(dir))
	}
	for i := range r.state.Inventory.Copies {
		if target := r.state.Inventory.Copies[i].Target(); target != "" {
			signs = append(signs, path.Base(target))
		}
	}
	return result.MayHold(signs)
}

func (r *Recorder) addTouch(result agent.Result, c call, outcome shell.Outcome, hit skills.Hit) {
	r.findNamed()
	t := touch{moment: c.moment, Via: schema.ViaRead, Part: schema.PartResource}
	if _, isShell := dialectOf(c.Op); isShell {
		t.Via = schema.ViaShell
	}
	switch {
	case isChange(outcome.Op) && outcome.Failed:
		return
	case isChange(outcome.Op):
		t.Part, t.Change = "", r.changeOf(c, outcome.Op, hit)
	case outcome.Op == shell.Run:
		t.Part = schema.PartScript
	case hit.IsInstructions():
		t.Part = schema.PartInstructions
	}
	if result.Status == agent.Denied {
		t.Why = schema.WhyDenied
	} else if outcome.Failed {
		t.Why = schema.WhyError
	}
	id := strings.Join([]string{result.ID, cmp.Or(hit.Copy.Dir, hit.Copy.Name), string(t.Part), string(t.Why)}, "\x00")
	if earlier := r.thread.Touches[id]; earlier != nil {
		if earlier.Change == schema.ChangeEdited {
			earlier.Change = t.Change // one call may write a resource, then create the skill
		}
		earlier.noteFile(hit, c.At)
		return
	}
	t.Copy = r.asOf(hit.Copy, c.At)
	t.noteFile(hit, c.At)
	put(&r.thread.Touches, id, &t)
}

// callOf returns the call's id from the key of a touch or a load.
func callOf(key string) string {
	id, _, _ := strings.Cut(key, "\x00")
	return id
}

// changeOf may call a write a creation more than once. Judge keeps the first.
func (r *Recorder) changeOf(c call, op shell.Op, hit skills.Hit) schema.Change {
	switch seen := r.state.Inventory.At(hit.Copy.Dir); {
	case !hit.IsInstructions() || c.Op == agent.Edit:
		return schema.ChangeEdited
	case op == shell.Delete:
		return schema.ChangeDeleted
	case seen == nil && hit.Copy.Real == "", hit.Copy.AbsentUntil(r.thread.Started) && (seen == nil || seen.AbsentUntil(r.thread.Started)):
		return schema.ChangeCreated
	}
	return schema.ChangeEdited
}
