package library

import (
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// noteScripts records a copy's scripts as sent. It returns the rows that had been
// sent before, and the new ones. Before holds the library's previous rows, by slot.
func (t *Tracker) noteScripts(
	tx *bolt.Tx, install *schema.Install, c *skills.Copy, before map[string]schema.Install,
) (earlier, added []schema.Script, err error) {
	// Load what was sent of this copy.
	key, repo := t.scriptsKey(install, c)
	isFirst := !scripts.Has(tx, key)
	var known []schema.Script
	if err := scripts.Get(tx, key, &known); err != nil {
		return nil, nil, err
	}

	// A folder that had no version gave no scripts, so those that it has are not new.
	if old, ok := before[install.Slot]; ok && old.Version == "" && len(known) == 0 {
		isFirst = true
	}

	// Add each version of a script that is new.
	sent := len(known)
	for _, file := range t.Machine.Skills.Scripts(c) {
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
		parts := []string{repo, row.Dir, row.File, row.FileVersion, row.Since.String()}
		row.ID = t.Reducer.Hash(strings.Join(parts, "\x00"))
		known = append(known, row)
	}
	kept := worthKeeping(known)
	return known[:sent], known[sent:], scripts.Put(tx, key, &kept)
}

// scriptsKey returns a copy's key in scripts, and its repository if it lies in one.
func (t *Tracker) scriptsKey(install *schema.Install, c *skills.Copy) (key, repo string) {
	place := install.Dir
	if c.InRepository() {
		repo = install.Repo
	}
	if c.Scope == schema.ScopePlugin {
		place = install.Agent + "/" + c.Key // each release has a folder of its own
	}
	return t.Reducer.Hash(repo + "\x00" + place), repo
}

func stateOf(script *schema.Script, known []schema.Script) schema.ScriptState {
	i := slices.IndexFunc(known, func(s schema.Script) bool {
		return s.File == script.File && s.State == schema.ScriptOriginal
	})
	switch {
	case i < 0:
		return schema.ScriptNew
	case known[i].FileVersion == script.FileVersion:
		return schema.ScriptOriginal
	}
	return schema.ScriptChanged
}
