package skills

import (
	"strconv"
	"time"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/pack"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/stash"
	"github.com/skilltail/skilltail/internal/judge/intent"
)

// cache is what earlier processes made of the folders that have not changed since.
// A nil one holds nothing.
type cache struct {
	stash *stash.Stash
	disk  disk.FS
	// program starts every key, since another build may read a folder otherwise.
	program string
	began   time.Time
}

// UseCache lets the finder skip the reading of folders that the same program has
// read before. No answer changes. It must be called before any question. Began is
// when the process did, by the clock that dates files. The caller saves the stash.
func (f *Finder) UseCache(s *stash.Stash, began time.Time) {
	if program, ok := disk.ProgramStamp(); ok && program.SettledBy(began) {
		f.cache = &cache{stash: s, disk: f.host.Disk, program: strconv.FormatUint(program.ID, 36), began: began}
	}
}

func (c *cache) newWitness() *witness {
	if c == nil {
		return nil
	}
	return &witness{disk: c.disk, began: c.began}
}

func (c *cache) folderKey(resolved string) string { return c.program + " folder " + resolved }

func (c *cache) coverKey(resolved string) string { return c.program + " cover " + resolved }

// cachedFolder returns nil unless the folder is as it was when it was kept, and
// its path holds no link.
func (f *Finder) cachedFolder(resolved string) *folder {
	kept := f.ifCurrent(resolved, (*cache).folderKey)
	if kept == nil || !kept.copied.Equal(f.copiedAt(resolved)) {
		return nil
	}
	kept.linked = f.linkedAt(kept.links...)
	return kept
}

// cachedCover is cachedFolder for the cover alone.
func (f *Finder) cachedCover(resolved string) *folder {
	if f.cache == nil {
		return nil
	}
	return f.cachedCovers.get(resolved, func() *folder { return f.ifCurrent(resolved, (*cache).coverKey) })
}

// ifCurrent returns what was kept under a path's key, or nil if its marks no longer hold.
func (f *Finder) ifCurrent(resolved string, keyOf func(*cache, string) string) *folder {
	c := f.cache
	if c == nil || f.realDir(paths.Parent(resolved)) != paths.Parent(resolved) {
		return nil
	}
	kept := newFolder(resolved)
	if !c.stash.Get(keyOf(c, resolved), kept.code) || !areCurrent(c.disk, kept.marks) {
		return nil
	}
	return kept
}

func (c *cache) keepFolder(found *folder) {
	if found.marks != nil {
		c.stash.Put(c.folderKey(found.real), found.code)
		c.stash.Put(c.coverKey(found.real), found.cover().code)
	}
}

// code lists all that is read from inside a folder which has a version.
func (found *folder) code(c *pack.Coder) {
	pack.Slice(c, &found.marks, codeMark)
	pack.String(c, &found.instructions)
	pack.Bool(c, &found.linkedFile)
	pack.String(c, &found.source)
	pack.Strings(c, &found.fields)
	pack.Bool(c, &found.strictYAML)
	pack.String(c, &found.version)
	pack.String(c, &found.instructionsVersion)
	pack.Time(c, &found.oldest)
	pack.Time(c, &found.newest)
	pack.Time(c, &found.copied)
	pack.Slice(c, &found.links, pack.String)
	pack.Slice(c, &found.files, codeFile)
	pack.Uint32(c, &found.cost.Description)
	pack.Uint32(c, &found.cost.Instructions)
	pack.Uint64(c, &found.cost.Resources)
	pack.Bool(c, &found.hasToolOutput)
}

func codeMark(c *pack.Coder, m *mark) {
	pack.String(c, &m.path)
	pack.Uint64(c, &m.stamp)
	pack.Bool(c, &m.isLink)
	pack.String(c, &m.target)
}

func codeFile(c *pack.Coder, file *File) {
	pack.String(c, &file.Rel)
	pack.Uint64(c, &file.Size)
	pack.Time(c, &file.Modified)
	pack.String(c, &file.Version)
	pack.String(c, &file.path)
	pack.Bool(c, &file.shebang)
}

// keptProfile is a profile, and the state of the cover that it was made from.
type keptProfile struct {
	state uint64
	*intent.Profile
}

func (k *keptProfile) code(c *pack.Coder) {
	pack.Uint64(c, &k.state)
	k.Code(c)
}

// stateOf combines the cover's stamps, which are digests already.
func stateOf(of *folder) (state uint64) {
	for _, m := range of.coverMarks() {
		state = 31*state + m.stamp
	}
	return state
}

func (c *cache) profileKey(name string, of *folder) string {
	return c.program + " profile " + name + "\x00" + of.real
}

// profile returns nil unless one was kept of the folder as it is.
func (c *cache) profile(name string, of *folder) *intent.Profile {
	if of.marks == nil {
		return nil
	}
	kept := keptProfile{Profile: new(intent.Profile)}
	if !c.stash.Get(c.profileKey(name, of), kept.code) || kept.state != stateOf(of) {
		return nil
	}
	return kept.Profile
}

// keepProfile looks at the folder again, since the profile's texts were read after it was.
func (c *cache) keepProfile(name string, of *folder, profile *intent.Profile) {
	if of.marks != nil && areCurrent(c.disk, of.coverMarks()) {
		kept := keptProfile{stateOf(of), profile}
		c.stash.Put(c.profileKey(name, of), kept.code)
	}
}
