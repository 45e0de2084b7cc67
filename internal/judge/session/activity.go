package session

import (
	"slices"

	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// addActivity adds the uses, failures and writes.
func (j *judgement) addActivity() {
	// exists holds the folders that the session has created or used, and not
	// deleted since. Writing one of them again creates nothing.
	exists := map[string]bool{}
	for i, e := range j.events {
		dir := e.Copy.Dir
		switch {
		case e.Why != "":
			j.report.Failures = append(j.report.Failures, e.failure())
		case e.isWrite():
			write := e.write()
			switch {
			case e.Change == schema.ChangeDeleted:
				exists[dir] = false
			case e.Change == schema.ChangeCreated && exists[dir]:
				write.Change = schema.ChangeEdited
			case e.Change == schema.ChangeCreated:
				exists[dir] = true
			}
			j.report.Writes = append(j.report.Writes, write)
		default:
			exists[dir] = true
			j.report.Uses = append(j.report.Uses, j.use(i))
		}
	}
}

// failure names a folder and a file only for a copy that is on the disk.
func (e *event) failure() schema.Failure {
	failure := schema.Failure{
		Row: rowOf(e.id), At: e.At, Subagent: e.subagent,
		Skill: e.Copy.Name, Via: e.Via, Part: e.Part, Why: e.Why,
	}
	if e.Copy.Real != "" {
		failure.Dir = e.Copy.Dir
		failure.File = e.File
		failure.FileVersion = e.FileVersion
	}
	return failure
}

func (e *event) write() schema.Write {
	return schema.Write{
		Row: rowOf(e.id), At: e.At, Subagent: e.subagent,
		Skill: e.Copy.Name, Dir: e.Copy.Dir, Scope: e.Copy.Scope, Change: e.Change,
	}
}

// use returns the row of the i-th event.
func (j *judgement) use(i int) schema.Use {
	e := j.events[i]
	c := &e.Copy
	isNewerOrOlder := func(other *skills.Copy) bool { return isOtherRelease(c, other) && !c.Is(other) }
	return schema.Use{
		Row: rowOf(e.id), At: e.At, Subagent: e.subagent, Rewound: e.rewound,
		Skill: c.Name, Dir: c.Dir, Target: c.Target(), Scope: c.Scope, Version: c.Version,
		Via: e.Via, Part: e.Part, File: e.File, FileVersion: e.FileVersion,
		Tokens:       e.tokens(),
		Changed:      j.changedBefore(i),
		Incidental:   e.Incidental,
		ForEdit:      j.readForEdit(i),
		OtherRelease: slices.ContainsFunc(j.installed, isNewerOrOlder),
	}
}

// tokens estimates what the touch put in the model's context.
func (t *touch) tokens() uint64 {
	if t.Part == schema.PartInstructions {
		return skills.Tokens(t.Copy.Cost.Instructions)
	}
	var size int64
	for _, read := range t.Read {
		size += read
	}
	return skills.Tokens(size)
}

// changedBefore reports whether the skill of the i-th event is known to have
// changed between the session's start and that event.
func (j *judgement) changedBefore(i int) bool {
	e := j.events[i]
	if seen := j.inv.At(e.Copy.Dir); seen != nil {
		atStart := skills.Copy{Version: seen.VersionAt(j.top.Started)}
		if differ(&e.Copy, &atStart) {
			return true
		}
	}
	return slices.ContainsFunc(j.events[:i], func(earlier *event) bool {
		if !earlier.Copy.Is(&e.Copy) {
			return false
		}
		wroteIt := earlier.isWrite() && earlier.compare(e.moment) < 0
		usedAnotherVersion := earlier.isUse() && differ(&earlier.Copy, &e.Copy)
		return wroteIt || usedAnotherVersion
	})
}

// readForEdit reports whether the i-th event is a read that led to a write. A
// call that both reads and writes a skill counts as reading first.
func (j *judgement) readForEdit(i int) bool {
	e := j.events[i]
	isRead := func(e *event) bool { return !e.loaded && e.Part != schema.PartScript }
	if !isRead(e) || j.standsForLoad(i) {
		return false
	}

	// From the first event of the same call on, see whether a write comes before a load or a run.
	for i > 0 && j.events[i-1].compare(e.moment) == 0 {
		i--
	}
	for _, next := range j.events[i:] {
		if next.Copy.Is(&e.Copy) && (next.isWrite() || next.isUse() && !isRead(next)) {
			return next.isWrite()
		}
	}
	return false
}

// standsForLoad reports whether the i-th event is how an agent with no tool for
// skills took one up: the session's first read of its instructions, with no write
// to it until then. Nothing tells that from a read made only to edit, and in doubt
// a skill must not look unused.
func (j *judgement) standsForLoad(i int) bool {
	e := j.events[i]
	opens := func(e *event) bool { return e.isChoice() && e.Part == schema.PartInstructions }
	if !j.loadsByReading || !opens(e) {
		return false
	}
	for k, other := range j.events {
		comesFirst := k < i && opens(other) || other.isWrite() && other.compare(e.moment) <= 0
		if comesFirst && other.Copy.Is(&e.Copy) {
			return false
		}
	}
	return true
}
