package doctor

import (
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// maxReferences bounds the disk look-ups for one skill.
const maxReferences = 200

var (
	markdownLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\]\(([^()\s]+)(?:\s+"[^"]*")?\)`) })
	codeSpan     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`]*`") })
	// resourcePath matches paths in the three folders that the specification names.
	resourcePath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:^|[\\s`\"'(])((?:\\./)?(?:scripts|references|assets)/[^\\s`\"'()\\],;:]+)")
	})
)

// missingFiles finds references that lead nowhere, neither from the skill's
// folder nor from the repository's root, which instructions often mean.
func (x *examination) missingFiles(e *entry) (faults []Finding) {
	seen := map[string]bool{}
	for _, file := range references(e.Body) {
		if seen[file] || len(seen) == maxReferences {
			continue
		}
		seen[file] = true
		if x.lacks(e.copy.Real, file) && x.lacks(e.Dir, file) && x.lacks(x.report.Repo, file) {
			faults = append(faults, MissingFile.in(&e.Skill, 0, "the instructions point to "+file+", which is not there"))
		}
	}
	return faults
}

func (x *examination) lacks(dir, file string) bool {
	_, err := x.machine.Host.Disk.Stat(paths.Resolve(dir, file))
	return disk.IsMissing(err)
}

// references returns the relative files that a body links to, or names in one
// of a skill's usual folders. Examples, and links in code, are left out.
func references(body string) (files []string) {
	add := func(target string) {
		target, _, _ = strings.Cut(target, "#")
		target = strings.TrimRight(target, ".!")
		if decoded, err := url.PathUnescape(target); err == nil {
			target = decoded
		}
		if path.Ext(target) != "" && !paths.IsAbs(target) && !strings.ContainsAny(target, ":*?<>{}[]$~|\\") && !strings.HasPrefix(target, "www.") {
			files = append(files, path.Clean(target))
		}
	}
	for p := range withoutExamples(body) {
		if !p.isCode && strings.Contains(p.text, "](") {
			for _, match := range markdownLink().FindAllStringSubmatch(codeSpan().ReplaceAllString(p.text, ""), -1) {
				add(match[1])
			}
		}
		if strings.Contains(p.text, "/") {
			for _, match := range resourcePath().FindAllStringSubmatch(p.text, -1) {
				add(match[1])
			}
		}
	}
	return files
}
