package shell

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// maxWalkDepth bounds how far below its start a walk goes.
const maxWalkDepth = 16

func stat(disk FS, path string) fs.FileInfo {
	if disk == nil || path == "" {
		return nil
	}
	info, err := disk.Stat(path)
	if err != nil {
		return nil
	}
	return info
}

func (t *trace) stat(path string) fs.FileInfo {
	if t.entries++; t.entries > maxEntries {
		return nil
	}
	return stat(t.env.FS, path)
}

func (t *trace) isDir(path string) bool {
	info := t.stat(path)
	return info != nil && info.IsDir()
}

func (t *trace) allExist(list []string) bool {
	return !slices.ContainsFunc(list, func(p string) bool { return t.stat(p) == nil })
}

func (t *trace) readDir(path string) []fs.DirEntry {
	if t.env.FS == nil || path == "" {
		return nil
	}
	if t.entries > maxEntries {
		t.fail(errTooComplex)
		return nil
	}
	// A folder that can't be listed has no matches, as in a shell.
	entries, _ := t.env.FS.ReadDir(path)
	t.entries += 1 + len(entries)
	return entries
}

// match reports whether all of name fits a pattern, whose wildcards also match slashes.
func (t *trace) match(pattern, name string) bool {
	p, n, star, retry := 0, 0, -1, 0
	for n < len(name) && t.spend(1) {
		width := 0
		if p < len(pattern) {
			if pattern[p] == globStar[0] {
				p++
				star, retry = p, n
				continue
			}
			width = matchByte(pattern[p:], name[n])
		}
		switch {
		case width > 0:
			p, n = p+width, n+1
		case star < 0:
			return false
		default:
			retry++
			p, n = star, retry
		}
	}
	return n == len(name) && strings.Trim(pattern[p:], globStar) == ""
}

// matchByte returns the width of the pattern's first item if it fits c, else 0.
func matchByte(pattern string, c byte) int {
	end := 0
	if pattern[0] == globClass[0] {
		end = strings.IndexByte(pattern[:min(len(pattern), 128)], ']')
	}
	if end <= 1 {
		if pattern[0] == c || pattern[0] == globAny[0] || pattern[0] == globClass[0] && c == '[' {
			return 1
		}
		return 0
	}
	class := asLiteral(pattern[1:end])
	negated, found := class[0] == '!' || class[0] == '^', false
	if negated {
		class = class[1:]
	}
	for i := 0; i < len(class); i++ {
		low := class[i]
		if i+2 < len(class) && class[i+1] == '-' {
			i += 2
		}
		found = found || low <= c && c <= class[i]
	}
	if found == negated {
		return 0
	}
	return end + 1
}

// glob expands the wildcards in words. A word without a match stays as it is.
func (t *trace) glob(cwd string, words []string) []string {
	if !slices.ContainsFunc(words, isGlob) {
		return words
	}
	var expanded []string
	for _, word := range words {
		var matches []string
		if isGlob(word) && known(word) && word[0] != '-' && len(word) < 4096 {
			matches = t.matches(cwd, word)
		}
		if len(matches) == 0 {
			matches = []string{asLiteral(word)}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

func (t *trace) matches(cwd, pattern string) []string {
	found := []string{""}
	segments := strings.Split(pattern, "/")
	for i, segment := range segments {
		slash := "/"
		if i == len(segments)-1 {
			slash = ""
		}
		var next []string
		for _, prefix := range found {
			dir := resolve(cwd, prefix+".")
			switch {
			case !t.spend(len(prefix)):
			case !isGlob(segment):
				next = append(next, prefix+segment+slash)
			case segment == globStar+globStar && slash != "":
				t.walk(dir, maxWalkDepth, false, func(below string, isDir bool) bool {
					if isDir && !strings.Contains(below, "/.") {
						next = append(next, prefix+strings.TrimPrefix(below+"/", "/"))
					}
					return !strings.Contains(below, "/.")
				})
			default:
				for _, entry := range t.readDir(dir) {
					if name := entry.Name(); (name[0] != '.' || segment[0] == '.') && t.match(segment, name) {
						next = append(next, prefix+unmarked(name)+slash)
					}
				}
			}
		}
		found = next
	}
	if isGlob(segments[len(segments)-1]) {
		return found
	}
	return slices.DeleteFunc(found, func(name string) bool {
		info := t.stat(resolve(cwd, name))
		return info == nil || strings.HasSuffix(name, "/") && !info.IsDir()
	})
}

// walk visits root and what lies below it, by the text to append to root: ""
// and then "/a", "/a/b". It enters a folder if visit returns true.
func (t *trace) walk(root string, depth int, followLinks bool, visit func(below string, isDir bool) bool) {
	var descend func(below string, isDir bool, depth int)
	descend = func(below string, isDir bool, depth int) {
		if !visit(below, isDir) || !isDir || depth <= 0 {
			return
		}
		for _, entry := range t.readDir(paths.Join(root, below)) {
			if name := entry.Name(); name != ".git" && name != "node_modules" {
				child := below + "/" + unmarked(name)
				linked := followLinks && entry.Type()&fs.ModeSymlink != 0 && t.isDir(paths.Join(root, child))
				descend(child, entry.IsDir() || linked, depth-1)
			}
		}
	}
	if info := t.stat(root); info != nil {
		descend("", info.IsDir(), min(depth, maxWalkDepth))
	}
}
