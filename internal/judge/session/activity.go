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
	plugins := j.pluginCopies()
	j.report.Uses = slices.Grow(j.report.Uses, len(j.events))
	for _, e := range j.events {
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
			j.report.Uses = append(j.report.Uses, j.use(e, plugins[e.Copy.Name]))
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

// pluginCopies returns the installed copies that come from plugins, by name.
func (j *judgement) pluginCopies() (byName map[string][]*skills.Copy) {
	for _, c := range j.installed {
		if c.Scope == schema.ScopePlugin {
			put(&byName, c.Name, append(byName[c.Name], c))
		}
	}
	return byName
}

// use returns an event's row. Releases holds the plugins' copies of its name.
func (j *judgement) use(e *event, releases []*skills.Copy) schema.Use {
	c := &e.Copy
	isNewerOrOlder := func(other *skills.Copy) bool { return isOtherRelease(c, other) && !c.Is(other) }
	return schema.Use{
		Row: rowOf(e.id), At: e.At, Subagent: e.subagent, Rewound: e.rewound,
		Skill: c.Name, Dir: c.Dir, Target: c.Target(), Scope: c.Scope, Version: c.Version,
		Via: e.Via, Part: e.Part, File: e.File, FileVersion: e.FileVersion,
		Tokens:       e.tokens(),
		Changed:      j.changedBefore(e),
		Incidental:   e.Incidental,
		ForEdit:      j.readForEdit(e),
		OtherRelease: slices.ContainsFunc(releases, isNewerOrOlder),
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

// changedBefore reports whether an event's skill is known to have
// changed between the session's start and that event.
func (j *judgement) changedBefore(e *event) bool {
	if seen := j.inv.At(e.Copy.Dir); seen != nil {
		atStart := skills.Copy{Version: seen.VersionAt(j.top.Started)}
		if differ(&e.Copy, &atStart) {
			return true
		}
	}
	if j.wasWrittenBefore(e) {
		return true
	}
	otherVersion := j.firstUseOf(&e.Copy, e.Copy.Differs)
	return otherVersion != nil && otherVersion.order < e.order
}

// readForEdit reports whether an event is a read that led to a write, before any load
// or run. A call that both reads and writes a skill counts as reading first.
func (j *judgement) readForEdit(e *event) bool {
	if !e.isRead() || j.standsForLoad(e) {
		return false
	}
	next := j.nextBeyondReading(e)
	return next != nil && next.isWrite()
}

// standsForLoad reports whether an event is how an agent with no tool for
// skills took one up: the session's first read of its instructions, with no write
// to it until then. Nothing tells that from a read made only to edit, and in doubt
// a skill must not look unused.
func (j *judgement) standsForLoad(e *event) bool {
	if !j.loadsByReading || j.firstOpeningOf(&e.Copy) != e {
		return false
	}
	write := j.firstWriteTo(&e.Copy)
	return write == nil || write.compare(e.moment) > 0
}
