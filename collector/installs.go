package collector

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// installed is a copy on the disk, and its row without an id or a period.
type installed struct {
	row  schema.Install
	copy *skills.Copy
}

func describeInstall(row *schema.Install, c *skills.Copy, standing schema.Standing) {
	row.Standing = standing
	row.ListingTokens = c.ListingTokens(standing)
	row.InstructionsTokens, row.ResourceTokens = skills.Tokens(c.Cost.Instructions), skills.Tokens(c.Cost.Resources)
	row.ModifiedAt = storable(c.Newest)
}

// sentInstalls is what the centre holds as current of one library.
type sentInstalls struct {
	// Rows are keyed by slot.
	Rows map[string]schema.Install `json:"rows"`
	// Resend is set where the centre has lost them.
	Resend bool `json:"resend,omitempty"`
}

// revise returns the rows that end and begin states so as to match found, and
// records them as sent. A new modification time alone is no new state.
func (s *sentInstalls) revise(found map[string]installed, now time.Time, reducer *privacy.Reducer) (rows []schema.Install) {
	// The view orders a slot's states by their start, even if the clock was set back.
	for _, old := range s.Rows {
		if !now.After(old.Since) {
			now = old.Since.Add(time.Millisecond)
		}
	}
	current := make(map[string]schema.Install, len(found))
	for _, slot := range slices.Sorted(maps.Keys(s.Rows)) {
		old := s.Rows[slot]
		if next, ok := found[slot]; !ok || !sameState(&old, &next.row) {
			old.Until, old.Current = now, false
			rows = append(rows, old)
		} else if current[slot] = old; s.Resend {
			rows = append(rows, old)
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(found)) {
		if _, holds := current[slot]; !holds {
			row := found[slot].row
			row.ID, row.Since, row.Until, row.Current = reducer.Hash(slot+now.String()), now, now, true
			current[slot], rows = row, append(rows, row)
		}
	}
	*s = sentInstalls{Rows: current}
	return rows
}

func sameState(a, b *schema.Install) bool {
	return a.Version == b.Version && a.Standing == b.Standing && a.Scope == b.Scope && a.ListingTokens == b.ListingTokens
}

// addScripts adds the digests of a copy's scripts that were not sent before.
func (b *batch) addScripts(install *schema.Install, c *skills.Copy, resend bool) error {
	repo, place := "", install.Dir
	if c.InRepository() {
		repo = install.Repo
	}
	if c.Scope == schema.ScopePlugin {
		place = install.Agent + "/" + c.Key // each release has a folder of its own
	}
	key := b.reducer.Hash(repo + "\x00" + place)
	isFirst := b.tx.Bucket(scriptsBucket).Get([]byte(key)) == nil
	var known []schema.Script
	if err := get(b.tx, scriptsBucket, key, &known); err != nil {
		return err
	}
	sent := len(known)
	for _, file := range b.machine.Skills.Scripts(c) {
		row := schema.Script{
			Skill: install.Skill, Dir: install.Dir, Scope: install.Scope, Repo: repo,
			File: privacy.File(file.Rel), FileVersion: file.Version, Since: install.Since, State: schema.ScriptOriginal,
		}
		if slices.ContainsFunc(known, func(s schema.Script) bool {
			return s.Dir == row.Dir && s.File == row.File && s.FileVersion == row.FileVersion
		}) {
			continue
		}
		if !isFirst {
			row.State = stateOf(&row, known)
		}
		row.ID = b.reducer.Hash(strings.Join([]string{repo, row.Dir, row.File, row.FileVersion, row.Since.String()}, "\x00"))
		known = append(known, row)
	}
	if resend {
		sent = 0
	}
	b.own.Scripts = append(b.own.Scripts, known[sent:]...)
	return put(b.tx, scriptsBucket, key, known)
}

func stateOf(script *schema.Script, known []schema.Script) schema.ScriptState {
	switch i := slices.IndexFunc(known, func(s schema.Script) bool { return s.File == script.File && s.State == schema.ScriptOriginal }); {
	case i < 0:
		return schema.ScriptNew
	case known[i].FileVersion == script.FileVersion:
		return schema.ScriptOriginal
	}
	return schema.ScriptChanged
}

// resendInstalls makes the next look at each library send all that is current.
func resendInstalls(tx *bolt.Tx) error {
	all := map[string]*sentInstalls{}
	err := each(tx, installsBucket, func(key string, sent *sentInstalls) { all[key] = sent })
	for key, sent := range all {
		sent.Resend = true
		err = errors.Join(err, put(tx, installsBucket, key, sent))
	}
	return err
}
