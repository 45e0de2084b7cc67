package skills

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"reflect"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/pack"
	"github.com/skilltail/skilltail/internal/base/stash"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// cachedMachine is a machine whose finders share a cache, as its hooks do.
type cachedMachine struct {
	*testhome.Machine
	t   *testing.T
	dir string
}

func newCachedMachine(t *testing.T) *cachedMachine {
	m := &cachedMachine{Machine: testhome.New(t), t: t, dir: t.TempDir()}
	if !m.Host().Disk.KeepsStamps("/") {
		t.Skip("this file system has no stamps")
	}
	return m
}

// settle waits until all that has changed so far may be cached.
func (m *cachedMachine) settle() { time.Sleep(60 * time.Millisecond) }

func (m *cachedMachine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// process lets ask use a new finder, and saves the cache.
func (m *cachedMachine) process(began time.Time, ask func(*Finder)) {
	s := stash.In(m.dir)
	defer s.Close()
	f := NewFinder(m.Host(), nil, func(fault.Fault) {})
	f.UseCache(s, began)
	ask(f)
	m.must(s.Save(began))
}

// reading is all that a finder knows of a folder, and its faults.
type reading struct {
	folder   folder
	declared string
	cover    []any
	profile  []byte
	faults   []fault.Fault
}

func readAll(f *Finder, dir string, withProfile bool) (r reading) {
	f.report = func(found fault.Fault) { r.faults = append(r.faults, found) }
	r.declared, _ = f.declaredName(dir)
	if c := f.readCover(dir); c != nil {
		r.cover = []any{c.real, c.instructions, c.linkedFile, c.source, fmt.Sprint(c.fields), c.strictYAML}
	}
	found := f.readFolder(dir)
	if found == nil {
		return r
	}
	r.folder = *found
	r.folder.marks = nil
	r.folder.profiles = nil
	if len(r.folder.fields) == 0 {
		r.folder.fields = nil
	}
	if withProfile {
		r.profile = pack.Write(f.Profile(&Copy{Name: path.Base(dir), Dir: dir}).Code)
	}
	return r
}

// changesTo returns ways to change the skill that is installed at dir, and whose
// links lead into outside. Texts keep their size, and files their time.
func (m *cachedMachine) changesTo(dir, outside string, random *rand.Rand) []func() {
	word := func() string { return fmt.Sprint("word", 1000+random.IntN(9000)) }
	instructions := func() string { return "---\ndescription: " + word() + "\nname: " + word() + "\n---\n" + word() }
	write := func(file, text string) {
		m.Write(file, text)
		m.Touch(file, testhome.Installed)
	}
	link := func(file, target string) {
		m.Remove(file)
		m.Link(file, target)
	}
	edit := func(file, text string) {
		if resolved, err := m.Host().Disk.Real(file); err == nil {
			file = resolved
		}
		write(file, text)
	}
	side := func() string { return outside + []string{"/left", "/right"}[random.IntN(2)] }
	return []func(){
		func() { edit(dir+"/SKILL.md", instructions()) },
		func() {
			write(outside+"/draft", instructions())
			m.must(os.Rename(m.Local(outside+"/draft"), m.Local(dir+"/SKILL.md")))
		},
		func() {
			write(outside+"/left/SKILL.md", instructions())
			link(dir+"/SKILL.md", outside+"/left/SKILL.md")
		},
		func() { m.Remove(dir + "/SKILL.md") },
		func() { write(dir+"/deep/er/run", "#!"+word()) },
		func() { m.Remove(dir + "/deep/er") },
		func() { write(dir+"/deep/CACHEDIR.TAG", "") },
		func() { m.Remove(dir + "/deep/CACHEDIR.TAG") },
		func() { write(dir+"/.DS_Store", word()) },
		func() { write(dir+"/evals/triggers.json", `{"should_trigger": ["`+word()+`"]}`) },
		func() { write(dir+"/evals/triggers.json", `{"should_trigger": `) },
		func() { link(dir+"/shared", outside+"/current") },
		func() { link(dir+"/notes.md", outside+"/current/notes.md") },
		func() { link(dir+"/self", dir) },
		func() { link(outside+"/current", side()) },
		func() { write(side()+"/notes.md", word()) },
		func() { write(side()+"/notes.md", word()) },
		func() { m.Remove(side() + "/notes.md") },
		func() { m.must(os.Chtimes(m.Local(path.Dir(dir)), time.Time{}, testhome.Installed)) },
	}
}

func TestACachedFinderAgreesWithAPlainOne(t *testing.T) {
	m := newCachedMachine(t)
	random := rand.New(rand.NewPCG(1, 2))
	var dirs []string
	var changes []func()
	for i := range 20 {
		base := fmt.Sprint("/", i)
		dir := m.Skill(base+"/skills/save", "Saves.", "deep/er/run")
		m.Write(base+"/outside/left/notes.md", "Left.")
		m.Write(base+"/outside/right/notes.md", "Right.")
		m.Link(base+"/outside/current", base+"/outside/left")
		if i%2 == 0 {
			m.Link(dir+"/shared", base+"/outside/current")
			m.Link(base+"/alias", dir)
			dirs = append(dirs, base+"/alias")
		} else {
			dirs = append(dirs, dir)
		}
		changes = append(changes, m.changesTo(dir, base+"/outside", random)...)
	}

	// Compare right after the changes, and again once they may be cached.
	var folders, profiles, coversAlone int
	compare := func(f *Finder) {
		plain := NewFinder(m.Host(), nil, nil)
		for _, dir := range dirs {
			if kept := f.cachedFolder(f.realDir(dir)); kept != nil {
				folders++
				if f.cache.profile(path.Base(dir), kept) != nil {
					profiles++
				}
			} else if f.cachedCover(f.realDir(dir)) != nil {
				coversAlone++
			}
			// A session's start keeps a folder, and leaves its old profile behind.
			withProfile := random.IntN(3) > 0
			if got, want := readAll(f, dir, withProfile), readAll(plain, dir, withProfile); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s:\n got %+v\nwant %+v", dir, got, want)
			}
		}
	}
	for range 10 {
		m.settle()
		m.process(time.Now(), compare)
		for range 25 {
			changes[random.IntN(len(changes))]()
		}
		m.process(time.Now(), compare)
	}
	if min(folders, profiles) < 50 || coversAlone == 0 {
		t.Errorf("only %d folders, %d profiles and %d covers of changed folders came from the cache", folders, profiles, coversAlone)
	}
}

func TestWhatMayBeStaleIsNotTakenFromTheCache(t *testing.T) {
	m := newCachedMachine(t)
	const dir = "/a/skills/save"
	read := func(f *Finder) { f.readFolder(dir) }
	want := func(isCached bool, when string) func(*Finder) {
		return func(f *Finder) {
			if got := f.cachedFolder(dir) != nil; got != isCached {
				t.Errorf("%s: cached = %v", when, got)
			}
		}
	}
	m.Skill(dir, "Saves.", "a.md")
	m.settle()

	// A second edit within the same tick might leave the stamp as it is.
	justBefore := time.Now()
	m.Write(dir+"/a.md", "New.")
	m.process(justBefore, read)
	m.settle()
	m.process(time.Now(), want(false, "read within the tick of an edit"))
	m.process(time.Now(), read)
	m.process(time.Now(), want(true, "read later"))

	m.process(time.Now(), func(f *Finder) {
		f.cache.program += "-upgraded"
		want(false, "in another program")(f)
	})

	// The folder keeps its stamp, and no longer has its real path.
	m.must(os.Rename(m.Local("/a"), m.Local("/b")))
	m.Link("/a", "/b")
	m.process(time.Now(), want(false, "behind a new link"))
}

func TestAChangeBehindALinkIsSeen(t *testing.T) {
	m := newCachedMachine(t)
	changes := map[string]func(base string){
		"/edited":   func(base string) { m.Write(base+"/left.md", "Else.") },
		"/appeared": func(base string) { m.Write(base+"/absent.md", "New.") },
		"/repointed": func(base string) {
			m.Remove(base + "/current.md")
			m.Link(base+"/current.md", base+"/right.md")
		},
	}
	for base := range changes {
		dir := m.Skill(base+"/skills/save", "Saves.")
		m.Write(base+"/left.md", "Left.")
		m.Write(base+"/right.md", "Right.")
		m.Link(base+"/current.md", base+"/left.md")
		m.Link(dir+"/notes.md", base+"/current.md")
		m.Link(dir+"/more.md", base+"/absent.md")
	}
	m.settle()
	for base, change := range changes {
		dir := base + "/skills/save"
		var before *folder
		m.process(time.Now(), func(f *Finder) { before = f.readFolder(dir) })
		change(base)
		m.process(time.Now(), func(f *Finder) {
			if before.marks == nil || f.readFolder(dir).version == before.version {
				t.Errorf("%s: it was not cached, or has kept its version: %+v", base, before)
			}
		})
	}
}
