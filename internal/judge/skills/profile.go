package skills

import (
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/judge/intent"
)

// Profile returns what a copy says of its job, ready for matching, or nil where
// the copy has left the disk. A built-in with no folder says only its name.
func (f *Finder) Profile(c *Copy) *intent.Profile {
	if c.Dir == "" {
		return f.builtIns.get(c.Name, func() *intent.Profile { return intent.NewProfile(intent.Skill{Name: c.Name}) })
	}
	folder := f.readCover(c.Dir)
	if folder == nil {
		return nil
	}
	// Links may give one folder several names.
	return folder.profiles.get(c.Name, func() *intent.Profile {
		if kept := f.cache.profile(c.Name, folder); kept != nil {
			return kept
		}
		job, isWhole := f.jobOf(c.Name, folder)
		profile := f.sharedProfile(job)
		if isWhole {
			f.cache.keepProfile(c.Name, folder, profile)
		}
		return profile
	})
}

// sharedProfile gives copies with the same texts one profile, so that the clones
// and worktrees of a repository can share a library.
func (f *Finder) sharedProfile(job intent.Skill) *intent.Profile {
	return f.profiles.get(job.Digest(), func() *intent.Profile { return intent.NewProfile(job) })
}

// Job returns the texts that a copy's profile is made from.
func (f *Finder) Job(c *Copy) intent.Skill {
	if c.Dir != "" {
		if folder := f.readFolder(c.Dir); folder != nil {
			job, _ := f.jobOf(c.Name, folder)
			return job
		}
	}
	return intent.Skill{Name: c.Name}
}

// jobOf also reports whether every text could be read.
func (f *Finder) jobOf(name string, folder *folder) (job intent.Skill, isWhole bool) {
	whenToUse := cmp.Or(folder.fields["when_to_use"], folder.fields["when-to-use"])
	job = intent.Skill{Name: name, Description: strings.TrimSpace(folder.fields["description"] + " " + whenToUse)}

	// A file that can't be read was reported when the folder was.
	data, err := f.host.Disk.ReadFile(folder.instructions, MaxSkillFileBytes)
	_, _, job.Body, _ = splitFrontmatter(string(disk.PlainText(data)))
	tests, areWhole := f.triggerTests(folder.files)
	for _, test := range tests {
		if test.triggers {
			job.Examples = append(job.Examples, test.prompt)
		} else {
			job.NotExamples = append(job.NotExamples, test.prompt)
		}
	}
	return job, err == nil && areWhole
}
