// Package privacy reduces a judged session to what may leave the machine.
package privacy

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// Reducer holds one collector's secret, and its labels.
type Reducer struct {
	// Key keys the hashes, so that nobody can test a guess against one.
	Key           []byte
	Machine, Team string
}

// Hash returns a short keyed hash of text.
func (r *Reducer) Hash(text string) string {
	mac := hmac.New(sha256.New, r.Key)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

// Text makes a name fit for an event.
func Text(name string) string { return safetext.Cut(safetext.Line(name), schema.MaxTextBytes) }

// Location returns a path relative to the repository or to ~, whichever is
// nearer, and otherwise # and a keyed hash.
func (r *Reducer) Location(home, repoRoot, path string) string {
	inHome, underHome := paths.Within(home, path)
	inRepo, underRepo := paths.Within(repoRoot, path)
	// From a folder above the homes, such as /, a relative path would spell one out.
	_, holdsHome := paths.Within(repoRoot, home)
	if other := userFolder().FindString(path); len(other) > len(repoRoot) {
		holdsHome = true
	}
	switch {
	case path == "":
		return ""
	case underRepo && (!holdsHome || inRepo == "." && !underHome) && !paths.IsAbs(Text(inRepo)):
		return Text(inRepo)
	case inHome == ".":
		return "~"
	case underHome:
		return Text("~/" + inHome)
	}
	return "#" + r.Hash(path)
}

// Reduce changes the report's rows in place, and returns them as an update
// with no revision yet.
func (r *Reducer) Reduce(report session.Report) schema.Update {
	u := schema.Update{Context: report.Context, Rows: report.Rows}
	u.Machine, u.Team = r.Machine, r.Team
	u.Repo = folderName(u.Repo, report.Home, report.RepoRoot)
	unnameHomes(&u.Rows, report.Home)
	texts(&u.Agent, &u.Session, &u.Machine, &u.Team, &u.Repo, &u.Branch, &u.Model)
	locations := func(fields ...*string) {
		for _, field := range fields {
			*field = r.Location(report.Home, report.RepoRoot, *field)
		}
	}
	for i := range u.Sessions {
		row := &u.Sessions[i]
		texts(&row.ID, &row.AgentVersion)
		locations(&row.Cwd)
		row.Bare, row.Unlisted = names(row.Bare), names(row.Unlisted)
	}
	for i := range u.Uses {
		row := &u.Uses[i]
		row.ID, row.Skill = r.Hash(row.ID), name(row.Skill)
		locations(&row.Dir, &row.Target)
		row.File = File(row.File)
	}
	for i := range u.Failures {
		row := &u.Failures[i]
		if row.ID, row.Skill = r.Hash(row.ID), Text(row.Skill); row.Dir == "" {
			row.Skill = "" // no such skill is installed, so the name is free text
		}
		row.File = File(row.File)
		locations(&row.Dir)
	}
	for i := range u.Writes {
		row := &u.Writes[i]
		row.ID, row.Skill = r.Hash(row.ID), name(row.Skill)
		locations(&row.Dir)
	}
	for i := range u.Shadows {
		row := &u.Shadows[i]
		row.ID, row.Skill = r.Hash(row.ID), name(row.Skill)
		locations(&row.Winner, &row.Loser)
	}
	for i := range u.Verdicts {
		row := &u.Verdicts[i]
		texts(&row.ID, &row.Contest, &row.Rival)
		locations(&row.IntendedDir, &row.RivalDir)
	}
	for i := range u.Checks {
		row := &u.Checks[i]
		row.ID, row.Constraint = r.Hash(row.ID), name(row.Constraint)
		texts(&row.Contest)
	}
	for i := range u.Decisions {
		row := &u.Decisions[i]
		row.ID = r.Hash(row.ID)
		texts(&row.Rule, &row.Contest, &row.Rival, &row.RivalVersion)
		locations(&row.RivalDir)
	}
	for i := range u.Requests {
		row := &u.Requests[i]
		row.ID = r.Hash(row.ID)
		row.Skill = name(row.Skill)
		row.AlsoFit = names(row.AlsoFit)
		texts(&row.Instead)
		locations(&row.Dir, &row.InsteadDir)
	}
	envelope := schema.Envelope{Updates: []schema.Update{u}}
	envelope.Clean(report.Home)
	return envelope.Updates[0]
}

func name(skill string) string { return cmp.Or(Text(skill), "?") }

func texts(fields ...*string) {
	for _, field := range fields {
		*field = Text(*field)
	}
}
