package skills

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Focus says which copies a question is about. A copy is in focus if any one
// field selects it.
type Focus struct {
	// Names selects the copies that go by, or answer to, one of these, in any
	// letter case and with any prefix.
	Names []string
	// Matching is tried on each copy's folder name and key, and may be nil.
	Matching func(name string) bool
	// Path selects the copies that Locate or Named could give for it.
	Path string

	// ForMenu selects nothing. It allows copies with no version, times or cost, which a menu doesn't need.
	ForMenu bool
}

// Outline is where an agent's skills are and what they are called. It costs one
// short read for each skill, and is not safe for concurrent use.
type Outline struct {
	survey
	// sketches is filled by the first Narrow.
	sketches []sketch
	walked   bool
}

// sketch is a copy whose folder has not been read.
type sketch struct {
	root   agent.Root
	dir    string
	linked bool
	// names holds the copy's Name, Key and Alias, and perhaps more.
	names []string
}

// Outline finds the copies that Inventory would, without reading their folders.
func (f *Finder) Outline(a *agent.Agent, cwd string) *Outline {
	return &Outline{survey: f.newSurvey(a, cwd, nil)}
}

// Narrow returns the inventory with all the copies in focus, and few others.
func (o *Outline) Narrow(focus Focus) *Inventory {
	if !o.walked {
		o.walked = true
		o.walk(func(root agent.Root, dir string, entry fs.DirEntry) bool { return o.addSketch(root, dir, entry, focus) })
	}
	s := o.survey
	s.inv = &Inventory{Cwd: o.inv.Cwd, Home: o.inv.Home, Repo: o.inv.Repo, Clash: o.inv.Clash, Roots: o.inv.Roots}
	s.inv.OmitsToolOutput = o.inv.OmitsToolOutput
	places := o.foldersAbove(focus.Path)
	var onDisk []fs.FileInfo
	for place := range places {
		for _, file := range []string{place, paths.Join(place, InstructionsFile)} {
			if info, err := o.host.Disk.Stat(file); err == nil {
				onDisk = append(onDisk, info)
			}
		}
	}
	read := o.readFolder
	if focus.ForMenu {
		read = o.readCover
	}
	for _, sk := range o.sketches {
		if slices.ContainsFunc(sk.names, focus.selects) || len(places) > 0 && (places[sk.dir] || o.leadsTo(sk, places, onDisk)) {
			s.add(sk.root, sk.dir, read(sk.dir))
		}
	}
	s.addBundled()
	return s.inv
}

func (f Focus) selects(name string) bool {
	bare := func(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }
	return slices.ContainsFunc(f.Names, func(wanted string) bool { return strings.EqualFold(bare(name), bare(wanted)) }) ||
		f.Matching != nil && f.Matching(name)
}

// foldersAbove returns file and all that holds it, as written and with links resolved.
func (o *Outline) foldersAbove(file string) map[string]bool {
	if file == "" {
		return nil
	}
	places := map[string]bool{}
	for _, start := range []string{file, paths.Join(o.realDir(paths.Parent(file)), path.Base(file))} {
		for dir := start; dir != ""; dir = paths.Parent(dir) {
			places[dir], places[o.realDir(dir)] = true, true
		}
	}
	return places
}

// leadsTo reports whether a copy's real folder is one of the places, or its
// SKILL.md leads into one. For a link, one look at its target is cheaper than
// resolving its path.
func (o *Outline) leadsTo(sk sketch, places map[string]bool, onDisk []fs.FileInfo) bool {
	isPlace := func(file string) bool {
		target, err := o.host.Disk.Stat(file)
		return err == nil && slices.ContainsFunc(onDisk, func(place fs.FileInfo) bool { return os.SameFile(place, target) })
	}
	if isPlace(paths.Join(sk.dir, InstructionsFile)) {
		return true
	}
	if sk.linked {
		return isPlace(sk.dir)
	}
	return places[paths.Join(o.realDir(paths.Parent(sk.dir)), path.Base(sk.dir))]
}

// addSketch reports whether dir is a skill.
func (o *Outline) addSketch(root agent.Root, dir string, entry fs.DirEntry, first Focus) bool {
	// A cover costs more than a name alone, but a menu may need them all.
	var declared string
	if first.ForMenu && !root.Commands {
		declared = o.cachedName(dir)
	}
	isSkill := declared != ""
	if !isSkill {
		declared, isSkill = o.declaredIn(root, dir)
	}
	if !isSkill {
		return false
	}
	name, key, alias := o.namesOf(root, dir, declared)
	sk := sketch{root: root, dir: dir, linked: entry == nil || mayBeLink(entry), names: []string{name, key, cmp.Or(alias, root.Prefix+name)}}
	o.sketches = append(o.sketches, sk)
	return true
}

// declaredName returns the frontmatter's name. It may give one for a skill whose
// frontmatter turns out not to count.
func (f *Finder) declaredName(dir string) (name string, isSkill bool) {
	file := dir + "/" + InstructionsFile
	var head [128]byte
	n, err := f.host.Disk.ReadHead(file, head[:])
	if err != nil {
		entry := instructionsEntry(f.host.Disk, dir)
		if entry == nil {
			return "", false
		}
		file = dir + "/" + entry.Name()
	} else if name, ok := leadingName(head[:n]); ok {
		return name, true
	}
	if f.cache != nil {
		if cover := f.cachedCover(f.realDir(dir)); cover != nil {
			return cover.declaredName(), true
		}
	}
	return strings.TrimSpace(f.readDocument(file).Fields["name"]), true
}

// leadingName spares the YAML parser in the usual case: the first key is name,
// its value is one plain word, and the description follows.
func leadingName(head []byte) (string, bool) {
	rest, opens := bytes.CutPrefix(bytes.ReplaceAll(head, []byte("\r\n"), []byte("\n")), []byte("---\nname: "))
	name, _, ends := bytes.Cut(rest, []byte("\ndescription:"))
	isPlain := len(name) > 0 && name[0] != '-' && string(name) != "null" && !bytes.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
	return string(name), opens && ends && isPlain
}
