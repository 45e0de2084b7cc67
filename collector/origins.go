package collector

import (
	"reflect"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// linkOrigins notes in a file's record the repositories of the sessions that it touched.
func (b *batch) linkOrigins(record *state.File) error {
	if record.Origins == nil {
		record.Origins = map[string]state.Origin{}
	}
	for touched := range b.touched {
		s := touched.State
		if s.Inventory == nil {
			continue
		}
		if err := b.rememberFolders(s.Inventory); err != nil {
			return err
		}
		origin, _, err := b.establish(sessionKey(s.Agent, s.ID), s)
		if err != nil {
			return err
		}
		record.Origins[s.Inventory.Cwd] = origin
	}
	return nil
}

// originOf establishes a judged session's repository, and saves it for when the folder is gone.
func (b *batch) originOf(key string, s *session.State) (state.Origin, error) {
	origin, isNew, err := b.establish(key, s)
	b.origins[key] = origin
	if err != nil || !isNew {
		return origin, err
	}
	return origin, state.Origins.Put(b.tx, key, &origin)
}

// establish returns the repository of a session that has an inventory, and
// whether that differs from what is saved.
func (b *batch) establish(key string, s *session.State) (origin state.Origin, isNew bool, err error) {
	var saved state.Origin
	if err := state.Origins.Get(b.tx, key, &saved); err != nil {
		return origin, false, err
	}

	// Go by the session's own inventory, or else by what was established before.
	origin = state.Origin{Origin: s.Origin(), Excluded: saved.Excluded}
	if !origin.Known && saved.Known && slices.Contains(saved.Folders, s.Inventory.Cwd) {
		origin.Origin = saved.Origin
	}

	// Failing that, go by the folder: it may be back, or another session may have seen it.
	// One that was first met with no repository may be what is left of one.
	if !origin.Known || !origin.IsGit && !saved.Known {
		found, err := b.folderOrigin(s.Inventory)
		if err != nil {
			return origin, false, err
		}
		if found = s.Corrected(found); found.Known {
			origin.Origin = found
		}
	} else if !origin.IsGit && saved.IsGit {
		origin.Origin = saved.Origin
	}

	origin.Excluded = b.reader.rules.judge(origin).Excluded
	return origin, !reflect.DeepEqual(origin, saved), nil
}

// folderOrigin returns what is known of the start folder of an inventory that couldn't tell.
func (b *batch) folderOrigin(inv *skills.Inventory) (origin skills.Origin, err error) {
	// Release 1 kept only a repository's name, which is a remote's if it has a slash.
	now := b.reader.machine.Skills.Origin(inv.Cwd)
	if inv.Origin == nil && inv.Repo.IsGit && strings.Contains(inv.Repo.Name, "/") {
		return now.Recorded(inv.Repo.Name, ""), nil
	}

	// A remembered repository was there before whatever is now.
	if err := state.Folders.Get(b.tx, inv.Cwd, &origin); err != nil || origin.IsGit || !now.Known {
		return origin, err
	}
	return now, nil
}

// rememberFolders notes the repository that an inventory found its folders in.
func (b *batch) rememberFolders(inv *skills.Inventory) error {
	origin := inv.Origin
	if origin == nil || !origin.Known {
		return nil
	}
	for _, folder := range []string{inv.Cwd, inv.Repo.Root} {
		if b.rememberedBy[folder] == inv {
			continue
		}
		b.rememberedBy[folder] = inv
		var saved skills.Origin
		if err := state.Folders.Get(b.tx, folder, &saved); err != nil {
			return err
		}
		if saved.Known && (!origin.IsGit || saved.Name == origin.Name && slices.Equal(saved.Related, origin.Related)) {
			continue
		}
		// The root's record must not bring this session's start folder to another's.
		noted := *origin
		if folder != inv.Cwd {
			noted.Folders = slices.DeleteFunc(slices.Clone(noted.Folders), func(dir string) bool { return dir == inv.Cwd })
		}
		if err := state.Folders.Put(b.tx, folder, &noted); err != nil {
			return err
		}
	}
	return nil
}

// loadOrigins returns every session's origin, by its key.
func loadOrigins(store *state.Store) (map[string]state.Origin, error) {
	origins := map[string]state.Origin{}
	return origins, store.View(func(tx *bolt.Tx) error {
		return state.Origins.Each(tx, func(key string, origin *state.Origin) { origins[key] = *origin })
	})
}
