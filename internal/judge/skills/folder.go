package skills

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/intent"
)

// InstructionsFile is the file that makes a folder a skill.
const InstructionsFile = "SKILL.md"

// NoVersionCause starts the fault of a folder that can't be digested.
const NoVersionCause = "the skill has no version, as "

// folder is a skill's files as they are now. For a command it is one file.
type folder struct {
	real string
	// instructions is the path of SKILL.md, in whatever letter case it has.
	instructions   string
	linkedFile     bool
	fields         map[string]string
	strictYAML     bool
	version        string
	oldest, newest time.Time
	linked         time.Time
	files          []File
	cost           Cost
	// instructionsVersion, unversioned and hasToolOutput are those of Copy.
	instructionsVersion, unversioned string
	hasToolOutput                    bool
	// profiles is filled on demand, by the name that the folder goes by.
	profiles *memo[*intent.Profile]
	// source is where a linked SKILL.md leads.
	source string
	// body is filled on demand.
	body *memo[[]bodyLine]
	// links and copied are those of the listing. They let a cached folder be
	// checked against what lies outside it.
	links  []string
	copied time.Time
	// faulty is set where reading it reported a fault.
	faulty bool
	// marks is set only for a folder that is in the cache.
	marks []mark
}

func newFolder(resolved string) *folder {
	return &folder{real: resolved, instructions: resolved, profiles: new(memo[*intent.Profile]), body: new(memo[[]bodyLine])}
}

// declaredName returns the frontmatter's name, or "".
func (found *folder) declaredName() string { return strings.TrimSpace(found.fields["name"]) }

// readFolder returns the skill at path, a folder or a command's file, or nil.
func (f *Finder) readFolder(path string) *folder {
	return f.folders.get(path, func() *folder {
		if kept := f.cachedFolder(path); kept != nil {
			return kept
		}
		resolved, err := f.host.Disk.Real(path)
		if err != nil {
			return nil
		}
		if resolved != path {
			return f.behindLink(path, f.readFolder(resolved))
		}
		return f.readRealFolder(resolved)
	})
}

func (f *Finder) readRealFolder(resolved string) *folder {
	d := f.host.Disk
	list := listing{copied: f.copiedAt(resolved), witness: f.cache.newWitness()}
	list.witness.see(resolved)
	info, err := d.Stat(resolved)
	if err != nil {
		return nil
	}
	found := newFolder(resolved)
	if info.IsDir() {
		entry := instructionsEntry(d, resolved)
		if entry == nil {
			return nil
		}
		found.instructions, found.linkedFile = resolved+"/"+entry.Name(), entry.Type()&fs.ModeSymlink != 0
		if found.linkedFile {
			found.source, _ = d.Real(found.instructions) // a broken link is reported when it is read
		}
		list.addFolder(d, resolved, "", info, nil)
		if file, err := d.Stat(found.instructions); err == nil {
			list.touch(file.ModTime(), true) // a listing that was cut short may lack it
		}
	} else {
		list.addFile(resolved, InstructionsFile, info)
	}
	found.files, found.oldest, found.newest = list.files, list.oldest.UTC(), list.newest.UTC()
	found.links = list.links
	found.copied = list.copied
	found.linked = f.linkedAt(list.links...)
	found.hasToolOutput = list.hasToolOutput

	var reported string
	if stored, ok := f.lastRead.Load(resolved); ok {
		last := stored.(*folder)
		reported = last.unversioned
		if list.gap == nil && last.unversioned == "" && list.sameFiles(last.files) {
			found.instructionsVersion = last.instructionsVersion
			found.fields, found.strictYAML, found.version = last.fields, last.strictYAML, last.version
			found.files, found.cost, found.profiles = last.files, last.cost, last.profiles
			found.body = last.body
			return found
		}
	}
	doc := f.readDocument(found.instructions)
	found.cost = costOf(doc, list.files)
	found.fields, found.strictYAML = maps.Clone(doc.Fields), !doc.Has(FlawInvalidYAML)
	for key, value := range found.fields {
		found.fields[key] = strings.Clone(value) // so that the body can be freed
	}
	// A pipe or a broken link in place of SKILL.md is not listed, and a digest
	// without it would make any two such skills identical.
	var gap error
	if !info.IsDir() || list.gap != nil || slices.ContainsFunc(list.files, func(file File) bool { return strings.EqualFold(file.Rel, InstructionsFile) }) {
		found.version, gap = list.version(d)
		found.instructionsVersion = list.instructionsVersion(d, found.instructions)
	}
	// A SKILL.md that can't be read has been reported already.
	if gap != nil && found.instructionsVersion != "" {
		found.unversioned = gap.Error()
		if found.unversioned != reported {
			cause := NoVersionCause + found.unversioned + ", so only its " + InstructionsFile + " is compared"
			f.report(fault.Fault{File: resolved, Cause: cause})
		}
	}
	isMiscased := info.IsDir() && !strings.HasSuffix(found.instructions, "/"+InstructionsFile)
	if isMiscased {
		f.report(fault.Fault{File: found.instructions, Cause: "the skill may not load where letter case matters, as on Linux; rename the file to " + InstructionsFile})
	}
	// A folder with a fault is not cached, so that every process reports it.
	found.faulty = found.version == "" || found.instructionsVersion == "" || isMiscased || doc.Has(FlawUnreadable)
	if !found.faulty {
		found.marks = list.witness.proof()
		f.cache.keepFolder(found)
	}
	f.lastRead.Store(resolved, found)
	return found
}

// instructionsEntry finds SKILL.md, or failing that the name in another letter
// case, which loads on macOS and Windows.
func instructionsEntry(d disk.FS, dir string) (found fs.DirEntry) {
	entries, _ := d.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() && strings.EqualFold(entry.Name(), InstructionsFile) && (found == nil || entry.Name() == InstructionsFile) {
			found = entry
		}
	}
	return found
}

func (f *Finder) readDocument(path string) Document {
	data, err := f.host.Disk.ReadFile(path, MaxSkillFileBytes)
	if err != nil {
		cause := disk.Cause(err).Error()
		f.report(fault.Fault{File: path, Cause: cause})
		return Document{Flaws: []Flaw{{FlawUnreadable, 1, cause}}}
	}
	return ParseDocument(data)
}
